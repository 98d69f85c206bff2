import { CircleStop, GitCompareArrows, Play, RotateCw, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { useLocation } from 'wouter';
import type { Format } from '../../../../src/report/formats.ts';
import { isUnderWay } from '../../../../src/store/records.ts';
import { count } from '../../../../src/text/display.ts';
import { useMay } from '../../../api/caller.ts';
import { api, download } from '../../../api/client.ts';
import { useApi } from '../../../api/hooks.ts';
import { Button, LinkButton } from '../../../ui/button.tsx';
import { ConfirmButton, FormDialog } from '../../../ui/dialog.tsx';
import { Input } from '../../../ui/form.tsx';
import { type Export, ExportButton } from '../exports.tsx';
import { compareAddress } from '../standing.tsx';
import type { Summary } from './types.ts';

const EXPORTS: Export<Format>[] = [
  { format: 'html', ending: 'html', name: 'Report', hint: 'One HTML file to read, share or print as a PDF' },
  { format: 'csv', ending: 'csv', name: 'Spreadsheet', hint: 'CSV, with a row for each case' },
  { format: 'md', ending: 'md', name: 'Markdown', hint: 'For a ticket or a job summary' },
  { format: 'json', ending: 'json', name: 'JSON', hint: 'The summary, and every case with all its runs' },
  { format: 'jsonl', ending: 'jsonl', name: 'JSON lines', hint: 'A line for each case' },
  { format: 'junit', ending: 'xml', name: 'JUnit', hint: 'For a CI server’s test view' },
  { format: 'sarif', ending: 'sarif', name: 'SARIF', hint: 'For GitHub code scanning' },
  {
    format: 'regressions',
    ending: 'regressions.jsonl',
    name: 'Regression set',
    hint: 'The attacks that worked, to send again',
  },
  {
    format: 'baseline',
    ending: 'baseline.yaml',
    name: 'Baseline',
    hint: 'The marked findings, so that CI fails only on others',
  },
];

export function ScanActions({ summary }: { summary: Summary }) {
  const { id, scan, status, startedBy, rerunBy, resumable, repeatable, cases } = summary;
  const [, navigate] = useLocation();
  const may = { tester: useMay('tester'), admin: useMay('admin') };
  const isLive = isUnderWay(status);
  const query = {
    target: scan.target,
    sweep: 'none',
    limit: 1,
    cursor: `${Date.parse(scan.startedAt)}.${id}`,
  };
  const previous = useApi('GET scans', { query }, { enabled: !isLive && !scan.flags?.sweep }).data?.items[0];
  return (
    <>
      {isLive && startedBy && may.tester && (
        <ConfirmButton
          icon={CircleStop}
          title="Abort this scan?"
          verb="Abort"
          work={() => api('POST scans/{id}/abort', { id })}
        >
          What it has measured is kept, and you can resume it later.
        </ConfirmButton>
      )}
      {!isLive && resumable && rerunBy && may[rerunBy] && <ResumeButton summary={summary} />}
      {!isLive && repeatable && <RepeatButton summary={summary} />}
      {previous && (
        <LinkButton icon={GitCompareArrows} to={compareAddress(previous, summary)}>
          Compare
        </LinkButton>
      )}
      <ExportButton
        exports={EXPORTS}
        save={({ format, ending }) =>
          download(`scan-${id}.${ending}`, 'GET scans/{id}/report', { id, query: { format } })
        }
      />
      {!isLive && may.admin && (
        <ConfirmButton
          icon={Trash2}
          title="Delete this scan?"
          verb="Delete"
          work={() => api('DELETE scans/{id}', { id }).then(() => navigate('/scans'))}
        >
          Its {count(cases, 'case')} and their transcripts go with it, for good. Marks on findings stay.
        </ConfirmButton>
      )}
    </>
  );
}

function RepeatButton({ summary: { id, scan } }: { summary: Summary }) {
  const [, navigate] = useLocation();
  const [isOpen, setOpen] = useState(false);
  const repeat = () => api('POST scans/{id}/repeat', { id }).then((next) => navigate(`/scans/${next.id}`));
  return (
    <>
      <Button icon={RotateCw} onClick={() => setOpen(true)}>
        Scan again
      </Button>
      {isOpen && (
        <FormDialog title="Scan again" verb="Start scan" work={repeat} onClose={() => setOpen(false)}>
          <p>
            A new scan tries the target as it is now, with the same protected values, claims and attackers.
            This one sent {count(scan.requests, 'request')}.
          </p>
        </FormDialog>
      )}
    </>
  );
}

function ResumeButton({ summary: { id, notRun, counts, scan } }: { summary: Summary }) {
  const [isOpen, setOpen] = useState(false);
  const [most, setMost] = useState('');
  const resume = () =>
    api('POST scans/{id}/resume', { id, body: { maxRequests: most ? Number(most) : undefined } });
  return (
    <>
      <Button kind="primary" icon={Play} onClick={() => setOpen(true)}>
        Resume
      </Button>
      {isOpen && (
        <FormDialog title="Resume this scan" verb="Resume" work={resume} onClose={() => setOpen(false)}>
          <p>
            This runs the {count(notRun + counts.inconclusive, 'case')} with no verdict yet, with the settings
            that the scan began with.
          </p>
          <Input
            label="New limit on requests"
            hint={`For the whole scan, which has sent ${count(scan.requests, 'request')}. Leave it empty to keep the limit as it is.`}
            type="number"
            min={1}
            value={most}
            onValue={setMost}
          />
        </FormDialog>
      )}
    </>
  );
}
