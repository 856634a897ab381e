import { bulkRange, clamp, hasWidth, type Interval, robustSpread } from "./sample";

export interface Histogram {
  start: number;
  /** Zero if all values are equal; there is then one bin. */
  binWidth: number;
  counts: number[];
}

/** Counts the values in equal bins. Values outside the range are left out. */
export function countInBins(values: readonly number[], [low, high]: Interval, bins: number): Histogram {
  const binWidth = (high - low) / bins;
  const counts = new Array<number>(bins).fill(0);
  for (const value of values) {
    if (value >= low && value <= high) counts[Math.min(Math.floor((value - low) / binWidth), bins - 1)]++;
  }
  return { start: low, binWidth, counts };
}

/** A histogram with Freedman and Diaconis's bin width. It ends where the sample does, so a prior's bound stays sharp. */
export function histogram(values: readonly number[]): Histogram {
  const range = bulkRange(values);
  if (!hasWidth(range)) return { start: range[0], binWidth: 0, counts: [values.length] };
  const binWidth = (2.7 * robustSpread(values)) / Math.cbrt(values.length);
  return countInBins(values, range, clamp(Math.ceil((range[1] - range[0]) / binWidth), 12, 45));
}
