import { clamp, type Interval } from "../stats/sample";

const GREATEST_MAGNIFICATION = 1e8;

/** Moves and, if need be, resizes the view so that it lies within the bounds. */
export function confined([from, to]: Interval, [low, high]: Interval): Interval {
  const width = Math.max(to - from, (high - low) / GREATEST_MAGNIFICATION);
  if (width >= high - low) return [low, high];
  const start = clamp(from, low, high - width);
  return [start, start + width];
}

/** The value that lies a share of the way through the view. */
export const valueAt = ([from, to]: Interval, share: number) => from + share * (to - from);

/** Multiplies the width by the factor, and keeps in place what lies at the anchor, a share of the width. */
export const zoomed = (view: Interval, factor: number, anchor = 0.5): Interval => [
  valueAt(view, anchor * (1 - factor)),
  valueAt(view, anchor + (1 - anchor) * factor),
];

export const panned = (view: Interval, widths: number): Interval => [valueAt(view, widths), valueAt(view, 1 + widths)];
