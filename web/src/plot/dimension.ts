// An axis for values that users bring: numbers on a linear or a logarithmic scale, or text.
import { extent, hasWidth, type Interval, padded } from "../stats/sample";
import { integerTicks, linearTicks, logarithmicTicks, type Tick, type TickRule, ticksAmong } from "./ticks";

export type Coordinate = number | string | null;

/** A value's place is the value itself, its logarithm, or the rank of its text. Domains are of places. */
export interface Dimension {
  name: string;
  title: string;
  isText: boolean;
  isLog: boolean;
  isZoomed: boolean;
  domain: Interval;
  ticks: TickRule;
  /** NaN for a value that has no place, such as 0 on a logarithmic scale. */
  place: (value: Coordinate) => number;
  /** The zoom that shows these places. */
  zoomTo: (places: Interval) => Interval;
}

export interface DimensionOptions {
  name: string;
  title: string;
  values: readonly Coordinate[];
  log?: boolean;
  /** In values; for text, in ranks. */
  zoom?: Interval;
  /** Room at each end: a share of the width, or half the distance between neighbours. */
  margin?: number | "cells";
}

const [LONGEST_LABEL, LONGEST_VALUE] = [16, 7];
const byNature = new Intl.Collator("en", { numeric: true }).compare;

export const distinctPlaces = (places: readonly number[]) =>
  [...new Set(places.filter(Number.isFinite))].sort((a, b) => a - b);

/** The borders of cells around ascending places. */
export function bordersOf(places: readonly number[]): number[] {
  if (places.length < 2) return [...padded(extent(places), 0)];
  const inner = places.slice(1).map((place, previous) => (place + places[previous]) / 2);
  return [2 * places[0] - inner[0], ...inner, 2 * places[places.length - 1] - inner[inner.length - 1]];
}

function textScale(values: readonly Coordinate[]) {
  const texts = [...new Set(values.flatMap((value) => (value === null ? [] : String(value))))].sort(byNature);
  const ranks = new Map(texts.map((text, rank) => [text, rank]));
  const label = (text: string) =>
    text.length > LONGEST_LABEL ? `${[...text].slice(0, LONGEST_LABEL - 1).join("")}…` : text || '""';
  return {
    place: (value: Coordinate) => (value === null ? NaN : (ranks.get(String(value)) ?? NaN)),
    ticks: ticksAmong(texts.map((text, value) => ({ value, label: label(text) }))),
  };
}

function numberScale(values: readonly Coordinate[], log: boolean, hasCells: boolean) {
  function place(value: Coordinate) {
    const place = typeof value !== "number" ? NaN : log ? Math.log10(value) : value;
    return Number.isFinite(place) ? place : NaN;
  }
  const areWhole = values.every((value) => value === null || Number.isInteger(value));
  const cells = hasCells ? [...new Set(values)].map((value) => ({ value: place(value), label: String(value) })) : [];
  const ticks: TickRule = (domain, limit) => {
    // A few cells are labelled with their own values, if those are short and stand apart.
    const own = cells.filter(({ value }) => value >= domain[0] && value <= domain[1]).sort((a, b) => a.value - b.value);
    const fits = (tick: Tick, at: number) =>
      tick.label.length <= LONGEST_VALUE && !(tick.value - own[at - 1]?.value < (domain[1] - domain[0]) / limit / 2);
    if (own.length > 0 && own.length <= limit && own.every(fits)) return own;
    return (log ? logarithmicTicks : areWhole && domain[1] - domain[0] >= 1 ? integerTicks : linearTicks)(
      domain,
      limit,
    );
  };
  return { place, ticks };
}

export function dimensionOf({ name, title, values, log, zoom, margin = 0.04 }: DimensionOptions): Dimension {
  const isText = values.some((value) => typeof value === "string");
  const isLog = Boolean(log) && !isText;
  const { place, ticks } = isText ? textScale(values) : numberScale(values, isLog, margin === "cells");
  const places = values.map(place).filter(Number.isFinite);
  const whole =
    isText && margin !== 0
      ? ([-0.5, extent(places)[1] + 0.5] as const)
      : margin === "cells"
        ? extent(bordersOf(distinctPlaces(places)))
        : padded(extent(places), margin);
  const zoomed: Interval | undefined = zoom && isLog ? [Math.log10(zoom[0]), Math.log10(zoom[1])] : zoom;
  const isZoomed = zoomed !== undefined && zoomed.every(Number.isFinite) && hasWidth(zoomed);
  return {
    ...{ name, title, isText, isLog, isZoomed, ticks, place },
    domain: isZoomed ? zoomed : whole,
    zoomTo: (shown) => (isLog ? [10 ** shown[0], 10 ** shown[1]] : shown),
  };
}

/** How far through the domain a value lies. */
export const shareOf = ({ place, domain: [low, high] }: Dimension, value: Coordinate) =>
  (place(value) - low) / (high - low);
