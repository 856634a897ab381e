import assert from "node:assert/strict";
import { describe, it } from "node:test";

import fc from "fast-check";

import { choose } from "../../src/app/plots/choices";
import { csvText } from "../../src/plot/csv";
import { bordersOf, dimensionOf } from "../../src/plot/dimension";
import { logarithmicTicks, ticksThatFit } from "../../src/plot/ticks";
import type { Point } from "../../src/stats/contour";
import { voronoiCells } from "../../src/stats/voronoi";

const SEEDED = { seed: 7, numRuns: 60 };
const named = { name: "x", title: "x" };

describe("a CSV export", () => {
  it("keeps numbers whole, and lets no text run as a formula", () => {
    const rows = [["=1+1", "-x", "@a", 'say "a,b"', "plain", -0.1 - 0.2, 9007199254740993n, null]];
    assert.equal(csvText(rows), `"'=1+1","'-x","'@a","say ""a,b""",plain,-0.30000000000000004,9007199254740993,\n`);
  });
});

describe("an axis of users' values", () => {
  it("orders text as people do, and is never logarithmic for it", () => {
    const axis = dimensionOf({ ...named, values: ["n10", "n2", "n10"], log: true });
    assert.deepEqual([axis.place("n2"), axis.place("n10"), axis.isLog], [0, 1, false]);
  });

  it("gives no place to what a logarithm cannot show, and ignores a zoom that makes no sense", () => {
    const axis = dimensionOf({ ...named, values: [-1, 0, 10, 1000, null], log: true, zoom: [-5, 3], margin: 0 });
    assert.deepEqual([-1, 0, null, Infinity].map(axis.place), [NaN, NaN, NaN, NaN]);
    assert.deepEqual([axis.domain, axis.isZoomed], [[1, 3], false]);
  });

  it("labels a logarithmic tick with the value at its place", () => {
    const domains = fc.tuple(fc.integer({ min: -30, max: 20 }), fc.integer({ min: 1, max: 30 }));
    const holds = fc.property(domains, ([start, width]) => {
      const ticks = ticksThatFit(logarithmicTicks, [start / 10, (start + width) / 10], 700);
      assert.ok(ticks.length >= 2);
      for (const { value, label } of ticks)
        assert.ok(Math.abs(Math.log10(Number(label.replaceAll(",", ""))) - value) < 1e-9, label);
    });
    fc.assert(holds, SEEDED);
  });

  it("puts the borders of cells halfway between uneven places", () => {
    assert.deepEqual(bordersOf([1, 2, 6]), [0.5, 1.5, 4, 8]);
  });
});

describe("the plot that opens first", () => {
  function usualFor(distinct: Record<string, number>, sets: number) {
    const parameters = Object.entries(distinct).map(([key, distinct]) => ({
      name: `p.${key}`,
      key,
      type: "Float",
      numeric: true,
      distinct,
      values: [],
    }));
    const results = ["r.a", "r.y"].map((name) => ({ name, numeric: true }));
    const offer = { simulator: "sim", columns: { parameters, results }, sets, centre: { id: "", parameters: {} } };
    const { kind, value, x, y, ignore } = choose(offer, new URLSearchParams());
    return [kind, value, x, y, ...ignore].join(" ").trim();
  }

  it("suits the design, and pools only what a slice cannot hold", () => {
    assert.equal(usualFor({ a: 3, b: 20, c: 12 }, 720), "line r.y p.b p.a");
    assert.equal(usualFor({ a: 20, b: 20 }, 39), "line r.y p.a");
    assert.equal(usualFor({ a: 990, b: 1000, c: 6000 }, 10_000), "surface r.y p.a p.b p.a p.b p.c");
    assert.equal(usualFor({ a: 1 }, 1), "histogram r.y p.a");
  });
});

describe("Voronoi cells", () => {
  const coordinate = fc.integer({ min: 0, max: 200 });
  const designs = fc.uniqueArray(fc.tuple(coordinate, coordinate), {
    minLength: 2,
    maxLength: 80,
    size: "max",
    selector: String,
  });
  const distance = (a: Point, b: Point) => Math.hypot(a[0] - b[0], a[1] - b[1]);

  it("have corners that are nearest to their own site, and either at the reach or shared with another", () => {
    const reach = 30;
    const holds = fc.property(designs, (sites) => {
      voronoiCells(sites, reach).forEach((cell, at) => {
        for (const corner of cell) {
          const own = distance(corner, sites[at]);
          const other = Math.min(...sites.map((site, index) => (index === at ? Infinity : distance(corner, site))));
          assert.ok(own <= other + 1e-6 && (own > 0.92 * reach || own >= other - 1e-6));
        }
      });
    });
    fc.assert(holds, SEEDED);
  });
});
