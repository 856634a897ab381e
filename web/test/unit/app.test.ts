import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { describe, it } from "node:test";

import fc from "fast-check";

import { commandLine, quoted, roughCount } from "../../src/app/commands";
import { readJson, writeJson } from "../../src/app/json";
import { byColumn, meanText } from "../../src/app/values";
import { holds } from "./property";

describe("JSON", () => {
  it("keeps 64-bit integers and values that are not finite", () => {
    const text = '{"a":[NaN,-Infinity,Infinity],"seed":-9223372036854775807,"x":0.12345678901234568,"y":1e+21}';
    const value = { a: [NaN, -Infinity, Infinity], seed: -9223372036854775807n, x: 0.12345678901234568, y: 1e21 };
    assert.deepEqual(readJson(text), value);
    assert.equal(writeJson(value), text);
    assert.equal(readJson("9007199254740993"), 9007199254740993n);
  });

  it("reads back what it writes, whatever the text holds", () => {
    const tricky = fc.stringOf(fc.constantFrom("NaN", '"', "\\", ":", " 12345678901234567890", "-Infinity", "$1"));
    const wide = fc.bigInt({ min: 2n ** 53n, max: 2n ** 63n });
    const item = fc.oneof(
      tricky,
      wide,
      fc.double().map((number) => number + 0),
    );
    holds(fc.property(fc.array(item), (items) => assert.deepEqual(readJson(writeJson(items)), items)));
  });
});

describe("a command line", () => {
  it("reaches the program word for word", () => {
    const word = fc.stringOf(fc.constantFrom(..."a=,:'\"$`\\ *?~#!;&|<>(){}[]\né"));
    const words = fc.sample(word, { seed: 1, numRuns: 500 });
    const printed = execFileSync("bash", ["-c", `printf '%s\\0' ${words.map(quoted).join(" ")}`], { encoding: "utf8" });
    assert.deepEqual(printed.split("\0").slice(0, -1), words);
  });

  it("has a flag for each setting that is filled in", () => {
    const request = {
      ranges: { x: "0:1:0.1", y: "" },
      seeds: "-1,2",
      same_seeds: true,
      jobs: "",
      host_parameters: { options: "-p a" },
    };
    assert.equal(
      commandLine(["sweep", "sim"], request),
      "shoal sweep sim x=0:1:0.1 --seeds=-1,2 --same-seeds --host-parameter 'options=-p a'",
    );
  });

  it("is sized before it is sent", () => {
    assert.deepEqual(["", "1,2,10:50:10", "0:0.3:0.1", "1:1000", "a\\,b,c"].map(roughCount), [1, 7, 4, 1000, 2]);
  });
});

describe("a table's cell", () => {
  it("tells a key with a dot from a nested one", () => {
    const cells = byColumn({ "a.b": 1, a: { b: 2, c: [3] } }, new Set(["r.a.b", 'r.["a","b"]', "r.a.c"]));
    assert.deepEqual(Object.fromEntries(cells), { "r.a.b": 1, 'r.["a","b"]': 2, "r.a.c": [3] });
  });

  it("gives a mean the digits that its error supports", () => {
    assert.equal(meanText({ mean: 1.23456, se: 0.0123, n: 5 }), "1.235 ± 0.012");
    assert.equal(meanText({ mean: 1.23456789, se: null, n: 1 }), "1.23457");
    assert.equal(meanText({ mean: NaN, se: NaN, n: 2 }), "NaN");
    assert.equal(meanText({ mean: null, se: null, n: 0 }), "–");
  });
});
