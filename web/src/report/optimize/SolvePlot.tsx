import { seriesColour } from "../../plot/colours";
import { Legend, type LegendEntry } from "../../plot/Legend";
import { type Area, type Axis, dotsPath, linePath, Plot } from "../../plot/Plot";
import type { Point } from "../../stats/contour";
import { indices } from "../../stats/sample";
import type { Solves } from "./data";

const KINDS = [
  { roles: ["design"], label: "To cover the region", colour: seriesColour(6) },
  { roles: ["bayesian", "evolution", "check"], label: "Chosen by the search", colour: seriesColour(0) },
  { roles: ["confirm"], label: "To confirm the best point", colour: seriesColour(2) },
  { roles: ["failed"], label: "Failed", colour: "var(--bad)" },
];
const BEST_COLOUR = seriesColour(1);

const solvesOf = (solves: Solves, roles: readonly string[]) =>
  indices(solves.role.length).filter((at) => roles.includes(solves.value[at] === null ? "failed" : solves.role[at]));

interface SolvePlotProps {
  description: string;
  solves: Solves;
  x: Axis;
  y: Axis;
  height: number;
  /** Where a solve lies. */
  pointOf: (at: number) => Point;
  /** The best point, or a line of the best so far. */
  best: readonly Point[];
}

/** A dot for each solve, coloured by what it was for. */
export function SolvePlot({ solves, pointOf, best, ...frame }: SolvePlotProps) {
  const dot = { strokeWidth: solves.role.length > 600 ? 3 : 5, strokeOpacity: 0.6 };
  const marks = (area: Area) => (
    <>
      {KINDS.map(({ roles, label, colour }) => (
        <path
          key={label}
          class="point"
          style={{ color: colour, ...dot }}
          d={dotsPath(area, solvesOf(solves, roles).map(pointOf))}
        />
      ))}
      <path
        class={best.length > 1 ? "contour inner" : "median"}
        style={{ color: BEST_COLOUR }}
        d={(best.length > 1 ? linePath : dotsPath)(area, best)}
      />
    </>
  );
  return <Plot {...frame}>{marks}</Plot>;
}

export function SolveLegend({ solves, best, line }: { solves: Solves; best: string; line?: boolean }) {
  const entries = KINDS.filter(({ roles }) => solvesOf(solves, roles).length > 0).map(
    ({ label, colour }): LegendEntry => ({ label, colour, mark: "point", shape: "dot" }),
  );
  entries.push({
    label: best,
    colour: BEST_COLOUR,
    mark: line ? "contour inner" : "median",
    shape: line ? "line" : "dot",
  });
  return <Legend entries={entries} />;
}
