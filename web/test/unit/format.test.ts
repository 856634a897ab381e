import assert from "node:assert/strict";
import { test } from "node:test";

import fc from "fast-check";

import type { ParameterSummary } from "../../src/data";
import { formatDuration, formatPair, formatPercent, formatSignificant, formatToError } from "../../src/plot/format";
import { formatEss, formatEstimate, formatRHat } from "../../src/report/parameters";
import { assertNear, holds, parsed, powerOfTen, share } from "./property";

test("a value is rounded at the first digit of its error", () => {
  assert.equal(formatToError(6437.2, 610), "6,400");
  assert.equal(formatToError(-1.23456, 0.004), "−1.235");
  assert.equal(formatToError(1.2345e-9, 3e-11), "1.23×10⁻⁹");
  assert.equal(formatToError(2.1e11, 1e9), "2.10×10¹¹");
  assert.equal(formatToError(1234567.891, 0.1), "1,234,567.9");
});

test("rounding moves a value by at most half its error", () => {
  holds(
    fc.property(powerOfTen(-30, 30), powerOfTen(-10, 1), fc.constantFrom(-1, 1), (size, relativeError, sign) => {
      const error = size * relativeError;
      assertNear(parsed(formatToError(sign * size, error)), sign * size, 0.5001 * error);
    }),
  );
});

test("there is no negative zero, and a missing value is a dash", () => {
  assert.equal(formatToError(-0.004, 0.1), "0.0");
  assert.equal(formatToError(null, 1), "–");
  assert.equal(formatSignificant(Infinity, 2), "–");
});

test("a carry adds no significant digit", () => {
  assert.equal(formatSignificant(0.0999, 2), "0.10");
  assert.equal(formatDuration(0.99996), "1.00\u00a0s");
});

test("a duration takes the unit that suits it", () => {
  const texts = [2.1e-4, 0.03, 143.03, 3071.53, 9000].map((seconds) => formatDuration(seconds).replace("\u00a0", " "));
  assert.deepEqual(texts, ["210 µs", "30.0 ms", "143 s", "51.2 min", "2.50 h"]);
});

test("a pair shows a shared power of ten once", () => {
  assert.equal(formatPair("1.2×10⁻⁹", "±", "0.3×10⁻⁹"), "(1.2 ± 0.3)×10⁻⁹");
  assert.equal(formatPair("0", "to", "3×10⁻⁹"), "0 to 3×10⁻⁹");
});

test("only all or nothing reads as 100% or 0%", () => {
  assert.deepEqual([0, 1e-5, 0.05, 0.5, 0.996, 0.99999, 1].map(formatPercent), [
    "0%",
    "<0.1%",
    "5.0%",
    "50%",
    "99.6%",
    ">99.9%",
    "100%",
  ]);
});

test("a diagnostic reads as passing exactly when it passes", () => {
  holds(
    fc.property(share, (part) => {
      const [rHat, ess] = [1.009 + 0.002 * part, 399 + 2 * part];
      assert.equal(parsed(formatRHat(rHat)) <= 1.01, rHat <= 1.01);
      assert.equal(parsed(formatEss(ess)) >= 400, ess >= 400);
    }),
  );
});

test("the round-off in a stuck chain's sd is not taken for precision", () => {
  const stuck = { mean: 4137.0612345, sd: 9e-13, mcse: 4e-14 } as ParameterSummary;
  assert.equal(formatEstimate(stuck, stuck.mean), "4,137.06");
  assert.equal(formatEstimate(stuck, stuck.sd), "0.00");
});
