import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

import type { Statistic } from "../data";
import { seriesColour } from "../plot/colours";
import { counted, formatCount, formatPercent, formatSignificant } from "../plot/format";
import { Legend } from "../plot/Legend";
import { extent, sum } from "../stats/sample";
import { EstimateCell, OutputPicker, Reliability } from "./estimates";
import type { Bounded, Screening, SensitivityData, SobolIndices } from "./exploration";
import { StudyPage } from "./frame";
import { type BarRow, IntervalBars } from "./IntervalBars";
import { Panel, Section, Table } from "./layout";
import { Servers } from "./Servers";

const [MAIN, SECOND, NOISE] = [seriesColour(0), seriesColour(1), seriesColour(6)];
const MOST_PANELS = 8;
const MOST_BARS = 15;

const first = (output: SobolIndices, name: string) => ({
  value: output.first[name],
  interval: output.first_interval[name],
});
const total = (output: SobolIndices, name: string) => ({
  value: output.total[name],
  interval: output.total_interval[name],
});
const size = (output: Screening, name: string) => ({
  value: output.mu_star[name],
  interval: output.mu_star_interval[name],
});

const largestFirst = (names: readonly string[], values: Record<string, Statistic>) =>
  [...names].sort((a, b) => (values[b] ?? 0) - (values[a] ?? 0));

const noiseRows = (noise: Bounded | null): BarRow[] =>
  noise ? [{ name: "(noise)", bars: [{ ...noise, colour: NOISE }] }] : [];

function details(output: { failures: number }, parameters: number, ...others: (string | false)[]): string {
  return [
    ...others,
    parameters > MOST_BARS && `the ${MOST_BARS} largest of ${formatCount(parameters)}`,
    output.failures > 0 && counted(output.failures, "failed solve"),
  ]
    .filter(Boolean)
    .join(" · ");
}

function SobolPanel({ output, parameters }: { output: SobolIndices; parameters: readonly string[] }) {
  const rows = largestFirst(parameters, output.total)
    .slice(0, MOST_BARS)
    .map((name) => ({
      name,
      bars: [
        { ...first(output, name), colour: SECOND },
        { ...total(output, name), colour: MAIN },
      ],
    }));
  const detail = details(
    output,
    parameters.length,
    `sd ${formatSignificant(output.sd, 3)}`,
    output.surrogate_error !== null && `the surrogate's error is ${formatPercent(output.surrogate_error)} of it`,
  );
  return (
    <Panel title={output.name} detail={detail}>
      {output.sd ? (
        <IntervalBars rows={[...rows, ...noiseRows(output.noise)]} domain={[0, 1]} title="Share of the variance" />
      ) : (
        <p class="placeholder">This output has no variance to share out.</p>
      )}
    </Panel>
  );
}

function MorrisPanel({ output, parameters }: { output: Screening; parameters: readonly string[] }) {
  const names = largestFirst(parameters, output.mu_star).slice(0, MOST_BARS);
  const rows = names.map((name): BarRow => ({ name, bars: [{ ...size(output, name), colour: MAIN }] }));
  rows.push(...noiseRows(output.noise));
  const [, reach] = extent(rows.map(({ bars: [bar] }) => bar.interval[1] ?? bar.value ?? 0));
  return (
    <Panel title={output.name} detail={details(output, parameters.length)}>
      <IntervalBars rows={rows} domain={[0, 1.04 * reach || 1]} title="Mean size of the effect, μ*" />
    </Panel>
  );
}

interface PerOutputProps<Output> {
  outputs: readonly Output[];
  panel: (output: Output) => ComponentChildren;
  table: (output: Output) => ComponentChildren;
  legend?: ComponentChildren;
}

/** A panel for each of a few outputs, or else for the chosen one, and that one's table. */
function PerOutput<Output extends { name: string }>({ outputs, panel, table, legend }: PerOutputProps<Output>) {
  const [at, setAt] = useState(0);
  const picker = <OutputPicker outputs={outputs} at={at} onPick={setAt} />;
  const showsAll = outputs.length <= MOST_PANELS;
  return (
    <>
      {!showsAll && picker}
      <div class="panels wide estimates">{(showsAll ? outputs : [outputs[at]]).map(panel)}</div>
      {legend}
      <h3>{outputs[at].name} in numbers</h3>
      {showsAll && picker}
      {table(outputs[at])}
    </>
  );
}

