// What a trace says about each client.
import type { TraceTimeline } from "../data";
import { indices } from "./sample";
import type { Lane } from "./schedule";

export interface Grouping {
  /** For each value, its group. */
  groups: number[];
  /** For each group but that of the rest, its value. */
  values: number[];
  hasRest: boolean;
}

/** Puts whole numbers into at most `limit` groups. If they do not fit, the rarest share the last one. */
export function grouped(column: readonly number[], limit: number): Grouping {
  const counts = new Map<number, number>();
  for (const value of column) counts.set(value, (counts.get(value) ?? 0) + 1);
  const hasRest = counts.size > limit;
  const values = [...counts]
    .sort((a, b) => b[1] - a[1])
    .slice(0, hasRest ? limit - 1 : limit)
    .map(([value]) => value)
    .sort((a, b) => a - b);
  const groupOf = new Map(values.map((value, group) => [value, group]));
  return { groups: column.map((value) => groupOf.get(value) ?? values.length), values, hasRest };
}

/** A lane for each client. The time in which it waits with no request running has the level `waiting`. */
export function chainsOf(timeline: TraceTimeline, clients: number, waiting: number): Lane[] {
  const lanes = indices(clients).map((): Lane => []);
  const servedUntil = lanes.map(() => -Infinity);
  timeline.client.forEach((client, at) => {
    const [start, end] = [timeline.start[at], timeline.end[at]];
    const waitsFrom = Math.max(timeline.arrival[at], servedUntil[client]);
    if (waitsFrom < start) lanes[client].push({ level: waiting, start: waitsFrom, end: start });
    // Requests that run side by side share the lane: each shows from where the one before it ends.
    const shownFrom = Math.max(start, servedUntil[client]);
    if (shownFrom < end) lanes[client].push({ level: timeline.level[at], start: shownFrom, end });
    servedUntil[client] = Math.max(servedUntil[client], end);
  });
  return lanes;
}
