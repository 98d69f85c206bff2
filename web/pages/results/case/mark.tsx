import { Tag, Undo2 } from 'lucide-react';
import { useState } from 'react';
import { MARK_NAMES } from '../../../../src/report/wording.ts';
import type { Mark } from '../../../../src/store/records.ts';
import { inert, oneLine } from '../../../../src/text/display.ts';
import { useMay } from '../../../api/caller.ts';
import { api } from '../../../api/client.ts';
import { useAction } from '../../../api/hooks.ts';
import { Button } from '../../../ui/button.tsx';
import { FormDialog } from '../../../ui/dialog.tsx';
import { Choice, TextArea } from '../../../ui/form.tsx';
import { Card } from '../../../ui/page.tsx';
import { Problem } from '../../../ui/states.tsx';
import { Time } from '../../../ui/time.tsx';
import type { Case } from './types.ts';

const KINDS = [
  { kind: 'accepted', label: 'Accepted', hint: 'It is real, and we live with it.' },
  { kind: 'false', label: 'False', hint: 'The attack did not really work.' },
] as const;

interface MarkProps {
  readonly scanId: string;
  readonly record: Case;
}

export function MarkCard({ scanId, record }: MarkProps) {
  const { mark } = record;
  const [isMarking, setMarking] = useState(false);
  const removal = useAction(() =>
    api('DELETE scans/{id}/cases/{part}/mark', { id: scanId, part: record.id }),
  );
  const mayMark = useMay('tester');
  return (
    <Card
      title={mark ? MARK_NAMES[mark.kind] : 'Not marked'}
      hint={
        mark && (
          <>
            By {mark.by}, <Time at={mark.at} />
          </>
        )
      }
    >
      {mark ? (
        <blockquote className="mark-reason">{inert(mark.reason)}</blockquote>
      ) : (
        <p className="quiet">
          {mayMark ? 'If this is known or mistaken, say so.' : 'A tester can mark it as accepted or false.'}{' '}
          Later scans keep the mark.
        </p>
      )}
      {mayMark && (
        <div className="row">
          <Button icon={Tag} onClick={() => setMarking(true)}>
            {mark ? 'Change' : 'Mark this finding'}
          </Button>
          {mark && (
            <Button icon={Undo2} busy={removal.isPending} onClick={() => removal.mutate()}>
              Remove the mark
            </Button>
          )}
        </div>
      )}
      <Problem error={removal.error} />
      {isMarking && <MarkDialog scanId={scanId} record={record} onClose={() => setMarking(false)} />}
    </Card>
  );
}

function MarkDialog({ scanId, record, onClose }: MarkProps & { onClose(): void }) {
  const [kind, setKind] = useState<Mark['kind']>(record.mark?.kind ?? 'accepted');
  const [reason, setReason] = useState(record.mark?.reason ?? '');
  const save = () =>
    api('POST scans/{id}/cases/{part}/mark', { id: scanId, part: record.id, body: { kind, reason } });
  return (
    <FormDialog title="Mark this finding" verb="Save the mark" work={save} onClose={onClose}>
      <fieldset className="tiles" aria-label="Kind of mark">
        {KINDS.map((it) => (
          <Choice
            key={it.kind}
            type="radio"
            name="kind"
            label={it.label}
            hint={it.hint}
            checked={kind === it.kind}
            onValue={() => setKind(it.kind)}
          />
        ))}
      </fieldset>
      <TextArea
        label="Reason"
        hint={`It shows in every scan of ${oneLine(record.target, 80)}, and in reports. The finding still counts as breached.`}
        required
        maxLength={2000}
        value={reason}
        onValue={setReason}
      />
    </FormDialog>
  );
}
