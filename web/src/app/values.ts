// Parameters and results as text, and as conditions.
import {
  counted,
  formatCount,
  formatSignificant,
  leadingPlace,
  formatPair,
  formatToPlace,
  MISSING,
} from "../plot/format";
import { textOf, type Value, writeJson } from "./json";
import type { Values } from "./types";

/** Ids begin with their time, so it is their ends that differ. */
export const shortId = (id: string) => id.slice(-7);

/** For a table: a fraction has up to six digits. */
export function briefText(value: Value | undefined): string {
  if (value === undefined || value === null) return MISSING;
  return typeof value === "number" && !Number.isInteger(value) ? String(Number(value.toPrecision(6))) : textOf(value);
}

/** A mean to the second digit of its standard error. */
export function meanText(summary?: { mean: number | null; se: number | null; n: number }): string {
  if (!summary?.n || summary.mean === null) return MISSING;
  const { mean, se } = summary;
  if (!se || !Number.isFinite(se) || !Number.isFinite(mean) || se < Math.abs(mean) * 1e-12) return briefText(mean);
  const [place, size] = [leadingPlace(se) - 1, Math.max(Math.abs(mean), se)];
  return formatPair(formatToPlace(mean, place, size), "±", formatToPlace(se, place, size));
}

export const countedJobs = (count: number, areAnalyses: boolean) =>
  areAnalyses ? counted(count, "analysis", "analyses") : counted(count, "run");

export function sizeText(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return power === 0
    ? `${formatCount(bytes)} B`
    : `${formatSignificant(bytes / 1000 ** power, 2)} ${"kMGT"[power - 1]}B`;
}

export const pointText = (values: Values) =>
  Object.entries(values)
    .map(([key, value]) => `${key} = ${textOf(value)}`)
    .join(", ");

const isGroup = (value: Value): value is Values => typeof value === "object" && value !== null && !Array.isArray(value);

/** The values of a nested result, each with its path. */
export function leavesOf(result: Values, above: string[] = []): [path: string[], value: Value][] {
  return Object.entries(result).flatMap(([key, value]): [string[], Value][] =>
    isGroup(value) && Object.keys(value).length > 0 ? leavesOf(value, [...above, key]) : [[[...above, key], value]],
  );
}

/** The values of a nested result by their dotted names, or by their paths where two would read alike. */
export function namedLeaves(result: Values): [name: string, value: Value][] {
  const leaves = leavesOf(result);
  const uses = new Map<string, number>();
  for (const [path] of leaves) uses.set(path.join("."), (uses.get(path.join(".")) ?? 0) + 1);
  return leaves.map(([path, value]) => [
    path.length > 1 && uses.get(path.join(".")) !== 1 ? JSON.stringify(path) : path.join("."),
    value,
  ]);
}

/** A result by the names of its columns. Where two paths have one dotted name, the server names one by its path. */
export function byColumn(result: Values | null, names: ReadonlySet<string>): Map<string, Value> {
  return new Map(
    leavesOf(result ?? {}).map(([path, value]) => {
      const exact = `r.${JSON.stringify(path)}`;
      return [names.has(exact) ? exact : `r.${path.join(".")}`, value];
    }),
  );
}

/** Text is quoted, so that its commas and spaces count. */
export const equalTo = (name: string, value: Value) => `${name}=${writeJson(value)}`;

/** Whether a condition tells the jobs of one set apart by what came of them. */
export const testsJobs = (condition: string) => /^\s*(r\.|real_time\b|cpu_time\b)/.test(condition);

/** `p.x` as x. */
export const bareName = (name: string) => name.replace(/^[pra]\./, "");
