import assert from "node:assert/strict";
import { test } from "node:test";

import fc from "fast-check";

import {
  durationDecadeTicks,
  integerTicks,
  linearTicks,
  type Tick,
  ticksThatFit,
  widestLabel,
} from "../../src/plot/ticks";
import { confined, panned, valueAt, zoomed } from "../../src/plot/zoom";
import { type Interval, padded } from "../../src/stats/sample";
import { assertNear, holds, parsed, powerOfTen, share } from "./property";

const domains = fc
  .tuple(powerOfTen(-20, 20), powerOfTen(-2, 9), fc.constantFrom(-1, 1))
  .map(([width, offset, sign]): Interval => [sign * offset * width, (sign * offset + 1) * width]);

const labels = (ticks: Tick[]) => ticks.map((tick) => tick.label);

test("ticks are round numbers in one notation", () => {
  assert.deepEqual(labels(linearTicks([-12000, 21000], 5)), ["−10,000", "0", "10,000", "20,000"]);
  assert.deepEqual(labels(linearTicks([0.1, 0.3], 3)), ["0.1", "0.2", "0.3"]);
  assert.deepEqual(labels(linearTicks([0, 1.1e-9], 3)), ["0", "0.5×10⁻⁹", "1.0×10⁻⁹"]);
});

test("at any scale, ticks lie in the domain and their labels tell their values", () => {
  holds(
    fc.property(domains, fc.integer({ min: 4, max: 15 }), ([low, high], limit) => {
      const ticks = linearTicks([low, high], limit);
      assert.ok(ticks.length >= 2 && ticks.length <= limit, `${ticks.length} ticks`);
      for (const { value, label } of ticks) {
        assertNear(value, (low + high) / 2, 0.50001 * (high - low));
        assertNear(parsed(label), value, 1e-5 * (high - low));
      }
    }),
  );
});

test("labels on a horizontal axis never touch", () => {
  holds(
    fc.property(domains, fc.integer({ min: 40, max: 1200 }), ([low, high], length) => {
      const ticks = ticksThatFit(linearTicks, [low, high], length);
      assert.ok(ticks.length < 2 || (length * (ticks[1].value - ticks[0].value)) / (high - low) > widestLabel(ticks));
    }),
  );
});

test("counts and decades get whole ticks", () => {
  assert.deepEqual(labels(integerTicks([-0.5, 1.5], 9)), ["0", "1"]);
  assert.deepEqual(labels(durationDecadeTicks([-4, 1], 9)), ["100 µs", "1 ms", "10 ms", "100 ms", "1 s", "10 s"]);
});

test("a single value, or none, still gets an axis", () => {
  assert.deepEqual(padded([50, 50], 0.1), [45, 55]);
  assert.deepEqual(padded([0, 0], 0.1), [-1, 1]);
  assert.deepEqual(padded([Infinity, -Infinity], 0.1), [0, 1]);
});

test("zooming keeps in place what is under the pointer", () => {
  holds(
    fc.property(powerOfTen(-3, 3), share, (factor, anchor) => {
      const view = zoomed([10, 30], factor, anchor);
      assertNear(valueAt(view, anchor), 10 + 20 * anchor, 1e-9);
      assertNear(view[1] - view[0], 20 * factor, 1e-9);
    }),
  );
});

test("no series of gestures leaves the period or collapses the view", () => {
  holds(
    fc.property(fc.array(fc.tuple(powerOfTen(-6, 2), share)), (gestures) => {
      let view: Interval = [3, 140];
      for (const [factor, part] of gestures) {
        view = confined(panned(zoomed(view, factor, part), 8 * part - 4), [3, 140]);
        assert.ok(view[0] >= 3 && view[0] < view[1] && view[1] <= 140 + 1e-12);
      }
    }),
  );
});
