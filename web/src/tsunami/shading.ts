// How the codes of a map become colours, and what its colour bar says.
import { formatSignificant, leadingPlace, timeUnit } from "../plot/format";
import { linearTicks, type TickRule } from "../plot/ticks";
import { clamp, type Interval } from "../stats/sample";
import type { Maps, Runs } from "./data";

export type Colour = readonly [red: number, green: number, blue: number];

export interface Shading {
  title: string;
  /** In codes, as are the ticks. */
  domain: Interval;
  ticks: TickRule;
  colour: (code: number) => Colour;
  describe: (code: number) => string;
}

const rgb = (hex: number): Colour => [hex >> 16, (hex >> 8) & 255, hex & 255];

// Maps keep their colours in the dark theme, like pictures.
export const LAND = rgb(0xb4b0a5);
export const CALM = rgb(0xf6f8fa);
export const LIMITED = rgb(0xee7f2d);
export const LIMITED_LAND = rgb(0xa38568);
const TROUGH_TO_CREST = [0x0b2f63, 0x2a72b5, 0x94c4e0, 0xf6f8fa, 0xf5ad86, 0xc93f35, 0x630a22].map(rgb);
const LOW_TO_HIGH = [0xf6f8fa, 0xfbe79a, 0xf7a440, 0xdc4a38, 0x8e1f66, 0x2a0d4a].map(rgb);
const EARLY_TO_LATE = [0x16245e, 0x22619f, 0x2fa3b8, 0x8dd1b4, 0xe6f3b5].map(rgb);

function along(ramp: readonly Colour[], share: number): Colour {
  const place = clamp(share, 0, 1) * (ramp.length - 1);
  const stop = Math.min(Math.floor(place), ramp.length - 2);
  const mixed = (channel: number) =>
    ramp[stop][channel] + (place - stop) * (ramp[stop + 1][channel] - ramp[stop][channel]);
  return [mixed(0), mixed(1), mixed(2)];
}

/** One code for each pixel, and NaN where there is none. */
export function expanded(runs: Runs, pixels: number): Float32Array {
  const codes = new Float32Array(pixels);
  for (let run = 0, pixel = 0; run < runs.length; run += 2) {
    codes.fill(runs[run] ?? NaN, pixel, (pixel += runs[run + 1] ?? 0));
  }
  return codes;
}

/** The code that all but a share of the pixels above zero stay below. */
function highCode(runs: Runs, pixels: number, beyond: number): number {
  const codes = expanded(runs, pixels).filter((code) => code > 0);
  return codes.sort().at(Math.floor((1 - beyond) * (codes.length - 1))) ?? 1;
}

export function heightShadings(maps: Maps): { surface: Shading; highest: Shading } {
  const height = (code: number) => maps.height_unit * Math.sinh(code / maps.codes_per_unit);
  const codeOf = (value: number) => maps.codes_per_unit * Math.asinh(value / maps.height_unit);
  const describe = (code: number) => `${formatSignificant(height(code), 2)} m`;
  // Round heights from the top down, each as far from the last, and from zero, as a label needs.
  const ticks: TickRule = ([low, high], limit) => {
    const gap = (high - low) / (1.6 * limit);
    const values: number[] = [];
    for (let place = leadingPlace(height(high)); codeOf(5 * 10 ** place) >= gap; place--) {
      for (const value of [5, 2, 1].map((digit) => digit * 10 ** place)) {
        const room = values.length > 0 ? codeOf(values[0]) - gap : high;
        if (codeOf(value) <= room && codeOf(value) >= gap) values.unshift(value);
      }
    }
    const negatives = low < 0 ? values.map((value) => -value).reverse() : [];
    return [...negatives, 0, ...values].map((value) => ({ value: codeOf(value), label: formatSignificant(value, 1) }));
  };
  const top = (beyond: number) => highCode(maps.max_height, maps.width * maps.height, beyond);
  const [reach, most] = [top(0.02), top(0.001)];
  return {
    surface: {
      title: "Surface (m)",
      domain: [-reach, reach],
      ticks,
      colour: (code) => along(TROUGH_TO_CREST, 0.5 + code / (2 * reach)),
      describe,
    },
    highest: {
      title: "Highest surface (m)",
      domain: [0, most],
      ticks,
      colour: (code) => along(LOW_TO_HIGH, code / most),
      describe,
    },
  };
}

/** In bands of a round length, whose edges are the wave's front at those times. */
export function arrivalShading(maps: Maps, endTime: number): Shading {
  const unit = timeUnit(endTime);
  const perCode = maps.arrival_step / unit.seconds;
  const end = endTime / unit.seconds;
  const band = linearTicks([0, end], 16)[1].value;
  return {
    title: `Arrival (${unit.name})`,
    domain: [0, end / perCode],
    ticks: (_, limit) => linearTicks([0, end], limit).map(({ value, label }) => ({ value: value / perCode, label })),
    colour: (code) => along(EARLY_TO_LATE, ((Math.floor((code * perCode) / band) + 0.5) * band) / end),
    describe: (code) => `${formatSignificant(code * perCode, 2)} ${unit.name}`,
  };
}
