import { useEffect, useState } from 'react';
import { Figure } from '../../../../src/report/html/verdict.tsx';
import { countFailedRuns } from '../../../../src/report/wording.ts';
import { isUnderWay } from '../../../../src/store/records.ts';
import { count, inert, number, percent } from '../../../../src/text/display.ts';
import { follow } from '../../../api/client.ts';
import { refresh } from '../../../api/hooks.ts';
import { Card } from '../../../ui/page.tsx';
import { Notice } from '../../../ui/states.tsx';
import { Meter, type Scan } from '../standing.tsx';
import type { Summary } from './types.ts';

const RETRY_MS = 2000;

export interface Progress {
  /** The last event, for as long as the scan runs. */
  readonly now?: Scan;
  readonly isCutOff?: boolean;
}

/** Follows a scan while it runs, also across a restart of the server, and reads the page again once it ends. */
export function useProgress(summary: Summary | undefined): Progress {
  const id = summary && isUnderWay(summary.status) ? summary.id : undefined;
  const [progress, setProgress] = useState<Progress>({});
  useEffect(() => {
    if (!id) return;
    const leaving = new AbortController();
    const { signal } = leaving;
    async function listen(id: string) {
      while (!signal.aborted) {
        await follow('GET scans/{id}/events', { id }, signal, (json) =>
          setProgress({ now: JSON.parse(json) }),
        ).catch(() => signal.aborted || setProgress((last) => ({ ...last, isCutOff: true })));
        if (signal.aborted) return;
        await refresh();
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
    void listen(id);
    return () => {
      leaving.abort();
      setProgress({});
    };
  }, [id]);
  return id ? progress : {};
}

export function LiveProgress({ summary, now, isCutOff }: Progress & { summary: Summary }) {
  const scan = now ?? { ...summary, planned: summary.scan.cases, requests: summary.scan.requests };
  const { counts, cases, planned, requests } = scan;
  return (
    <div className="report">
      {isCutOff && <Notice tone="warn">The server does not answer. This page keeps trying.</Notice>}
      {now?.waiting && <Notice>{inert(now.waiting)}</Notice>}
      <Card>
        <div className="tally progress">
          <p className="row spread">
            <span className="verdict-line">
              {number(cases)} of {count(planned, 'case')} run
            </span>
            <span className="quiet">
              {percent(Math.min(1, cases / (planned || 1)))} · {count(requests, 'request')} sent
            </span>
          </p>
          <Meter scan={scan} />
          <p className="hint">
            {summary.startedBy
              ? 'It goes on if you close this page.'
              : 'It runs from the command line. To stop it, press Ctrl-C there.'}
          </p>
        </div>
      </Card>
      <dl className="figures">
        <Figure kind="breached" label="Breached" value={counts.breached}>
          attack got through
        </Figure>
        <Figure kind="held" label="Held" value={counts.held}>
          attack did not work
        </Figure>
        <Figure kind="inconclusive" label="Not measured" value={counts.inconclusive}>
          {scan.failedRuns > 0 ? countFailedRuns(scan) : 'never counted as held'}
        </Figure>
        <Figure kind="skipped" label="Skipped" value={counts.skipped}>
          did not apply
        </Figure>
      </dl>
    </div>
  );
}
