export type Point = readonly [x: number, y: number];

/** A closed curve: the last point joins the first. */
export type Ring = Point[];

/** Values on a square lattice, row after row. */
export interface Grid {
  size: number;
  values: Float64Array;
}

/**
 * The boundaries of the region where the grid reaches the level, by marching squares, in lattice coordinates.
 * Beyond the lattice the grid counts as below any level, so every ring closes.
 */
export function contour({ size, values }: Grid, level: number): Ring[] {
  const valueAt = ([x, y]: Point) => (x < 0 || y < 0 || x >= size || y >= size ? -Infinity : values[y * size + x]);
  const edgeKey = (a: Point, b: Point) => (a[1] + b[1] + 2) * (2 * size + 4) + a[0] + b[0] + 2;
  const crossing = (inside: Point, outside: Point): Point => {
    const share = (valueAt(inside) - level) / (valueAt(inside) - valueAt(outside));
    return [inside[0] + share * (outside[0] - inside[0]), inside[1] + share * (outside[1] - inside[1])];
  };

  // Going round a cell, each edge that leaves the region is joined to the next edge that enters it.
  const segments = new Map<number, { start: Point; next: number }>();
  for (let y = -1; y < size; y++) {
    for (let x = -1; x < size; x++) {
      const corner = (turn: number): Point => [x + (((turn + 1) >> 1) & 1), y + ((turn >> 1) & 1)];
      const isInside = (turn: number) => valueAt(corner(turn)) >= level;
      for (let leaving = 0; leaving < 4; leaving++) {
        if (!isInside(leaving) || isInside(leaving + 1)) continue;
        let entering = leaving + 1;
        while (!isInside(entering + 1)) entering++;
        segments.set(edgeKey(corner(leaving), corner(leaving + 1)), {
          start: crossing(corner(leaving), corner(leaving + 1)),
          next: edgeKey(corner(entering), corner(entering + 1)),
        });
      }
    }
  }

  const rings: Ring[] = [];
  for (let key of segments.keys()) {
    const ring: Ring = [];
    for (let segment = segments.get(key); segment; segment = segments.get(key)) {
      ring.push(segment.start);
      segments.delete(key);
      key = segment.next;
    }
    rings.push(ring);
  }
  return rings;
}
