import type { Statistic } from "../../data";
import { dimensionOf } from "../../plot/dimension";
import { type Area, Clipped, dotsPath, linePath, Plot } from "../../plot/Plot";
import type { Point } from "../../stats/contour";

interface HistoryPlotProps {
  title: string;
  along: string;
  xs: readonly number[];
  ys: readonly Statistic[];
  colour: string;
  /** Values that the vertical axis includes. */
  spanning?: readonly number[];
  /** Drawn as a dotted line. */
  goal?: number;
}

/** How one figure has gone so far. */
export function HistoryPlot({ title, along, xs, ys, colour, spanning = [0, 1], goal }: HistoryPlotProps) {
  const points = xs.flatMap((x, at): Point[] => (ys[at] === null || !Number.isFinite(ys[at]) ? [] : [[x, ys[at]]]));
  const x = dimensionOf({ name: along, title: along, values: xs, margin: 0.02 });
  const y = dimensionOf({ name: title, title: "", values: [...ys, ...spanning, goal ?? null] });
  const marks = (area: Area) => (
    <Clipped area={area}>
      {goal !== undefined && <path class="reference" d={`M0 ${area.y(goal)}H${area.width}`} />}
      <g style={{ color: colour }}>
        <path class="whisker" d={linePath(area, points)} />
        <path class="point" d={dotsPath(area, points.slice(-1))} />
      </g>
    </Clipped>
  );
  return (
    <Plot description={title} {...{ x, y }} height={120} margin={{ left: 44 }}>
      {marks}
    </Plot>
  );
}
