import { type Area, Clipped, Plot } from "../plot/Plot";
import type { Interval } from "../stats/sample";
import type { Bounded } from "./exploration";

export interface BarRow {
  name: string;
  bars: readonly (Bounded & { colour: string })[];
}

const LONGEST_NAME = 18;

function Bar({ area, bar, at, half }: { area: Area; bar: BarRow["bars"][number]; at: number; half: number }) {
  if (bar.value === null) return null;
  const [low, high] = [area.x(bar.interval[0] ?? bar.value), area.x(bar.interval[1] ?? bar.value)];
  return (
    <g style={{ color: bar.colour }}>
      <path class="solid" d={`M${area.x(0)} ${at - half}H${area.x(bar.value)}v${2 * half}H${area.x(0)}Z`} />
      <path class="error-bar" d={`M${low} ${at - 3}v6m0 -3H${high}m0 -3v6`} />
    </g>
  );
}

/** Horizontal bars from zero, each with its interval. */
export function IntervalBars({ rows, domain, title }: { rows: readonly BarRow[]; domain: Interval; title: string }) {
  const ticks = rows.map(({ name }, value) => ({
    value,
    label: [...name].length > LONGEST_NAME ? `${[...name].slice(0, LONGEST_NAME - 1).join("")}…` : name,
  }));
  const half = 5.5;
  return (
    <Plot
      description={`${title} for each parameter`}
      x={{ domain, title }}
      y={{ domain: [-0.5, rows.length - 0.5], downwards: true, ticks: () => ticks }}
      height={rows.length * (12 + 2 * half * rows[0].bars.length)}
    >
      {(area) => (
        <Clipped area={area}>
          {rows.flatMap(({ bars }, row) =>
            bars.map((bar, index) => (
              <Bar
                key={`${row} ${index}`}
                area={area}
                bar={bar}
                at={area.y(row) + half * (2 * index + 1 - bars.length)}
                half={half - 0.5}
              />
            )),
          )}
        </Clipped>
      )}
    </Plot>
  );
}
