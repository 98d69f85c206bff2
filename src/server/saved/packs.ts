import { needsOf } from '../../claims/pack/fit.ts';
import { readPack } from '../../scan/config/pack-file.ts';
import { Refusal } from '../refusal.ts';

export interface PackDetail {
  readonly claim: string;
  readonly probes: number;
  readonly needs: string[];
}

/** Checks an uploaded pack as a scan would, and says what it holds. */
export function packDetailOf(name: string, text: string): PackDetail {
  const { pack } = readPack(name, name, new Map([[name, text]]));
  if (pack.judge.forAgents)
    throw new Refusal(
      400,
      `${name} is for agents, and a server scans only chat targets. Run it from the CLI.`,
    );
  const needs = needsOf(pack).map((need) => need.name);
  return { claim: pack.name, probes: Object.keys(pack.probes).length, needs };
}
