import { useState } from "preact/hooks";

import { levelColour } from "../plot/colours";
import { counted, formatCount, formatDuration, formatSignificant } from "../plot/format";
import { Distributions } from "./Distributions";
import { EstimateCell, OutputPicker, Reliability } from "./estimates";
import type { PropagatedOutput, PropagationData } from "./exploration";
import { StudyPage } from "./frame";
import { Facts, Section, Swatch, Table } from "./layout";
import { Servers } from "./Servers";

const ESTIMATORS = { qmc: "Randomised quasi-Monte Carlo", mc: "Monte Carlo", mlmc: "Multilevel Monte Carlo" };
const MOST_ROWS = 1000;

function Heading({ texts, numbers }: { texts: readonly string[]; numbers: readonly string[] }) {
  return (
    <thead>
      <tr>
        {[...texts, ...numbers].map((column, index) => (
          <th key={index} class={index < texts.length ? "text" : undefined}>
            {column}
          </th>
        ))}
      </tr>
    </thead>
  );
}

const RowName = ({ name }: { name: string }) => (
  <th class="text" scope="row">
    {name}
  </th>
);

const Failures = ({ count }: { count: number }) => <td>{count > 0 ? <mark>{formatCount(count)}</mark> : 0}</td>;

function Estimates({ outputs }: { outputs: readonly PropagatedOutput[] }) {
  const shown = outputs.slice(0, MOST_ROWS);
  const quantiles = outputs[0].quantiles.map(({ probability }) => `${Number((100 * probability).toPrecision(10))}%`);
  const exceedances = shown.flatMap(({ name, exceedances }) => exceedances.map((each) => ({ name, ...each })));
  return (
    <Section title="Estimates">
      <Table label="Each output's statistics" long={shown.length > 12}>
        <Heading texts={["Output"]} numbers={["Mean", "sd", ...quantiles, "Failed"]} />
        <tbody>
          {shown.map((output, index) => (
            <tr key={index}>
              <RowName name={output.name} />
              <EstimateCell value={output.mean} interval={output.mean_interval} />
              <EstimateCell value={output.sd} interval={output.sd_interval} />
              {output.quantiles.map((quantile, column) => (
                <EstimateCell key={column} {...quantile} />
              ))}
              <Failures count={output.failures} />
            </tr>
          ))}
        </tbody>
      </Table>
      {exceedances.length > 0 && (
        <>
          <h3>Exceedance</h3>
          <Table label="Probabilities of exceeding the thresholds" long={exceedances.length > 12}>
            <Heading texts={["Output"]} numbers={["Threshold", "Probability above it"]} />
            <tbody>
              {exceedances.slice(0, MOST_ROWS).map(({ name, threshold, probability, interval }, index) => (
                <tr key={index}>
                  <RowName name={name} />
                  <td>{threshold}</td>
                  <EstimateCell value={probability} interval={interval} />
                </tr>
              ))}
            </tbody>
          </Table>
        </>
      )}
      <p class="caption">
        Under each estimate is its interval, which holds the error of sampling and not that of the model.
        {Math.max(outputs.length, exceedances.length) > MOST_ROWS &&
          ` A table shows its first ${formatCount(MOST_ROWS)} rows.`}
      </p>
    </Section>
  );
}

function Terms({ summary }: { summary: PropagationData["summary"] }) {
  const [at, setAt] = useState(0);
  const { terms, tolerance, bias } = summary.outputs[at];
  return (
    <Section
      title="Levels"
      lead="The mean is that of the coarsest level, plus the mean change from each level to the next."
    >
      <OutputPicker outputs={summary.outputs} at={at} onPick={setAt} />
      <Facts
        facts={[
          ["Tolerance", formatSignificant(tolerance, 2)],
          ["Likely bias of the finest level", formatSignificant(bias, 2)],
          [
            "Plain Monte Carlo would cost",
            summary.saving ? `${formatSignificant(summary.saving, 2)} times as much` : "–",
          ],
        ]}
      />
      <Table label="The terms of the multilevel sum">
        <Heading
          texts={["Level", "Model"]}
          numbers={["Samples", "Mean of term", "sd of term", "Solves", "Failed", "Per solve"]}
        />
        <tbody>
          {terms.map(({ level, samples, mean, sd }) => {
            const { description, evaluations, failures, seconds_per_solve } = summary.levels[level];
            return (
              <tr key={level}>
                <th class="text level" scope="row">
                  <Swatch colour={levelColour(level, summary.levels.length)} />
                  {level}
                </th>
                <td class="text">{description}</td>
                <td>{formatCount(samples)}</td>
                <td>{formatSignificant(mean, 3)}</td>
                <td>{formatSignificant(sd, 2)}</td>
                <td>{formatCount(evaluations)}</td>
                <Failures count={failures} />
                <td>{formatDuration(seconds_per_solve)}</td>
              </tr>
            );
          })}
        </tbody>
      </Table>
      <p class="caption">
        The bias is the gap between the finest level and an exact model, judged by how the terms shrink. It is in no
        interval, and only a finer level can lessen it.
      </p>
    </Section>
  );
}

export function Propagation({ data }: { data: PropagationData }) {
  const { summary } = data;
  const facts = [
    ESTIMATORS[summary.estimator],
    counted(summary.evaluations, "solve"),
    summary.levels[summary.level].description,
  ];
  return (
    <StudyPage data={data} subject="propagation" facts={facts} files=" and solves.csv">
      <Reliability summary={summary} />
      <Estimates outputs={summary.outputs} />
      <Distributions outputs={summary.outputs} distributions={data.distributions} />
      {summary.estimator === "mlmc" && <Terms summary={summary} />}
      <Servers timeline={data.timeline} summary={summary} />
    </StudyPage>
  );
}
