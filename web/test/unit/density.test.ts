import assert from "node:assert/strict";
import { test } from "node:test";

import fc from "fast-check";

import { contour, type Point, type Ring } from "../../src/stats/contour";
import { densestRegions } from "../../src/stats/density";
import { indices, sum } from "../../src/stats/sample";
import { type Random, seeded } from "../synthetic";
import { assertNear, holds, powerOfTen } from "./property";

const edges = (rings: Ring[]) =>
  rings.flatMap((ring) => ring.map((point, at) => [point, ring[(at + 1) % ring.length]]));

/** By the even-odd rule, as the plots fill them. */
function encloser(rings: Ring[]) {
  const all = edges(rings);
  return ([x, y]: Point) =>
    all.filter(([a, b]) => a[1] > y !== b[1] > y && x < a[0] + ((y - a[1]) / (b[1] - a[1])) * (b[0] - a[0])).length %
      2 ===
    1;
}

const area = (rings: Ring[]) => Math.abs(sum(edges(rings).map(([a, b]) => a[0] * b[1] - b[0] * a[1]))) / 2;

const regionsOf = (points: Point[], shares: number[]) =>
  densestRegions(
    points.map(([x]) => x),
    points.map(([, y]) => y),
    shares,
  );

const gaussian =
  (correlation: number) =>
  ({ normal }: Random): Point => {
    const x = normal();
    return [x, correlation * x + Math.sqrt(1 - correlation ** 2) * normal()];
  };

const twoModes = ({ normal, uniform }: Random): Point => [normal() + (uniform() < 0.5 ? -8 : 8), normal()];

const SHAPES: ((random: Random) => Point)[] = [
  gaussian(0),
  gaussian(-0.9999),
  twoModes,
  ({ uniform }) => [uniform(), uniform()],
  ({ normal }) => [Math.exp(normal()), normal()],
  ({ normal }) => ((x): Point => [x, x * x + 0.3 * normal()])(normal()),
];

function sample(shape: (random: Random) => Point, count: number, seed = 1): Point[] {
  const random = seeded(seed);
  return indices(count).map(() => shape(random));
}

test("a contour encloses exactly the nodes that reach its level", () => {
  holds(
    fc.property(fc.array(fc.integer({ min: 0, max: 9 }), { minLength: 36, maxLength: 36 }), (inner) => {
      // A border of zeros keeps the nodes off the rings themselves.
      const nodes = indices(64).map((node): Point => [node % 8, Math.floor(node / 8)]);
      const values = Float64Array.from(nodes, ([x, y]) =>
        x % 7 === 0 || y % 7 === 0 ? 0 : inner[6 * (y - 1) + x - 1],
      );
      const encloses = encloser(contour({ size: 8, values }, 4.5));
      assert.deepEqual(
        nodes.map(encloses),
        [...values].map((value) => value > 4.5),
      );
    }),
  );
});

test("a region that reaches the grid's edge closes along it", () => {
  assert.equal(area(contour({ size: 3, values: new Float64Array(9).fill(1) }, 0.5)), 4);
});

test("a region holds its share of the draws, whatever their shape and units", () => {
  holds(
    fc.property(
      fc.constantFrom(...SHAPES),
      fc.nat(1e6),
      powerOfTen(-9, 9),
      powerOfTen(-9, 9),
      (shape, seed, unitX, unitY) => {
        const points = sample(shape, 600, seed).map(([x, y]): Point => [unitX * (x + 1000), unitY * y]);
        const [half, most] = regionsOf(points, [0.5, 0.9]).map((rings) => points.filter(encloser(rings)).length / 600);
        assertNear(half, 0.5, 0.015);
        assertNear(most, 0.9, 0.015);
      },
    ),
    40,
  );
});

test("a Gaussian's regions have the area of its exact ellipses, even on a narrow ridge", () => {
  for (const correlation of [0, 0.6, -0.9999]) {
    const shares = [0.5, 0.9];
    regionsOf(sample(gaussian(correlation), 20000), shares).forEach((rings, at) => {
      const exact = -2 * Math.PI * Math.log(1 - shares[at]) * Math.sqrt(1 - correlation ** 2);
      assertNear(area(rings) / exact, 1, 0.03);
    });
  }
});

test("no region crosses a bound that the draws respect", () => {
  const positive = sample(({ normal }) => [Math.abs(normal()), Math.abs(normal())], 600);
  assert.ok(Math.min(...regionsOf(positive, [0.9]).flat(3)) >= 0);
});

test("two modes get a ring each", () => {
  assert.equal(regionsOf(sample(twoModes, 2000), [0.9])[0].length, 2);
});

test("stuck chains and draws on a line get no regions", () => {
  assert.deepEqual(
    regionsOf(
      indices(600).map((draw) => [draw % 4, (draw % 4) ** 2]),
      [0.5],
    ),
    [],
  );
  assert.deepEqual(
    regionsOf(
      indices(600).map((draw) => [draw, 0.1 * draw - 7]),
      [0.5],
    ),
    [],
  );
  assert.deepEqual(regionsOf([], [0.5]), []);
});
