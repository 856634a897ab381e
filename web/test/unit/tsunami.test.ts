import assert from "node:assert/strict";
import { it } from "node:test";

import fc from "fast-check";

import type { Maps } from "../../src/tsunami/data";
import { heightShadings } from "../../src/tsunami/shading";
import { assertNear, holds, parsed, powerOfTen } from "./property";

it("a colour bar's ticks rise, lie on it, and stand at the heights that they name", () =>
  holds(
    fc.property(
      powerOfTen(-5, 2),
      fc.integer({ min: 0, max: 60 }),
      fc.integer({ min: 1, max: 12 }),
      (unit, top, limit) => {
        const maps = { width: 1, height: 1, height_unit: unit, codes_per_unit: 8, max_height: [top, 1] } as Maps;
        for (const { domain, ticks } of Object.values(heightShadings(maps))) {
          let before = domain[0] - 1e-9;
          for (const { value, label } of ticks(domain, limit)) {
            assert.ok(value > before && value <= domain[1]);
            assertNear(parsed(label), unit * Math.sinh(value / 8), 1e-9 * unit * Math.cosh(value / 8));
            before = value;
          }
        }
      },
    ),
  ));
