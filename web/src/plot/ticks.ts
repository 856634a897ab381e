import { indices, type Interval } from "../stats/sample";
import { formatToPlace, leadingPlace } from "./format";

export interface Tick {
  value: number;
  label: string;
}

/** Chooses at most `limit` ticks within the domain. */
export type TickRule = (domain: Interval, limit: number) => Tick[];

/** Generous for the labels' font, which differs from one system to the next. */
export const CHARACTER_WIDTH = 7.2;

export const widestLabel = (ticks: readonly Tick[]) =>
  CHARACTER_WIDTH * Math.max(0, ...ticks.map((tick) => tick.label.length));

function multiplesWithin([low, high]: Interval, step: number): number[] {
  const first = Math.ceil(low / step - 1e-9);
  return indices(Math.floor(high / step + 1e-9) - first + 1).map((index) => (first + index) * step);
}

function roundTicks(domain: Interval, limit: number, smallestStep: number): Tick[] {
  for (let place = leadingPlace(Math.max((domain[1] - domain[0]) / limit, smallestStep)); ; place++) {
    for (const digit of [1, 2, 5]) {
      const values = multiplesWithin(domain, digit * 10 ** place);
      if (values.length > limit) continue;
      const magnitude = Math.max(...values.map(Math.abs));
      return values.map((value) => ({ value, label: formatToPlace(value, place, magnitude) }));
    }
  }
}

/** Multiples of 1, 2 or 5 times a power of ten. */
export const linearTicks: TickRule = (domain, limit) => roundTicks(domain, limit, 0);

export const integerTicks: TickRule = (domain, limit) => roundTicks(domain, limit, 1);

/** For an axis of log10(seconds). Decades stay in seconds, where minutes and hours would not be round. */
export const durationDecadeTicks: TickRule = (domain, limit) =>
  integerTicks(domain, limit).map(({ value }) => {
    const thousands = Math.min(Math.max(Math.ceil(-value / 3), 0), 3);
    const power = value + 3 * thousands;
    return { value, label: `${formatToPlace(10 ** power, power)} ${["s", "ms", "µs", "ns"][thousands]}` };
  });

/** As many ticks as fit side by side on a horizontal axis of that many pixels. */
export function ticksThatFit(rule: TickRule, domain: Interval, length: number): Tick[] {
  for (let limit = Math.max(Math.round(length / 70), 4); ; limit--) {
    const ticks = rule(domain, limit);
    if (ticks.length < 2) return ticks;
    const spacing = (length * (ticks[1].value - ticks[0].value)) / (domain[1] - domain[0]);
    if (spacing >= widestLabel(ticks) + 8) return ticks;
  }
}