function ParameterRows(props: { columns: string[]; names: string[]; cells: (name: string) => ComponentChildren }) {
  return (
    <Table label="Each parameter's influence" long={props.names.length > 12}>
      <thead>
        <tr>
          <th class="text">Parameter</th>
          {props.columns.map((column) => (
            <th key={column}>{column}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {props.names.map((name) => (
          <tr key={name}>
            <th class="text" scope="row">
              {name}
            </th>
            {props.cells(name)}
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

function Sobol({ outputs, parameters }: { outputs: readonly SobolIndices[]; parameters: readonly string[] }) {
  const table = (output: SobolIndices) => (
    <>
      <ParameterRows
        columns={["First-order", "Total"]}
        names={largestFirst(parameters, output.total)}
        cells={(name) => [first, total].map((index, key) => <EstimateCell key={key} {...index(output, name)} />)}
      />
      <p class="caption">
        The first-order indices add up to{" "}
        {formatSignificant(sum(parameters.map((name) => output.first[name] ?? NaN)), 2)}; the rest of the variance is
        due to interactions{output.noise && " and noise"}.
        {output.surrogate_error === null
          ? " An estimate near 0 or 1 may lie beyond it by chance."
          : " The intervals allow for the worst that the surrogate's error could do, so they are wide."}
      </p>
    </>
  );
  return (
    <Section
      title="Sobol indices"
      lead="The first-order index is the share of the variance that a parameter explains alone. The total index adds its interactions with others: a parameter with a total near 0 can be fixed."
    >
      <PerOutput
        outputs={outputs}
        panel={(output) => <SobolPanel key={output.name} output={output} parameters={parameters} />}
        table={table}
        legend={
          <Legend
            entries={[
              { label: "First-order", mark: "solid", shape: "box", colour: SECOND },
              { label: "Total", mark: "solid", shape: "box", colour: MAIN },
              { label: "95% interval", mark: "error-bar", shape: "line" },
            ]}
          />
        }
      />
    </Section>
  );
}

function Morris({ outputs, parameters }: { outputs: readonly Screening[]; parameters: readonly string[] }) {
  const table = (output: Screening) => (
    <>
      <ParameterRows
        columns={["μ*", "μ", "σ"]}
        names={largestFirst(parameters, output.mu_star)}
        cells={(name) => (
          <>
            <EstimateCell {...size(output, name)} />
            <td>{formatSignificant(output.mu[name], 2)}</td>
            <td>{formatSignificant(output.sigma[name], 2)}</td>
          </>
        )}
      />
      <p class="caption">
        μ and σ are the mean and sd of the effects. A σ near μ* or above it means a curved response or interactions.
      </p>
    </>
  );
  return (
    <Section
      title="Morris screening"
      lead="An effect is the output's change when one parameter moves, per whole range of its quantiles. A parameter whose effects are all small can be fixed."
    >
      <PerOutput
        outputs={outputs}
        panel={(output) => <MorrisPanel key={output.name} output={output} parameters={parameters} />}
        table={table}
      />
    </Section>
  );
}

export function Sensitivity({ data }: { data: SensitivityData }) {
  const { summary } = data;
  const design = {
    sobol: counted(summary.samples, "sample"),
    surrogate: `a surrogate from ${counted(summary.samples, "solve")}`,
    morris: counted(summary.samples, "walk"),
  }[summary.estimator];
  const facts = [counted(summary.parameters.length, "parameter"), design, summary.levels[summary.level].description];
  return (
    <StudyPage data={data} subject="sensitivity" facts={facts} files=" and solves.csv">
      <Reliability summary={summary} />
      {summary.sobol && <Sobol outputs={summary.sobol} parameters={summary.parameters} />}
      {summary.morris && <Morris outputs={summary.morris} parameters={summary.parameters} />}
      <Servers timeline={data.timeline} summary={summary} />
    </StudyPage>
  );
}
