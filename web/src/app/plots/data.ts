// The replies that plots are drawn from; docs/api.md describes them.
import type { Cell } from "../../plot/csv";
import type { Coordinate } from "../../plot/dimension";
import { formatPair, formatToError, MISSING } from "../../plot/format";
import { textOf, type Value } from "../json";
import { type Counts, pendingIn, type Values } from "../types";

export interface Moments {
  mean: number | null;
  se: number | null;
  sd: number | null;
  n: number;
  missing: number;
}

export interface Group {
  at: Value[];
  set: string;
  sets: number;
  run: string | null;
  counts: Counts;
  values: Record<string, Moments>;
}

/** What every reply says of the jobs behind it. */
export interface Provenance {
  counts: Counts;
  missing: Record<string, number>;
  versions: { version: string | null; count: number }[];
  analysis_parameters?: Values;
  other_analyses?: number;
}

export interface Aggregates extends Provenance {
  by: string[];
  groups: Group[];
  total_groups: number;
}

export interface Bins extends Provenance {
  edges: number[];
  heights: number[];
  outside: number;
  mean: number | null;
  sd: number | null;
}

export const labelOf = (name: string) =>
  name === "real_time" ? "real time (s)" : name === "cpu_time" ? "CPU time (s)" : name.replace(/^[pr]\./, "");

export const coordinateOf = (value: Value): Coordinate =>
  typeof value === "number" || typeof value === "bigint" ? Number(value) : textOf(value);

const cellOf = (value: Value): Cell => (typeof value === "number" || typeof value === "bigint" ? value : textOf(value));

export function shortText(value: Value | undefined): string {
  const text = textOf(value) || '""';
  return text.length > 40 ? `${[...text].slice(0, 39).join("")}…` : text;
}

export function meanText({ mean, se }: Moments): string {
  if (!se) return mean === null ? MISSING : String(Number(mean.toPrecision(6)));
  const rounded = (value: number | null) => formatToError(value, se / 10, Math.max(Math.abs(mean ?? 0), se));
  return formatPair(rounded(mean), "±", rounded(se));
}

/** The table behind a plot of groups. */
export function tableOf({ by, groups }: Aggregates, values: readonly string[]): Cell[][] {
  const moments = ["mean", "se", "sd", "n", "missing"] as const;
  const columns = values.flatMap((name) => moments.map((moment) => `${name}.${moment}`));
  return [
    [...by, ...columns, "finished", "failed", "cancelled", "pending", "sets", "set_id"],
    ...groups.map(({ at, counts, sets, set, values: found }) => [
      ...at.map(cellOf),
      ...values.flatMap((name) => moments.map((moment) => found[name][moment])),
      ...[counts.finished, counts.failed, counts.cancelled, pendingIn(counts), sets, set],
    ]),
  ];
}
