import assert from "node:assert/strict";

import fc from "fast-check";

/** Checks a property on the same cases in every run. */
export const holds = <Values>(property: fc.IProperty<Values>, numRuns = 300) =>
  fc.assert(property, { seed: 1, numRuns });

/** From 0 to 1. Unlike fc.double, it is evenly spread. */
export const share = fc.integer({ min: 0, max: 1e6 }).map((millionths) => millionths / 1e6);

export const powerOfTen = (min: number, max: number) => share.map((part) => 10 ** (min + part * (max - min)));

export function assertNear(actual: number, expected: number, tolerance: number) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}

/** Reads a number as the report writes it. */
export function parsed(text: string): number {
  const plain = text.replaceAll(",", "").replace("×10", "e").replace(/[−⁻]/g, "-");
  return Number(plain.replace(/[⁰¹²³⁴⁵⁶⁷⁸⁹]/g, (digit) => String("⁰¹²³⁴⁵⁶⁷⁸⁹".indexOf(digit))));
}
