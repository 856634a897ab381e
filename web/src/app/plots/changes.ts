// Each change to a plot is a change to the page's address.
import type { Dimension } from "../../plot/dimension";
import type { Box } from "../../plot/Pointing";
import { valueAt } from "../../plot/zoom";
import { hasWidth, type Interval } from "../../stats/sample";
import { type Query, setQuery } from "../router";
import { type Choices, permanent, zoomsIn } from "./choices";

export const change = (choices: Choices, changes: Query) => setQuery({ ...permanent(choices), ...changes });

/** Sets the zoom of some names, or with undefined resets it. */
export function setZooms(choices: Choices, zooms: readonly (readonly [string, Interval | undefined])[]) {
  const all = [...new Map([...zoomsIn(choices.query), ...zooms])];
  change(choices, { zoom: all.flatMap(([name, zoom]) => (zoom ? `${zoom.join(",")},${name}` : [])) });
}

/** Keeps the digits that a screen can tell apart. */
function rounded([low, high]: Interval): Interval {
  const digits = (end: number) => 5 + Math.max(Math.ceil(Math.log10(Math.abs(end) / (high - low))), 0);
  return [Number(low.toPrecision(digits(low))), Number(high.toPrecision(digits(high)))];
}

/** Zooms each axis to shares of what it now shows. */
export function zoomAxes(choices: Choices, zooms: readonly (readonly [Dimension, Interval | undefined])[]) {
  const next = zooms.flatMap(([axis, shares]) => {
    const zoom = shares && axis.zoomTo([valueAt(axis.domain, shares[0]), valueAt(axis.domain, shares[1])]);
    return zoom?.every(Number.isFinite) && hasWidth(zoom) ? [[axis.name, rounded(zoom)] as const] : [];
  });
  setZooms(choices, next);
}

export const zoomBox = (choices: Choices, x: Dimension, y: Dimension) => (box: Box) =>
  zoomAxes(choices, [
    [x, box.across],
    [y, box.up],
  ]);
