import assert from "node:assert/strict";
import { test } from "node:test";

import fc from "fast-check";

import { countInBins, histogram } from "../../src/stats/histogram";
import { chiSquareLimit, standardised } from "../../src/stats/misfit";
import { ascending, bulkRange, extent, extremesPerColumn, indices, quantile, sum } from "../../src/stats/sample";
import { assertNear, holds, share } from "./property";

const samples = fc.array(share, { minLength: 1, maxLength: 500, size: "max" });

test("quantiles interpolate between the sorted values", () => {
  const sorted = ascending([10, 2, 1, 4]);
  assert.deepEqual(
    [0, 0.25, 0.5, 1].map((probability) => quantile(sorted, probability)),
    [1, 1.75, 3, 10],
  );
});

test("one far outlier does not set the axis", () => {
  const [low, high] = bulkRange([...indices(1000), 1e9]);
  assert.equal(low, 0);
  assert.ok(high >= 999 && high < 2000);
});

test("a bin holds its left edge, and the last also its right", () => {
  assert.deepEqual(countInBins([-1, 0, 0.5, 1, 3, 4], [0, 3], 3).counts, [2, 1, 1]);
});

test("a histogram counts every value in the bulk once, and stays within the sample's range", () => {
  holds(
    fc.property(samples, (values) => {
      const { start, binWidth, counts } = histogram(values);
      const [low, high] = bulkRange(values);
      assert.equal(sum(counts), values.filter((value) => value >= low && value <= high).length);
      assert.ok(start >= extent(values)[0] && start + binWidth * counts.length <= extent(values)[1] + 1e-12);
    }),
  );
});

test("a shortened trace keeps its order and its extremes", () => {
  holds(
    fc.property(samples, fc.integer({ min: 1, max: 60 }), (values, columns) => {
      const kept = extremesPerColumn(values, columns);
      assert.ok(kept.length <= 2 * columns);
      assert.deepEqual(kept, [...ascending(kept)]);
      assert.deepEqual(extent(kept.map((index) => values[index])), extent(values));
    }),
  );
});

test("a prediction above the observation is a positive misfit", () => {
  assert.deepEqual(
    standardised({ name: "", observed: 10, noise_sd: 2, predicted: [8, 10, 11, 12, 16] }),
    [-1, 0, 0.5, 1, 3],
  );
});

test("the chi-square limit is within 4% of the exact 99.9% quantile", () => {
  for (const [observations, exact] of [
    [1, 10.828],
    [2, -2 * Math.log(0.001)],
    [4, 18.467],
    [100, 149.449],
  ]) {
    assertNear(chiSquareLimit(observations) / exact, 1, 0.04);
  }
});
