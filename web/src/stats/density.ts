// Highest-density regions of a sample in the plane, from a binned Gaussian kernel estimate.
import { contour, type Grid, type Point, type Ring } from "./contour";
import {
  ascending,
  bulkRange,
  clamp,
  covariance,
  extent,
  hasWidth,
  indices,
  mean,
  quantile,
  robustSpread,
} from "./sample";

const GRID_SIZE = 128;
const KERNEL_REACH = 3.5;
/** With fewer distinct points, a contour would show the kernel and not the sample. */
const FEWEST_DISTINCT_POINTS = 20;

interface GridAxis {
  toGrid: (value: number) => number;
  fromGrid: (position: number) => number;
  /** In cells. */
  bandwidth: number;
}

function gridAxis(values: readonly number[], distinct: number): GridAxis {
  // Scott's rule. A chain repeats its state at each rejection, and repeats say nothing about fine detail.
  const bandwidth = 1.15 * robustSpread(values) * distinct ** (-1 / 6);
  const [low, high] = bulkRange(values);
  const margin = Math.max(KERNEL_REACH * bandwidth, (high - low) / 25);
  const cell = (high - low + 2 * margin) / (GRID_SIZE - 1);
  return {
    toGrid: (value) => (value - low + margin) / cell,
    fromGrid: (position) => low - margin + position * cell,
    bandwidth: Math.max(bandwidth / cell, 1),
  };
}

/** Visits the four nodes around a point with their bilinear weights, or none if the point is off the grid. */
function forNodesAround([x, y]: Point, visit: (node: number, weight: number) => void) {
  const [column, row] = [Math.floor(x), Math.floor(y)];
  if (column < 0 || row < 0 || column >= GRID_SIZE - 1 || row >= GRID_SIZE - 1) return;
  const [right, up, node] = [x - column, y - row, row * GRID_SIZE + column];
  visit(node, (1 - right) * (1 - up));
  visit(node + 1, right * (1 - up));
  visit(node + GRID_SIZE, (1 - right) * up);
  visit(node + GRID_SIZE + 1, right * up);
}

/** Blurs each row and transposes, so that two calls blur both ways. */
function blurredAndTransposed(values: Float64Array, bandwidth: number): Float64Array {
  const reach = Math.ceil(KERNEL_REACH * bandwidth);
  const kernel = indices(reach + 1).map((offset) => Math.exp(-0.5 * (offset / bandwidth) ** 2));
  const result = new Float64Array(values.length);
  for (let row = 0; row < GRID_SIZE; row++) {
    for (let column = 0; column < GRID_SIZE; column++) {
      let total = 0;
      for (let other = Math.max(column - reach, 0); other <= Math.min(column + reach, GRID_SIZE - 1); other++) {
        total += kernel[Math.abs(other - column)] * values[row * GRID_SIZE + other];
      }
      result[column * GRID_SIZE + row] = total;
    }
  }
  return result;
}

function kernelEstimate(points: readonly Point[], across: GridAxis, up: GridAxis): Grid {
  const counts = new Float64Array(GRID_SIZE * GRID_SIZE);
  for (const point of points) forNodesAround(point, (node, weight) => (counts[node] += weight));
  return {
    size: GRID_SIZE,
    values: blurredAndTransposed(blurredAndTransposed(counts, across.bandwidth), up.bandwidth),
  };
}

function interpolated(grid: Grid, point: Point): number {
  let value = 0;
  forNodesAround(point, (node, weight) => (value += weight * grid.values[node]));
  return value;
}

/**
 * For each share, the boundary of the densest region that holds that share of the points.
 * There are no regions if the points are too few or lie on a line.
 */
export function densestRegions(xs: readonly number[], ys: readonly number[], shares: readonly number[]): Ring[][] {
  const distinct = Math.min(new Set(xs).size, new Set(ys).size);
  if (distinct < FEWEST_DISTINCT_POINTS || !hasWidth(bulkRange(xs))) return [];

  // Shearing away the correlation lets a kernel along the grid's axes follow a narrow ridge.
  const [centre, slope] = [mean(xs), covariance(xs, ys) / covariance(xs, xs)];
  const residuals = ys.map((y, index) => y - slope * (xs[index] - centre));
  if (!hasWidth(bulkRange(residuals)) || !(robustSpread(residuals) > 1e-9 * robustSpread(ys))) return [];

  const [across, up] = [gridAxis(xs, distinct), gridAxis(residuals, distinct)];
  const points = xs.map((x, index): Point => [across.toGrid(x), up.toGrid(residuals[index])]);
  const grid = kernelEstimate(points, across, up);
  // The kernel spills over a prior's bounds, so regions are cut off where the sample ends.
  const [xRange, yRange] = [extent(xs), extent(ys)];
  const fromGrid = ([column, row]: Point): Point => {
    const x = across.fromGrid(column);
    return [clamp(x, ...xRange), clamp(up.fromGrid(row) + slope * (x - centre), ...yRange)];
  };

  // Levels come from the density at the points, not from its integral, which smoothing spreads too wide.
  const atPoints = ascending(points.map((point) => interpolated(grid, point)));
  return shares.map((share) => {
    const level = Math.max(quantile(atPoints, 1 - share), Number.MIN_VALUE);
    return contour(grid, level).map((ring) => ring.map(fromGrid));
  });
}
