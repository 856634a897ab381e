import assert from "node:assert/strict";
import { test } from "node:test";

import fc from "fast-check";

import type { Timeline } from "../../src/data";
import { indices, type Interval, sum } from "../../src/stats/sample";
import { coveredPeriod, idleGaps, type Lane, lanesOf, occupancy, utilisation } from "../../src/stats/schedule";
import { assertNear, holds, powerOfTen, share } from "./property";

const TIMELINE: Timeline = {
  servers: 3,
  server: [0, 1, 0, 1],
  level: [1, 2, 1, 1],
  start: [1, 2, 4, 9],
  end: [3, 9, 5, 11],
  omitted: 0,
};

const lanes = fc
  .array(fc.tuple(powerOfTen(-6, 1), powerOfTen(-4, 1), fc.nat(2)), { minLength: 1, maxLength: 80 })
  .map((steps): Lane => {
    let now = 0;
    return steps.map(([gap, duration, level]) => ({ level, start: (now += gap), end: (now += duration) }));
  });

const periodOf = (lane: Lane): Interval => [lane[0].start, lane[lane.length - 1].end];

test("a gap lies between two solves of one server", () => {
  assert.deepEqual(idleGaps(lanesOf(TIMELINE)), [1, 0]);
});

test("a server that solved nothing counts as idle", () => {
  assert.deepEqual(
    lanesOf(TIMELINE).map((lane) => utilisation(lane, coveredPeriod(TIMELINE))),
    [0.3, 0.9, 0],
  );
});

test("solves that overlap do not make up for idle time", () => {
  const lane = [
    [0, 4],
    [1, 2],
    [3, 5],
    [9, 10],
  ].map(([start, end]) => ({ level: 0, start, end }));
  assert.equal(utilisation(lane, [0, 10]), 0.6);
});

test("a list that was cut covers the time up to its last start", () => {
  assert.deepEqual(coveredPeriod({ ...TIMELINE, omitted: 7 }), [1, 9]);
});

test("busy time and idle gaps add up to the period", () => {
  holds(
    fc.property(lanes, (lane) => {
      const [from, to] = periodOf(lane);
      assertNear(utilisation(lane, [from, to]) + sum(idleGaps([lane])) / (to - from), 1, 1e-9);
    }),
  );
});

test("at any zoom, a level's share of the pixels is its share of the time", () => {
  holds(
    fc.property(lanes, share, powerOfTen(-3, 0), fc.integer({ min: 1, max: 300 }), (lane, offset, width, columns) => {
      const end = periodOf(lane)[1];
      const view: Interval = [offset * end, (offset + width) * end];
      const shares = occupancy(lane, view, columns, 3);
      for (const level of indices(3)) {
        const painted = sum(indices(columns).map((column) => shares[3 * column + level])) / columns;
        assertNear(
          painted,
          utilisation(
            lane.filter((solve) => solve.level === level),
            view,
          ),
          1e-5,
        );
      }
    }),
  );
});
