import { useMemo } from "preact/hooks";

import { type Histogram, histogram } from "../stats/histogram";
import { type Interval, mean, sum } from "../stats/sample";
import { type Area, Clipped, linePath, Plot } from "./Plot";

/** The histogram's outline, with the counts multiplied by `perCount`. */
export function stepsPath(area: Area, { start, binWidth, counts }: Histogram, perCount: number): string {
  const corners = counts.flatMap((count, bin) => [
    [start + bin * binWidth, count * perCount] as const,
    [start + (bin + 1) * binWidth, count * perCount] as const,
  ]);
  return linePath(area, [[start, 0], ...corners, [start + counts.length * binWidth, 0]]);
}

/** For an area whose vertical scale runs from 0 to 1. */
export const fullHeightPerCount = (bins: Histogram) => 0.94 / Math.max(...bins.counts);

interface HistogramPlotProps {
  name: string;
  values: readonly number[];
  domain: Interval;
  colour: string;
  height: number;
  /** Shaded more strongly than the rest. */
  interval?: Interval;
  /** A second sample, outlined on the same scale of density. */
  reference?: readonly number[];
  titled?: boolean;
  margin?: { left: number };
}

export function HistogramPlot({
  name,
  values,
  domain,
  colour,
  height,
  interval,
  reference,
  titled,
  margin,
}: HistogramPlotProps) {
  const [own, other] = useMemo(() => [histogram(values), reference && histogram(reference)], [values, reference]);
  const densityPerCount = (bins: Histogram) => 1 / (sum(bins.counts) * (bins.binWidth || domain[1] - domain[0]));
  const peak = (bins?: Histogram) => (bins ? Math.max(...bins.counts) * densityPerCount(bins) : 0);
  const outline = (area: Area, bins: Histogram) =>
    stepsPath(area, bins, (0.94 * densityPerCount(bins)) / Math.max(peak(own), peak(other)));
  return (
    <Plot
      description={`Histogram of ${name}`}
      x={{ domain, title: titled ? name : undefined }}
      height={height}
      margin={margin}
    >
      {(area) => {
        const [left, right] = (interval ?? domain).map(area.x);
        const box = { x: left, width: right - left, height: area.height };
        return (
          <Clipped area={area}>
            <g style={{ color: colour }}>
              <path class="bars" d={outline(area, own)} />
              {interval && right > left && (
                <svg {...box} viewBox={`${left} 0 ${box.width} ${box.height}`}>
                  <path class="interval" d={outline(area, own)} />
                </svg>
              )}
            </g>
            {other && <path class="reference" d={outline(area, other)} />}
            {own.binWidth > 0 && <path class="mean" d={`M${area.x(mean(values))} 0V${area.height}`} />}
          </Clipped>
        );
      }}
    </Plot>
  );
}
