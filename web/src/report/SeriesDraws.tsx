import type { Series } from "../data";
import { POSTERIOR_COLOUR, seriesColour } from "../plot/colours";
import { counted, formatPercent, formatSignificant } from "../plot/format";
import { Legend, type LegendEntry } from "../plot/Legend";
import { type Axis, dotsPath, linePath, Plot } from "../plot/Plot";
import { extent, padded } from "../stats/sample";
import { Panel, Section } from "./layout";

const PRIOR_COLOUR = seriesColour(1);
/** A shorter record is drawn as dots. */
const SHORTEST_LINE = 30;

function Curves({ series, of, y }: { series: Series; of: "prior" | "posterior"; y: Axis }) {
  const { start, step, record } = series;
  const end = start + step * (series.prior[0].length - 1);
  return (
    <Plot
      description={`${series.title}: draws from the ${of}`}
      x={{ domain: [start, end], title: of === "posterior" ? series.x_label : undefined }}
      y={y}
      height={200}
    >
      {(area) => (
        <g style={{ color: of === "prior" ? PRIOR_COLOUR : POSTERIOR_COLOUR }}>
          {series[of].map((values, index) => (
            <path
              key={index}
              class="curve"
              d={linePath(
                area,
                values.map((value, at) => [start + at * step, value]),
              )}
            />
          ))}
          {record.length < SHORTEST_LINE ? (
            <path class="datum dots" d={dotsPath(area, record)} />
          ) : (
            <path class="datum" d={linePath(area, record)} />
          )}
        </g>
      )}
    </Plot>
  );
}

export function SeriesDraws({ series }: { series: Series }) {
  const { record, error, spread } = series;
  const values = [...series.prior, ...series.posterior, record.map((pair) => pair[1])].flat();
  const y = { domain: padded(extent(values), 0.05), title: series.y_label };
  const entries: LegendEntry[] = [
    { label: "Prior", mark: "whisker", shape: "line", colour: PRIOR_COLOUR },
    { label: "Posterior", mark: "whisker", shape: "line", colour: POSTERIOR_COLOUR },
  ];
  if (record.length > 0) {
    const dotted = record.length < SHORTEST_LINE;
    entries.push({ label: "Observed", mark: dotted ? "datum dots" : "datum", shape: dotted ? "dot" : "line" });
  }
  return (
    <Section title={series.title}>
      {(["prior", "posterior"] as const).map((of) => (
        <Panel key={of} title={`${counted(series[of].length, "draw")} from the ${of}`}>
          <Curves {...{ series, of, y }} />
        </Panel>
      ))}
      <Legend entries={entries} />
      <p class="caption">
        The curves come from a surrogate of {counted(series.solves, "solve")} on level {series.level}. Its leave-one-out
        error is {formatSignificant(error, 2)} as a root mean square
        {spread > 0 && `, or ${formatPercent(error / spread)} of the solves' standard deviation`}.
      </p>
    </Section>
  );
}
