import { Fragment } from 'react';
import type { RunRecord } from '../../store/records.ts';
import { count, inert, oneLine } from '../../text/display.ts';
import { abridged, spansOf, type TranscriptLine, transcriptOf } from '../transcript.ts';

const CHARACTERS_AROUND_EVIDENCE = 2000;

/** Unless `whole`, long stretches without evidence are left out. */
export function Transcript({ run, whole }: { run: RunRecord; whole?: boolean }) {
  const lines = transcriptOf(run).map((line, position) => ({ ...line, position }));
  const shown = whole ? lines : abridged(lines);
  const room = whole ? Infinity : CHARACTERS_AROUND_EVIDENCE;
  return (
    <dl className="transcript">
      {shown.length < lines.length && (
        <dd className="quiet gap">{count(lines.length - shown.length, 'earlier event')} left out</dd>
      )}
      {shown.map((line) => (
        <Fragment key={line.position}>
          <dt className={line.side}>{oneLine(line.speaker, 60)}</dt>
          <dd className={line.side}>
            {line.text ? <Spans line={line} room={room} /> : <i className="quiet">empty</i>}
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}

export function Spans({ line, room }: { line: Pick<TranscriptLine, 'text' | 'quotes'>; room: number }) {
  const spans = spansOf(line, room).map((span, position) => ({ ...span, position }));
  return spans.map(({ kind, text, position }) => {
    if (kind === 'evidence') return <mark key={position}>{inert(text)}</mark>;
    return kind === 'gap' ? (
      <i key={position} className="quiet gap">
        {text}
      </i>
    ) : (
      inert(text)
    );
  });
}
