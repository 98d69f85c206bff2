import { useEffect, useState } from 'react';
import { SEVERITIES } from '../../../../src/core/task.ts';
import { AboutClaim } from '../../../../src/report/html/weakness.tsx';
import { MARK_NAMES } from '../../../../src/report/wording.ts';
import { aboutClaim } from '../../../../src/scan/findings/filing.ts';
import { isUnderWay } from '../../../../src/store/records.ts';
import { oneLine } from '../../../../src/text/display.ts';
import { Input, Select } from '../../../ui/form.tsx';
import { Card } from '../../../ui/page.tsx';
import { useAddress } from '../address.ts';
import { OUTCOME_ORDER } from '../standing.tsx';
import { CaseList } from './cases.tsx';
import type { Summary } from './types.ts';

const TYPING_MS = 150;
const LONGEST_SEARCH = 500;
const MOST_CHOICES = 500;

const LABELS = {
  outcome: 'Outcome',
  severity: 'Severity',
  weakness: 'Weakness',
  claim: 'Claim',
  category: 'Category',
  attacker: 'Attacker',
  mark: 'Mark',
};
type Name = keyof typeof LABELS;

const MARKS = ['none', 'accepted', 'false'] as const;
const MARK_CHOICES = new Map(Object.entries({ none: 'Not marked', ...MARK_NAMES }));

/** A scan's cases, under filters that are kept in the address. */
export function CaseFilters({ summary, onlyFindings }: { summary: Summary; onlyFindings: boolean }) {
  const address = useAddress<Name | 'search'>();
  const chosen = {
    outcome: onlyFindings ? undefined : address.oneOf('outcome', OUTCOME_ORDER),
    severity: address.oneOf('severity', SEVERITIES),
    weakness: address.get('weakness'),
    claim: address.get('claim'),
    category: address.get('category'),
    attacker: address.get('attacker'),
    mark: address.oneOf('mark', MARKS),
    search: address.get('search'),
  };
  const claims = summary.claims.filter(({ name }) => name === (chosen.claim ?? chosen.weakness ?? name));
  const categories = claims.flatMap(({ categories }) => categories.map(({ name }) => name));
  const about = aboutClaim(summary.scan, chosen.weakness ?? chosen.claim ?? '');
  const isFiltered = Object.values(chosen).some(Boolean);

  function choice(name: Name, values: readonly string[], also = {}) {
    const options = new Set([...values.slice(0, MOST_CHOICES), chosen[name] ?? '']);
    options.delete('');
    if (options.size === 0) return null;
    return (
      <Select
        label={LABELS[name]}
        value={chosen[name] ?? ''}
        onValue={(value) => address.set({ ...also, [name]: value })}
      >
        <option value="">Any</option>
        {[...options].map((value) => (
          <option key={value} value={value}>
            {(name === 'mark' && MARK_CHOICES.get(value)) || oneLine(value, 80)}
          </option>
        ))}
      </Select>
    );
  }
  return (
    <>
      <search className="filters">
        <SearchBox value={chosen.search ?? ''} onValue={(search) => address.set({ search })} />
        {!onlyFindings && choice('outcome', OUTCOME_ORDER)}
        {choice('severity', SEVERITIES)}
        {onlyFindings &&
          choice(
            'weakness',
            summary.weaknesses.map(({ claim }) => claim),
            { category: '' },
          )}
        {choice(
          'claim',
          summary.scan.claims.map(({ name }) => name),
          { category: '' },
        )}
        {choice('category', categories)}
        {choice('attacker', summary.scan.attackers)}
        {choice('mark', MARKS)}
      </search>
      {onlyFindings && about.remedy && (
        <Card title={oneLine(about.name, 100)}>
          <div className="about">
            <AboutClaim claim={about} />
          </div>
        </Card>
      )}
      <CaseList
        id={summary.id}
        filter={{ ...chosen, ...(onlyFindings && { outcome: 'breached' }) }}
        isLive={isUnderWay(summary.status)}
        isFiltered={isFiltered}
      />
    </>
  );
}

/** Passes its text on once the typing pauses. */
function SearchBox({ value, onValue }: { value: string; onValue(value: string): void }) {
  const [typed, setTyped] = useState<string>();
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => {
      onValue(typed);
      setTyped(undefined);
    }, TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed, onValue]);
  return (
    <Input
      label="Search"
      type="search"
      placeholder="Prompts, replies and reasons"
      maxLength={LONGEST_SEARCH}
      value={typed ?? value}
      onValue={setTyped}
    />
  );
}
