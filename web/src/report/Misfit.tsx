import type { OutputFit, Statistic } from "../data";
import { POSTERIOR_COLOUR } from "../plot/colours";
import { FitSeries, inNoiseUnits, MISFIT_TITLE, misfitDomain, MisfitRow, MisfitScale } from "../plot/FitPlot";
import { counted, formatPair, formatSignificant, formatToError, formatToPlace } from "../plot/format";
import { Legend, type LegendEntry } from "../plot/Legend";
import { chiSquareLimit, misfitLimit, standardised } from "../stats/misfit";
import type { Interval } from "../stats/sample";
import { Section, Table } from "./layout";

/** With more outputs, plots show them all and the table lists the worst. */
const MOST_ROWS = 24;
const WORST_ROWS = 8;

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

function FitRow({ output, domain, notable }: { output: OutputFit; domain: Interval; notable: number }) {
  const { name, observed, noise_sd, predicted } = output;
  const format = (value: number) => formatToError(value, noise_sd / 10, Math.max(Math.abs(observed), noise_sd));
  const misfit = formatToPlace(medianMisfit(output), -1);
  return (
    <tr>
      <th class="text" scope="row">
        {name}
      </th>
      <td class="graphic">
        <MisfitRow output={output} domain={domain} />
      </td>
      <td>
        {Math.abs(medianMisfit(output)) > notable ? <mark title="More than noise explains">{misfit}</mark> : misfit}
      </td>
      <td>{formatPair(format(observed), "±", format(noise_sd))}</td>
      <td>{format(predicted[2])}</td>
      <td>{formatPair(format(predicted[0]), "to", format(predicted[4]))}</td>
    </tr>
  );
}

function FitTable({ outputs, observations }: { outputs: readonly OutputFit[]; observations: number }) {
  const domain = misfitDomain(outputs);
  return (
    <>
      <Table label="Observed and predicted outputs">
        <thead>
          <tr>
            <th class="text">Output</th>
            <th class="graphic">
              {MISFIT_TITLE}
              <MisfitScale domain={domain} />
            </th>
            <th>Misfit</th>
            <th>Observed ± sd</th>
            <th>Predicted</th>
            <th>95% interval</th>
          </tr>
        </thead>
        <tbody>
          {outputs.map((output, index) => (
            <FitRow key={index} output={output} domain={domain} notable={misfitLimit(observations)} />
          ))}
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
      <FitTable outputs={worst.slice(0, WORST_ROWS)} observations={outputs.length} />
    </>
  );
}

function ChiSquare({ value, observations }: { value: number; observations: number }) {
  const limit = chiSquareLimit(observations);
  const format = (chiSquare: number) =>
    chiSquare < 10 ? formatSignificant(chiSquare, 2) : formatToPlace(chiSquare, 0);
  return (
    <>
      The best draw has χ²&nbsp;=&nbsp;{format(value)} for {counted(observations, "observation")}.{" "}
      {value > limit && (
        <strong class="warning">
          Noise alone exceeds about {format(limit)} only once in 1,000 times: no draw explains the data within the
          stated noise.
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
      {outputs.length <= MOST_ROWS ? (
        <FitTable outputs={outputs} observations={outputs.length} />
      ) : (
        <ManyOutputs outputs={outputs} />
      )}
    </Section>
  );
}
