// Summaries of a sample of numbers.

export type Interval = readonly [low: number, high: number];

export const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);

export const indices = (count: number) => Array.from({ length: count }, (_, index) => index);

export const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

export const mean = (values: readonly number[]) => sum(values) / values.length;

export const ascending = (values: readonly number[]) => Float64Array.from(values).sort();

export function extent(values: readonly number[]): Interval {
  return [values.reduce((a, b) => Math.min(a, b), Infinity), values.reduce((a, b) => Math.max(a, b), -Infinity)];
}

/** Interpolates linearly between order statistics, as NumPy and R do by default. */
export function quantile(sorted: Float64Array, probability: number): number {
  const position = probability * (sorted.length - 1);
  const below = Math.floor(position);
  return sorted[below] + (position - below) * (sorted[Math.ceil(position)] - sorted[below]);
}

export function covariance(xs: readonly number[], ys: readonly number[]): number {
  const [meanX, meanY] = [mean(xs), mean(ys)];
  return mean(xs.map((x, index) => (x - meanX) * (ys[index] - meanY)));
}

/** The standard deviation, or the one that the quartiles imply where heavy tails inflate it. */
export function robustSpread(values: readonly number[]): number {
  const sorted = ascending(values);
  const fromQuartiles = (quantile(sorted, 0.75) - quantile(sorted, 0.25)) / 1.349;
  const sd = Math.sqrt(covariance(values, values));
  return fromQuartiles > 0 ? Math.min(sd, fromQuartiles) : sd;
}

/**
 * The range of the values without far outliers, which would squeeze the rest into a few pixels.
 * It ends at most `tails` times the width of the central 98% beyond them.
 */
export function bulkRange(values: readonly number[], tails = 0.4): Interval {
  const sorted = ascending(values);
  const [low, high] = [quantile(sorted, 0.01), quantile(sorted, 0.99)];
  const reach = high > low ? tails * (high - low) : Infinity;
  return [Math.max(sorted[0], low - reach), Math.min(sorted[sorted.length - 1], high + reach)];
}

/** Whether the ends differ by more than rounding, so that the interval can be divided. */
export const hasWidth = ([low, high]: Interval) => high - low > 1e-13 * Math.max(Math.abs(low), Math.abs(high));

/** Widens each end by a share of the width. A point becomes an interval around it, and nothing becomes [0, 1]. */
export function padded([low, high]: Interval, share: number): Interval {
  if (!(low <= high)) return [0, 1];
  const margin = hasWidth([low, high]) ? share * (high - low) : Math.abs(low) / 10 || 1;
  return [low - margin, high + margin];
}

/** At most `limit` items, evenly spaced. */
export function thinned<Item>(items: readonly Item[], limit: number): readonly Item[] {
  return items.length <= limit ? items : indices(limit).map((at) => items[Math.floor((at * items.length) / limit)]);
}

/** The indices that a line through the values needs when it is `columns` pixels wide: each column's extremes. */
export function extremesPerColumn(values: readonly number[], columns: number): number[] {
  if (values.length <= 2 * columns) return indices(values.length);
  return indices(columns).flatMap((column) => {
    const first = Math.floor((column * values.length) / columns);
    const end = Math.floor(((column + 1) * values.length) / columns);
    let [lowest, highest] = [first, first];
    for (let index = first; index < end; index++) {
      if (values[index] < values[lowest]) lowest = index;
      if (values[index] > values[highest]) highest = index;
    }
    return [Math.min(lowest, highest), Math.max(lowest, highest)];
  });
}
