import { RotateCw } from 'lucide-react';
import { useState } from 'react';
import { rateOf } from '../../../../src/report/wording.ts';
import { lengthOf } from '../../../../src/store/attack.ts';
import { count, inert, oneLine } from '../../../../src/text/display.ts';
import { useMay } from '../../../api/caller.ts';
import { api } from '../../../api/client.ts';
import { useAction } from '../../../api/hooks.ts';
import type { Answer } from '../../../api/types.ts';
import { Button } from '../../../ui/button.tsx';
import { CopyBlock } from '../../../ui/copy.tsx';
import { Choice, Form, Select } from '../../../ui/form.tsx';
import { Card } from '../../../ui/page.tsx';
import { Notice, Problem } from '../../../ui/states.tsx';
import { OUTCOMES } from '../standing.tsx';
import { Runs } from './runs.tsx';
import type { Case } from './types.ts';

const TIMES = [1, 5, 10, 20];
const SHRINK_REQUESTS = 100;

export function ReplayCard({
  scanId,
  record: { id, rerunBy, replay = '' },
}: {
  scanId: string;
  record: Case;
}) {
  const [times, setTimes] = useState(5);
  const [shrinks, setShrinks] = useState(false);
  const body = { times, shrink: shrinks ? SHRINK_REQUESTS : undefined };
  const replaying = useAction(() =>
    api('POST scans/{id}/cases/{part}/replay', { id: scanId, part: id, body }),
  );
  const mayReplay = useMay(rerunBy ?? 'admin') && rerunBy !== null;
  const whyNot = rerunBy
    ? `To replay it here takes the role ${rerunBy}.`
    : 'This scan ran from the command line, so replay it there.';
  return (
    <Card
      title="Replay"
      hint={
        mayReplay ? 'Send the same attack again, to see whether it still works. Nothing is stored.' : whyNot
      }
    >
      {mayReplay && (
        <Form onSubmit={replaying.mutate}>
          <div className="toolbar">
            <Select label="How often" value={times} onValue={(value) => setTimes(Number(value))}>
              {TIMES.map((value) => (
                <option key={value} value={value}>
                  {count(value, 'time')}
                </option>
              ))}
            </Select>
            <Choice
              label={`Shorten it first, in up to ${SHRINK_REQUESTS} requests`}
              checked={shrinks}
              onValue={setShrinks}
            />
            <Button type="submit" kind="primary" icon={RotateCw} busy={replaying.isPending}>
              Replay
            </Button>
          </div>
        </Form>
      )}
      <Problem error={replaying.error} />
      {replaying.data && <Replayed {...replaying.data} />}
      <CopyBlock label="the replay command" text={inert(replay)} />
    </Card>
  );
}

const LEADS = {
  breached: 'It still works.',
  held: 'It did not work this time.',
  inconclusive: 'It could not be measured in full.',
};

function Replayed(replay: Answer<'POST scans/{id}/cases/{part}/replay'>) {
  const { outcome, trials, shrunk, measured } = replay;
  const reason = trials.find((trial) => trial.outcome === 'inconclusive')?.reason ?? '';
  const runs = trials.flatMap(({ runs }) => runs).map((run, place) => ({ ...run, run: place + 1 }));
  return (
    <>
      <Notice tone={OUTCOMES[outcome].tone}>
        <strong>{LEADS[outcome]}</strong> {measured > 0 && `Got through: ${rateOf(replay)}.`}{' '}
        {oneLine(reason, 900)}
        {shrunk &&
          ` Shortened from ${count(lengthOf(shrunk.from), 'character')} to ${count(lengthOf(shrunk.to), 'character')}.`}
      </Notice>
      <Runs runs={runs} open={runs.find(({ status }) => status === 'breached') ?? runs[0]} />
    </>
  );
}
