import { useMemo, useState } from "preact/hooks";

import { counted, formatCount, formatSignificant } from "../../plot/format";
import { integerTicks } from "../../plot/ticks";
import type { Point } from "../../stats/contour";
import { formatBounded } from "../exploration";
import { Outcome, StudyPage } from "../frame";
import { Section, Table } from "../layout";
import { Servers } from "../Servers";
import type { OptimizationData, OptimizationSummary } from "./data";
import { inputScale, valueScale } from "./scales";
import { SolveLegend, SolvePlot } from "./SolvePlot";

const OPTIMIZERS = { design: "Sobol design", bayesian: "Bayesian optimisation", evolution: "Differential evolution" };
const GOALS = { minimum: "Minimum of", maximum: "Maximum of", posterior_mode: "Posterior mode, with a" };
const ENDINGS = {
  budget: "it had spent its budget",
  target: "it had reached the target",
  stall: "the best value had settled",
  limit: "it had spent the default budget",
};
const SHOWN_AT_FIRST = 6;
const MOST_SHOWN = 60;

function headline({ best, converged, goal, objective }: OptimizationSummary): string {
  const [value, interval] = formatBounded({
    value: best.value,
    interval: best.value_interval ?? [best.value, best.value],
  });
  const found = `${GOALS[goal]} ${objective}${goal === "posterior_mode" ? " of" : ":"} ${value}${interval && ` (${interval})`}`;
  return converged ? found : `Not converged: the best ${objective} so far is ${value}`;
}

function BestPoint({ summary: { best, region } }: { summary: OptimizationSummary }) {
  const rows = Object.entries(best.parameters);
  const end = (value: number) => formatSignificant(value, 4).replace(/\.0*$|(\.\d*?[1-9])0+$/, "$1");
  return (
    <Section title="Best point">
      <Table label="The best point" long={rows.length > 16}>
        <thead>
          <tr>
            <th class="text">Parameter</th>
            <th>Best</th>
            <th>Searched from</th>
            <th>to</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(([name, value]) => (
            <tr key={name}>
              <th class="text" scope="row">
                {name}
              </th>
              <td>{formatSignificant(value, 6)}</td>
              <td>{end(region[name][0])}</td>
              <td>{end(region[name][1])}</td>
            </tr>
          ))}
        </tbody>
      </Table>
    </Section>
  );
}

function Solves({ data }: { data: OptimizationData }) {
  const { summary, solves, records } = data;
  const [expanded, setExpanded] = useState(false);
  const y = useMemo(() => valueScale(data), [data]);
  const height = (at: number) =>
    solves.value[at] === null
      ? y.axis.domain[y.isGap || summary.goal === "minimum" ? 1 : 0]
      : y.place(solves.value[at]);
  const best = y.place(summary.best.value);
  const steps = records.flatMap(([number, value], at): Point[] => [
    [number, y.place(value)],
    [records[at + 1]?.[0] ?? summary.evaluations, y.place(value)],
  ]);
  const shown = solves.inputs.slice(0, expanded ? MOST_SHOWN : SHOWN_AT_FIRST);
  return (
    <>
      <Section title="Progress" lead={y.isGap ? "How far each solve was from the best value." : "Each solve's value."}>
        <SolvePlot
          description="The value of each solve, in the order that they ended"
          solves={solves}
          x={{ domain: [0, summary.evaluations * 1.01], ticks: integerTicks, title: "Solve" }}
          y={y.axis}
          height={280}
          pointOf={(at) => [solves.number[at], height(at)]}
          best={
            summary.noisy
              ? [
                  [0, best],
                  [summary.evaluations, best],
                ]
              : steps
          }
        />
        <SolveLegend solves={solves} best={summary.noisy ? "Mean at the best point" : "Best so far"} line />
        <p class="caption">
          Failed solves, and values beyond the axis, lie at its ends.
          {solves.thinning > 1 && ` The dots are one solve in ${formatCount(solves.thinning)}.`}
        </p>
      </Section>
      <Section
        title="Each parameter"
        lead="The same solves against each parameter. Good values in a narrow range mean that it matters; several such ranges are several basins."
      >
        <div class="panels levels">
          {shown.map(({ name, values }, index) => {
            const x = inputScale(data, index);
            return (
              <SolvePlot
                key={name}
                description={`The value of each solve against ${name}`}
                solves={solves}
                x={x.axis}
                y={y.axis}
                height={200}
                pointOf={(at) => [x.place(values[at]), height(at)]}
                best={[[x.place(summary.best.parameters[name]), best]]}
              />
            );
          })}
        </div>
        <SolveLegend solves={solves} best="Best point" />
        {!expanded && solves.inputs.length > shown.length && (
          <button type="button" class="more" onClick={() => setExpanded(true)}>
            Show {counted(Math.min(solves.inputs.length, MOST_SHOWN), "parameter")}
          </button>
        )}
      </Section>
    </>
  );
}

export function Optimization({ data }: { data: OptimizationData }) {
  const { summary } = data;
  const facts = [
    OPTIMIZERS[summary.optimizer],
    counted(summary.evaluations, "solve"),
    summary.levels[summary.level].description,
  ];
  return (
    <StudyPage data={data} subject="optimisation" facts={facts} files=" and solves.csv">
      <Outcome summary={summary} title={headline(summary)}>
        The search ended after {counted(summary.evaluations, "solve")}, when {ENDINGS[summary.stopped_by]}. No search
        can prove that there is no better point.
      </Outcome>
      <BestPoint summary={summary} />
      <Solves data={data} />
      <Servers timeline={data.timeline} summary={summary} />
    </StudyPage>
  );
}
