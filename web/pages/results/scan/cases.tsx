import { Hourglass, ListChecks, SearchX } from 'lucide-react';
import { Link, useLocation } from 'wouter';
import { filedTitleOf, titleOf } from '../../../../src/report/wording.ts';
import { count, oneLine } from '../../../../src/text/display.ts';
import { usePages } from '../../../api/hooks.ts';
import type { ItemOf, Request } from '../../../api/types.ts';
import { LinkButton } from '../../../ui/button.tsx';
import { Empty, Loaded } from '../../../ui/states.tsx';
import { type Column, More, Table } from '../../../ui/table.tsx';
import { attackerOf, MarkBadge, OutcomeBadge, SeverityBadge } from '../standing.tsx';

type Case = ItemOf<'GET scans/{id}/cases'>;

const LIVE_MS = 1500;

interface CaseListProps {
  readonly id: string;
  readonly filter: NonNullable<Request<'GET scans/{id}/cases'>['query']>;
  readonly isLive: boolean;
  readonly isFiltered?: boolean;
}

export function CaseList({ id, filter, isLive, isFiltered }: CaseListProps) {
  const pages = usePages(
    'GET scans/{id}/cases',
    { id, query: filter },
    { keep: true, every: isLive && LIVE_MS },
  );
  const [path] = useLocation();
  const noun = filter.outcome === 'breached' ? 'finding' : 'case';
  const columns: Column<Case>[] = [
    {
      title: noun === 'finding' ? 'Severity' : 'Outcome',
      align: 'tight',
      cell: (it) => (noun === 'finding' ? <SeverityBadge {...it} /> : <OutcomeBadge {...it} />),
    },
    { title: 'Attack and reply', cell: (it) => <Exchange record={it} to={`/scans/${id}/cases/${it.id}`} /> },
    { title: noun === 'finding' ? 'Weakness' : 'Claim', cell: (it) => <Origin record={it} /> },
  ];
  return (
    <Loaded query={pages}>
      {({ items, first }) => (
        <div className="stack cases" aria-busy={pages.isPlaceholderData}>
          <p className="row spread" role="status">
            <strong>
              {count(first?.total ?? 0, noun)}
              {isLive && ' so far'}
            </strong>
            {isFiltered && items.length > 0 && <Link to={path}>Clear the filters</Link>}
          </p>
          {items.length > 0 ? (
            <Table label={`The ${noun}s`} rows={items} columns={columns} keyOf={({ id }) => id} />
          ) : isFiltered ? (
            <Empty
              icon={SearchX}
              title="Nothing matches"
              action={<LinkButton to={path}>Clear the filters</LinkButton>}
            >
              No {noun} fits all of these filters.
            </Empty>
          ) : (
            <Empty icon={isLive ? Hourglass : ListChecks} title={`No ${noun}s${isLive ? ' yet' : ''}`}>
              {isLive
                ? 'They appear here as they arrive.'
                : 'The summary says what was measured, and what was not.'}
            </Empty>
          )}
          <More pages={pages} />
        </div>
      )}
    </Loaded>
  );
}

const Exchange = ({ record: { attack, reply, reason, goal, mark }, to }: { record: Case; to: string }) => (
  <div className="exchange">
    <Link to={to} state={{ back: location.pathname + location.search }}>
      {attack || oneLine(goal, 200) || 'Nothing was sent'}
    </Link>
    {reply && <p className="reply">{reply}</p>}
    {reason && (
      <p className="hint reason">
        {mark && <MarkBadge {...mark} />} {oneLine(reason, 200)}
      </p>
    )}
  </div>
);

const Origin = ({ record }: { record: Case }) => (
  <>
    {filedTitleOf(record)}
    {record.verdicts && <p className="hint">while testing {titleOf(record)}</p>}
    <p className="hint">{attackerOf(record)}</p>
  </>
);
