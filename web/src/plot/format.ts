// Numbers as text, with no more digits than they support.
import type { Statistic } from "../data";

export const MISSING = "–";

/** The power of ten of the first digit. */
export const leadingPlace = (value: number) => Number(value.toExponential(12).split("e")[1]);

const superscript = (power: number) =>
  String(power).replace(/./g, (character) => (character === "-" ? "⁻" : "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(character)]));

const decimalFormats: Intl.NumberFormat[] = [];

function decimal(value: number, decimals: number): string {
  decimalFormats[decimals] ??= new Intl.NumberFormat("en", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  });
  return decimalFormats[decimals].format(value).replace("-", "−");
}

/**
 * Rounds to a multiple of 10^place. Values that are read together pass the size of the largest as `magnitude`,
 * and so share one notation and one power of ten.
 */
export function formatToPlace(value: Statistic, place: number, magnitude = Math.abs(value ?? 0)): string {
  if (value === null || !Number.isFinite(value)) return MISSING;
  const power = magnitude > 0 ? Math.max(leadingPlace(magnitude), place) : 0;
  const lastPlace = Math.max(place, power - 15);
  const units = Math.round(Math.abs(value) / 10 ** lastPlace) * Math.sign(value) || 0;
  const scientific = power < -3 || (power >= 6 && lastPlace >= 3);
  if (!scientific) return decimal(units * 10 ** lastPlace, Math.max(-lastPlace, 0));
  return units === 0 ? "0" : `${decimal(units * 10 ** (lastPlace - power), power - lastPlace)}×10${superscript(power)}`;
}

export function formatSignificant(value: Statistic, digits: number): string {
  if (value === null || !Number.isFinite(value)) return MISSING;
  if (value === 0) return "0";
  const rounded = Number(value.toPrecision(digits));
  return formatToPlace(rounded, leadingPlace(rounded) - digits + 1);
}

/** Rounds at the first digit of the error; without an error, to six digits. */
export function formatToError(value: Statistic, error: Statistic, magnitude?: number): string {
  if (error === null || !(error > 0 && error < Infinity)) return formatSignificant(value, 6);
  return formatToPlace(value, leadingPlace(error), magnitude);
}

/** Joins two formatted numbers, and writes a power of ten that they share once: (1.2 ± 0.3)×10⁻⁹. */
export function formatPair(first: string, link: string, second: string): string {
  const [[a, powerOfA], [b, powerOfB]] = [first.split("×"), second.split("×")];
  return powerOfA && powerOfA === powerOfB ? `(${a} ${link} ${b})×${powerOfA}` : `${first} ${link} ${second}`;
}

export const formatCount = (count: number) => decimal(count, 0);

/** Such as "1 chain" or "1,200 draws". */
export const counted = (count: number, noun: string, plural = `${noun}s`) =>
  `${formatCount(count)} ${count === 1 ? noun : plural}`;

/** Keeps a decimal near the ends, and shows 0% or 100% only if that is exact. */
export function formatPercent(share: Statistic): string {
  if (share === null) return MISSING;
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share < 1 && share > 0.999) return ">99.9%";
  return `${decimal(100 * share, (share > 0 && share < 0.1) || (share > 0.9 && share < 1) ? 1 : 0)}%`;
}

const TIME_UNITS = [
  { name: "days", seconds: 86400, from: 2 * 86400 },
  { name: "h", seconds: 3600, from: 2 * 3600 },
  { name: "min", seconds: 60, from: 600 },
  { name: "s", seconds: 1, from: 0.9995 },
  { name: "ms", seconds: 1e-3, from: 0.9995e-3 },
  { name: "µs", seconds: 1e-6, from: 0.9995e-6 },
  { name: "ns", seconds: 1e-9, from: 0 },
];

export const timeUnit = (seconds: number) => TIME_UNITS.find((unit) => seconds >= unit.from) ?? TIME_UNITS[3];

export function formatDuration(seconds: Statistic, digits = 3): string {
  if (seconds === null) return MISSING;
  const unit = timeUnit(seconds || 1);
  return `${formatSignificant(seconds / unit.seconds, digits)}\u00a0${unit.name}`;
}
