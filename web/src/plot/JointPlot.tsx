import type { Point, Ring } from "../stats/contour";
import { densestRegions } from "../stats/density";
import { type Histogram, histogram } from "../stats/histogram";
import { clamp, mean, thinned } from "../stats/sample";
import { fullHeightPerCount, stepsPath } from "./HistogramPlot";
import { type Area, type Axis, Clipped, dotsPath, linePath, Plot } from "./Plot";

/** Each region adds a coat of translucent colour; those of 50% and 90% are also outlined. */
const SHARES = [0.1, 0.3, 0.5, 0.7, 0.9];
const [INNER, OUTER] = [SHARES.indexOf(0.5), SHARES.indexOf(0.9)];
const MOST_DOTS = 2000;
const MOST_BOLD_DOTS = 1200;

/** All that is drawn of a sample in the plane. It does not depend on the plot's size. */
export interface JointSample {
  dots: readonly Point[];
  /** Empty if the sample is too small or too flat for contours. */
  regions: Ring[][];
  mean: Point;
  marginals: [Histogram, Histogram];
}

export function jointSample(xs: readonly number[], ys: readonly number[], mostDots = MOST_DOTS): JointSample {
  const points = xs.map((x, index): Point => [x, ys[index]]);
  return {
    dots: thinned(points, mostDots),
    regions: densestRegions(xs, ys, SHARES),
    mean: [mean(xs), mean(ys)],
    marginals: [histogram(xs), histogram(ys)],
  };
}

const regionPath = (area: Area, rings: readonly Ring[] = []) =>
  rings.map((ring) => `${linePath(area, ring)}Z`).join("");

const MARGINAL_DEPTH = 52;
const MARGINAL_GAP = 8;

function Marginals({ area, sample }: { area: Area; sample: JointSample }) {
  const depth = (share: number) => -MARGINAL_GAP - share * MARGINAL_DEPTH;
  const outline = (along: Area["x"], bins: Histogram) =>
    stepsPath({ ...area, x: along, y: depth }, bins, fullHeightPerCount(bins));
  return (
    <>
      <path class="bars" d={outline(area.x, sample.marginals[0])} />
      <path class="bars" d={outline(area.y, sample.marginals[1])} transform={`translate(${area.width} 0) rotate(90)`} />
    </>
  );
}

interface JointPlotProps {
  sample: JointSample;
  x: Axis;
  y: Axis;
  colour: string;
  /** The main figure: larger, and with the marginal histograms. */
  large?: boolean;
  /** A second sample, whose 90% contour is drawn for comparison. */
  reference?: JointSample;
}

export function JointMarks({
  area,
  sample,
  large,
  reference,
}: { area: Area } & Pick<JointPlotProps, "sample" | "large" | "reference">) {
  return (
    <Clipped area={area}>
      {sample.regions.map((rings, index) => (
        <path key={index} class="region" d={regionPath(area, rings)} />
      ))}
      <path
        class={
          sample.regions.length === 0 ? "point" : large && sample.dots.length <= MOST_BOLD_DOTS ? "draws" : "draws fine"
        }
        d={dotsPath(area, sample.dots)}
      />
      <path class="contour outer" d={regionPath(area, sample.regions[OUTER])} />
      <path class="contour inner" d={regionPath(area, sample.regions[INNER])} />
      {reference && <path class="reference" d={regionPath(area, reference.regions[OUTER])} />}
      <path class="mean" d={`M${area.x(sample.mean[0])} 0V${area.height}M0 ${area.y(sample.mean[1])}H${area.width}`} />
    </Clipped>
  );
}

export function JointPlot({ sample, x, y, colour, large, reference }: JointPlotProps) {
  const room = MARGINAL_DEPTH + MARGINAL_GAP;
  return (
    <Plot
      description={`Joint density of ${x.title} and ${y.title}`}
      x={x}
      y={y}
      height={(width) => (large ? clamp(0.8 * width, 260, 500) : clamp(0.9 * width, 190, 300))}
      margin={large ? { top: room, right: room } : undefined}
    >
      {(area) => (
        <g style={{ color: colour }}>
          <JointMarks {...{ area, sample, large, reference }} />
          {large && <Marginals area={area} sample={sample} />}
        </g>
      )}
    </Plot>
  );
}
