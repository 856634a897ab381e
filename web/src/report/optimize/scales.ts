import { formatToPlace } from "../../plot/format";
import type { Axis } from "../../plot/Plot";
import { integerTicks, type TickRule } from "../../plot/ticks";
import { ascending, clamp, extent, type Interval, padded, quantile } from "../../stats/sample";
import type { OptimizationData } from "./data";

/** An axis, and where a number lies on it. */
export interface Scale {
  axis: Axis;
  place: (value: number) => number;
}

const decadeTicks: TickRule = (domain, limit) =>
  integerTicks(domain, limit).map(({ value }) => ({ value, label: formatToPlace(10 ** value, value) }));

/** What lies beyond the range is drawn at its edge. */
function scaleOver(range: Interval, logarithmic: boolean, title?: string): Scale {
  const map = logarithmic ? Math.log10 : (value: number) => value;
  return {
    axis: { domain: padded([map(range[0]), map(range[1])], 0.04), ticks: logarithmic ? decadeTicks : undefined, title },
    place: (value) => map(clamp(value, ...range)),
  };
}

export function inputScale({ summary, solves }: OptimizationData, index: number): Scale {
  const { name, logarithmic, values } = solves.inputs[index];
  const [low, high] = summary.region[name];
  const range: Interval = [low > 0 || !logarithmic ? low : Math.max(extent(values)[0], high / 1e7), high];
  return scaleOver(range, logarithmic && range[1] > 100 * range[0], name);
}

/** A search without noise closes in by decades, which only a logarithm of the gap to the best value shows. */
export function valueScale({ summary, solves }: OptimizationData): Scale & { isGap: boolean } {
  const { best, goal, noisy, objective } = summary;
  const values = solves.value.filter((value) => value !== null);
  const gap = (value: number) => Math.abs(value - best.value);
  const gaps = ascending(values.map(gap).filter((each) => each > 0 && each < Infinity));
  if (!noisy && gaps.length > 0) {
    const widest = gaps[gaps.length - 1];
    const least = clamp(gaps[0], quantile(gaps, 0.9) / 1e9, widest / 100);
    const { axis, place } = scaleOver([least, widest], true, goal === "minimum" ? "Above the best" : "Below the best");
    return { axis, place: (value) => place(gap(value)), isGap: true };
  }
  // The worst values would leave no room for the noise among the good ones.
  const sorted = ascending([...values, best.value]);
  const [from, to] = goal === "minimum" ? [0, 0.9] : [0.1, 1];
  return { ...scaleOver([quantile(sorted, from), quantile(sorted, to)], false, objective), isGap: false };
}
