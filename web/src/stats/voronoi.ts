import type { Point } from "./contour";
import { indices } from "./sample";

const CORNERS = 12;

/** The part of the polygon that is no nearer to `other` than to the origin. */
function nearerPart(polygon: Point[], [x, y]: Point): Point[] {
  const limit = (x * x + y * y) / 2;
  const excess = (corner: Point) => corner[0] * x + corner[1] * y - limit;
  if (polygon.every((corner) => excess(corner) <= 0)) return polygon;
  const kept: Point[] = [];
  polygon.forEach((from, at) => {
    const to = polygon[(at + 1) % polygon.length];
    const [before, after] = [excess(from), excess(to)];
    if (before <= 0) kept.push(from);
    const share = before / (before - after);
    if (before <= 0 !== after <= 0)
      kept.push([from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1])]);
  });
  return kept;
}

/** For each site, the places within about `reach` to which it is the nearest. */
export function voronoiCells(sites: readonly Point[], reach: number): Point[][] {
  const side = reach / 2;
  const keyOf = (column: number, row: number) => column * 2 ** 20 + row;
  const buckets = new Map<number, Point[]>();
  for (const site of sites) {
    const key = keyOf(Math.floor(site[0] / side), Math.floor(site[1] / side));
    if (!buckets.get(key)?.push(site)) buckets.set(key, [site]);
  }
  const disc = indices(CORNERS).map((corner): Point => {
    const angle = (2 * Math.PI * corner) / CORNERS;
    return [reach * Math.cos(angle), reach * Math.sin(angle)];
  });
  return sites.map(([x, y]) => {
    const [column, row] = [Math.floor(x / side), Math.floor(y / side)];
    let cell = disc;
    // A site in a ring of buckets is at least (ring - 1) sides away, and cuts only corners beyond half of that.
    for (let ring = 0; ring < 2 || cell.some(([u, v]) => 4 * (u * u + v * v) > ((ring - 1) * side) ** 2); ring++) {
      for (let right = -ring; right <= ring; right++) {
        for (let down = -ring; down <= ring; down += Math.abs(right) === ring ? 1 : 2 * ring) {
          for (const other of buckets.get(keyOf(column + right, row + down)) ?? []) {
            cell = nearerPart(cell, [other[0] - x, other[1] - y]);
          }
        }
      }
    }
    return cell.map(([u, v]): Point => [x + u, y + v]);
  });
}
