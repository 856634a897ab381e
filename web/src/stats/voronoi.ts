import type { Point } from "./contour";
import { extent, indices } from "./sample";

const CORNERS = 8;
/** Of buckets around a site, to hold all others that can cut its cell. */
const RINGS = 5;

/** A convex polygon around the origin, cut down in place: ten thousand of them must not make garbage. */
class Cell {
  private corners: number[] = [];
  private spare: number[] = [];
  private length = 0;
  /** The square of the distance within which another site may cut it. */
  exposure = 0;

  reset(corners: readonly number[], radius: number) {
    for (let at = 0; at < corners.length; at++) this.corners[at] = corners[at];
    this.length = corners.length;
    this.exposure = 4 * radius * radius;
  }

  /** Keeps the part that is no nearer to (x, y) than to the origin. */
  yieldTo(x: number, y: number) {
    const limit = (x * x + y * y) / 2;
    if (limit === 0 || 2 * limit >= this.exposure) return;
    const { corners, spare, length } = this;
    let kept = 0;
    for (let from = length - 2, to = 0; to < length; from = to, to += 2) {
      const before = corners[from] * x + corners[from + 1] * y - limit;
      const after = corners[to] * x + corners[to + 1] * y - limit;
      if (before <= 0 !== after <= 0) {
        const share = before / (before - after);
        spare[kept++] = corners[from] + share * (corners[to] - corners[from]);
        spare[kept++] = corners[from + 1] + share * (corners[to + 1] - corners[from + 1]);
      }
      if (after <= 0) {
        spare[kept++] = corners[to];
        spare[kept++] = corners[to + 1];
      }
    }
    this.corners = spare;
    this.spare = corners;
    this.length = kept;
    let farthest = 0;
    for (let at = 0; at < kept; at += 2)
      farthest = Math.max(farthest, spare[at] * spare[at] + spare[at + 1] * spare[at + 1]);
    this.exposure = 4 * farthest;
  }

  around(site: Point): Point[] {
    const points: Point[] = [];
    for (let at = 0; at < this.length; at += 2)
      points.push([site[0] + this.corners[at], site[1] + this.corners[at + 1]]);
    return points;
  }
}

/** Square buckets of sites, each a linked list, with empty ones all round. */
function bucketsOf(sites: readonly Point[], side: number) {
  const xs = Float64Array.from(sites, (site) => site[0]);
  const ys = Float64Array.from(sites, (site) => site[1]);
  const [[left, right], [top, bottom]] = [extent([...xs]), extent([...ys])];
  const place = (offset: number) => Math.floor(offset / side) + RINGS;
  const columns = place(right - left) + RINGS + 1;
  const homes = new Int32Array(sites.length);
  const next = new Int32Array(sites.length);
  const first = new Int32Array(columns * (place(bottom - top) + RINGS + 1)).fill(-1);
  for (let site = 0; site < sites.length; site++) {
    homes[site] = place(ys[site] - top) * columns + place(xs[site] - left);
    next[site] = first[homes[site]];
    first[homes[site]] = site;
  }
  return { xs, ys, columns, homes, first, next };
}

/** For each site, the places within about `reach` to which it is the nearest. */
export function voronoiCells(sites: readonly Point[], reach: number): Point[][] {
  if (sites.length === 0) return [];
  const side = (2 * reach) / RINGS;
  const { xs, ys, columns, homes, first, next } = bucketsOf(sites, side);
  const angles = indices(CORNERS).map((corner) => (2 * Math.PI * corner) / CORNERS);
  const disc = angles.flatMap((angle) => [reach * Math.cos(angle), reach * Math.sin(angle)]);
  const cell = new Cell();
  return sites.map((site, own) => {
    cell.reset(disc, reach);
    for (let ring = 0; ring <= RINGS; ring++) {
      for (let right = -ring; right <= ring; right++) {
        for (let down = -ring; down <= ring; down += Math.abs(right) === ring ? 1 : 2 * ring) {
          for (let other = first[homes[own] + down * columns + right]; other >= 0; other = next[other]) {
            cell.yieldTo(xs[other] - xs[own], ys[other] - ys[own]);
          }
        }
      }
      if (ring * side * ring * side >= cell.exposure) break; // All further sites are at least so far away.
    }
    return cell.around(site);
  });
}
