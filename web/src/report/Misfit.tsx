import type { OutputFit, Statistic } from "../data";
import { POSTERIOR_COLOUR } from "../plot/colours";
import { FitSeries, inNoiseUnits, MISFIT_TITLE, misfitDomain, MisfitRow, MisfitScale } from "../plot/FitPlot";
import { counted, formatSignificant, formatToError, formatToPlace } from "../plot/format";
import { Legend, type LegendEntry } from "../plot/Legend";
import { chiSquareLimit, standardised } from "../stats/misfit";
import { Section, Table } from "./layout";

/** With more outputs, plots show them all and the table lists the worst. */
const MOST_ROWS = 24;
const WORST_ROWS = 8;
const NOTABLE_MISFIT = 3;

const colour = POSTERIOR_COLOUR;
const NOISE_ENTRY: LegendEntry = { label: "Noise, ±1 and ±2 sd", mark: "noise", shape: "box" };
const ROW_ENTRIES: LegendEntry[] = [
  { label: "Observed", mark: "observed", shape: "line" },
  NOISE_ENTRY,
  { label: "Predicted median", mark: "median", shape: "dot", colour },
  { label: "50% interval", mark: "whisker thick", shape: "line", colour },
  { label: "95% interval", mark: "whisker", shape: "line", colour },
];
const SERIES_ENTRIES: LegendEntry[] = [
  { label: "Observed", mark: "observed key", shape: "dot" },
  NOISE_ENTRY,
  { label: "Predicted median", mark: "median key", shape: "dot", colour },
  { label: "50% interval", mark: "band strong", shape: "box", colour },
  { label: "95% interval", mark: "band", shape: "box", colour },
];

const medianMisfit = (output: OutputFit) => standardised(output)[2];

function FitTable({ outputs }: { outputs: readonly OutputFit[] }) {
  const domain = misfitDomain(outputs);
  return (
    <>
      <Table label="Observed and predicted outputs">
        <thead>
          <tr>
            <th class="text">Output</th>
            <th>Observed ± sd</th>
            <th>Predicted</th>
            <th>95% interval</th>
            <th>Misfit in sd</th>
            <th class="graphic">
              {MISFIT_TITLE}
              <MisfitScale domain={domain} />
            </th>
          </tr>
        </thead>
        <tbody>
          {outputs.map((output, index) => {
            const magnitude = Math.max(Math.abs(output.observed), output.noise_sd);
            const format = (value: number) => formatToError(value, output.noise_sd / 10, magnitude);
            const misfit = formatToPlace(medianMisfit(output), -1);
            return (
              <tr key={index}>
                <th class="text" scope="row">
                  {output.name}
                </th>
                <td>
                  {format(output.observed)} ± {format(output.noise_sd)}
                </td>
                <td>{format(output.predicted[2])}</td>
                <td>
                  {format(output.predicted[0])} to {format(output.predicted[4])}
                </td>
                <td>{Math.abs(medianMisfit(output)) > NOTABLE_MISFIT ? <mark>{misfit}</mark> : misfit}</td>
                <td class="graphic">
                  <MisfitRow output={output} domain={domain} />
                </td>
              </tr>
            );
          })}
        </tbody>
      </Table>
      <Legend entries={ROW_ENTRIES} />
    </>
  );
}

function ManyOutputs({ outputs }: { outputs: readonly OutputFit[] }) {
  const worst = [...outputs].sort((a, b) => Math.abs(medianMisfit(b)) - Math.abs(medianMisfit(a)));
  return (
    <>
      <FitSeries outputs={outputs} title="Value" />
      <FitSeries outputs={outputs.map(inNoiseUnits)} title={MISFIT_TITLE} />
      <Legend entries={SERIES_ENTRIES} />
      <h3>The {WORST_ROWS} largest misfits</h3>
      <FitTable outputs={worst.slice(0, WORST_ROWS)} />
    </>
  );
}

function ChiSquare({ value, observations }: { value: number; observations: number }) {
  const limit = chiSquareLimit(observations);
  const format = (chiSquare: number) => (chiSquare < 10 ? formatSignificant(chiSquare, 2) : formatToPlace(chiSquare, 0));
  return (
    <>
      The best draw has χ²&nbsp;=&nbsp;{format(value)} for {counted(observations, "observation")}.{" "}
      {value > limit && (
        <strong class="warning">
          Noise alone exceeds about {format(limit)} only once in 1,000 times: no draw explains the data within the stated noise.
        </strong>
      )}
    </>
  );
}

export function Misfit({ outputs, leastChiSquare }: { outputs: readonly OutputFit[]; leastChiSquare: Statistic }) {
  if (outputs.length === 0) return null;
  const lead = (
    <>
      The finest model's outputs over the posterior, without noise, against the observations.{" "}
      {leastChiSquare !== null && <ChiSquare value={leastChiSquare} observations={outputs.length} />}
    </>
  );
  return (
    <Section title="Misfit to the data" lead={lead}>
      {outputs.length <= MOST_ROWS ? <FitTable outputs={outputs} /> : <ManyOutputs outputs={outputs} />}
    </Section>
  );
}
