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

/** For an axis of log10(value): powers of ten, with 2 and 5 between them if there is room. */
export const logarithmicTicks: TickRule = (domain, limit) => {
  const tickAt = (digit: number, power: number) => ({
    value: power + Math.log10(digit),
    label: formatToPlace(Number(`${digit}e${power}`), power),
  });
  if (domain[1] - domain[0] < 1) {
    const ticks = linearTicks([10 ** domain[0], 10 ** domain[1]], limit);
    return ticks.map(({ value, label }) => ({ value: Math.log10(value), label }));
  }
  const fine = multiplesWithin([domain[0] - 1, domain[1]], 1)
    .flatMap((power) => [1, 2, 5].map((digit) => tickAt(digit, power)))
    .filter(({ value }) => value >= domain[0] && value <= domain[1]);
  return fine.length <= limit ? fine : integerTicks(domain, limit).map(({ value }) => tickAt(1, value));
};

/** Chooses evenly among given ticks, which are in ascending order. */
export const ticksAmong =
  (all: readonly Tick[]): TickRule =>
  ([low, high], limit) => {
    const within = all.filter(({ value }) => value >= low && value <= high);
    return within.filter((_, at) => at % Math.ceil(within.length / Math.max(limit, 1)) === 0);
  };

/** As many ticks as fit side by side on a horizontal axis of that many pixels. */
export function ticksThatFit(rule: TickRule, domain: Interval, length: number): Tick[] {
  for (let limit = Math.max(Math.round(length / 70), 4); ; limit--) {
    const ticks = rule(domain, limit);
    if (ticks.length < 2) return ticks;
    const closest = Math.min(...ticks.slice(1).map((tick, previous) => tick.value - ticks[previous].value));
    const spacing = (length * closest) / (domain[1] - domain[0]);
    if (spacing >= widestLabel(ticks) + 8) return ticks;
  }
}
