import { countInBins } from "../stats/histogram";
import { clamp, extent, type Interval } from "../stats/sample";
import { formatDuration } from "./format";
import { stepsPath } from "./HistogramPlot";
import { Plot } from "./Plot";
import { CHARACTER_WIDTH, durationDecadeTicks, integerTicks } from "./ticks";

interface GapPlotProps {
  /** In seconds; all positive. */
  gaps: readonly number[];
  /** Labelled lines, each on its own row. */
  marks: readonly { name: string; seconds: number }[];
}

const MARK_ROW = 17;

/** A histogram of durations on a logarithmic axis. */
export function GapPlot({ gaps, marks }: GapPlotProps) {
  const logs = gaps.map(Math.log10);
  const [shortest, longest] = extent([...logs, ...marks.map(({ seconds }) => Math.log10(seconds))]);
  const domain: Interval = [Math.floor(shortest - 0.01), Math.ceil(longest + 0.01)];
  const decades = domain[1] - domain[0];
  const bins = countInBins(logs, domain, decades * clamp(Math.round((2 * Math.sqrt(gaps.length)) / decades), 4, 12));
  return (
    <Plot
      description="Histogram of the idle gaps"
      x={{ domain, title: "Idle gap (logarithmic)", ticks: durationDecadeTicks }}
      y={{ domain: [0, 1.05 * Math.max(...bins.counts)], title: "Gaps", ticks: integerTicks }}
      height={170}
      margin={{ top: MARK_ROW * marks.length + 4, right: 20 }}
    >
      {(area) => (
        <>
          <path class="bars neutral" d={stepsPath(area, bins, 1)} />
          {marks.map(({ name, seconds }, row) => (
            <path key={name} class="mean" d={`M${area.x(Math.log10(seconds))} ${-MARK_ROW * row - 4}V${area.height}`} />
          ))}
          {marks.map(({ name, seconds }, row) => {
            const label = `${name} ${formatDuration(seconds, 2)}`;
            const half = (CHARACTER_WIDTH * label.length) / 2;
            const x = clamp(area.x(Math.log10(seconds)), half - 30, area.width + 20 - half);
            return (
              <text key={name} class="callout" x={x} y={-MARK_ROW * row - 8} text-anchor="middle">
                {label}
              </text>
            );
          })}
        </>
      )}
    </Plot>
  );
}
