import assert from "node:assert/strict";
import { test } from "node:test";

import fc from "fast-check";

import { chainsOf, grouped } from "../../src/stats/chains";
import { holds } from "./property";

test("a chain shows each wait, and requests that overlap only once", () => {
  const timeline = {
    servers: 2,
    server: [0, 1, 0, 1],
    client: [0, 0, 1, 0],
    level: [0, 1, 0, 0],
    arrival: [0, 0, 2, 0],
    start: [1, 2, 3, 6],
    end: [3, 5, 4, 7],
    omitted: 0,
  };
  const bars = chainsOf(timeline, 2, 9).map((lane) => lane.map(({ level, start, end }) => `${level}:${start}-${end}`));
  assert.deepEqual(bars, [
    ["9:0-1", "0:1-3", "1:3-5", "9:5-6", "0:6-7"],
    ["9:2-3", "0:3-4"],
  ]);
});

test("groups stay within their limit, and only the last one mixes values", () => {
  holds(
    fc.property(fc.array(fc.nat(12)), fc.integer({ min: 1, max: 8 }), (column, limit) => {
      const { groups, values, hasRest } = grouped(column, limit);
      assert.equal(values.length + Number(hasRest), Math.min(new Set(column).size, limit));
      column.forEach((value, at) => {
        assert.equal(groups[at], values.includes(value) ? values.indexOf(value) : limit - 1);
      });
    }),
  );
});
