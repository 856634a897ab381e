// What a timeline says about each server.
import type { Timeline } from "../data";
import { extent, indices, type Interval } from "./sample";

export interface Solve {
  level: number;
  start: number;
  end: number;
}

/** One server's solves, in order of start. */
export type Lane = Solve[];

export function lanesOf(timeline: Timeline): Lane[] {
  const lanes = indices(Math.max(timeline.servers, extent(timeline.server)[1] + 1)).map((): Lane => []);
  timeline.server.forEach((server, at) => {
    lanes[server].push({ level: timeline.level[at], start: timeline.start[at], end: timeline.end[at] });
  });
  return lanes;
}

/** The period in which every solve is listed. After the last start of a list that was cut, servers only seem idle. */
export function coveredPeriod(timeline: Timeline): Interval {
  const [firstStart, lastStart] = extent(timeline.start);
  return [firstStart, timeline.omitted > 0 ? lastStart : extent(timeline.end)[1]];
}

/** The share of the period that the server spent solving. Time in which solves overlap counts once. */
export function utilisation(lane: Lane, [from, to]: Interval): number {
  let [busy, counted] = [0, from];
  for (const { start, end } of lane) {
    busy += Math.max(Math.min(end, to) - Math.max(start, counted), 0);
    counted = Math.max(counted, end);
  }
  return to > from ? Math.min(busy / (to - from), 1) : 0;
}

/** The times from the end of a solve to the start of the same server's next. */
export function idleGaps(lanes: readonly Lane[]): number[] {
  return lanes.flatMap((lane) => lane.slice(1).map((solve, previous) => Math.max(solve.start - lane[previous].end, 0)));
}

/** Cuts the period into equal columns, and gives the share of each that went to each level, as [column * levels + level]. */
export function occupancy(lane: Lane, [from, to]: Interval, columns: number, levels: number): Float32Array {
  const shares = new Float32Array(columns * levels);
  const columnsPerSecond = columns / (to - from);
  for (const { level, start, end } of lane) {
    const left = Math.max((start - from) * columnsPerSecond, 0);
    const right = Math.min((end - from) * columnsPerSecond, columns);
    for (let column = Math.floor(left); column < right; column++) {
      shares[column * levels + level] += Math.min(right, column + 1) - Math.max(left, column);
    }
  }
  return shares;
}
