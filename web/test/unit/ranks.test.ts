import assert from "node:assert/strict";
import { describe, it } from "node:test";

import fc from "fast-check";

import { rankShares } from "../../src/stats/ranks";
import { sum } from "../../src/stats/sample";

describe("rankShares", () => {
  it("puts chains that never meet into bins of their own", () => {
    const shares = rankShares(
      [
        [1, 2, 3, 4],
        [8, 7, 6, 5],
      ],
      2,
    );
    assert.deepEqual(shares, [
      [1, 0],
      [0, 1],
    ]);
  });

  it("gives each chain and each bin its whole share, however many draws are equal", () => {
    const chain = fc.array(fc.integer({ min: 0, max: 5 }), { minLength: 17, maxLength: 17 });
    const property = fc.property(fc.array(chain, { minLength: 1, maxLength: 5 }), (chains) => {
      const shares = rankShares(chains, 10);
      for (const row of shares) assert.ok(Math.abs(sum(row) - 1) < 1e-12);
      for (let bin = 0; bin < 10; bin++) {
        assert.ok(Math.abs(sum(shares.map((row) => row[bin])) - chains.length / 10) < 1e-12);
      }
    });
    fc.assert(property, { seed: 1 });
  });
});
