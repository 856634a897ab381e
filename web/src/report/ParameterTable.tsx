import type { Statistic } from "../data";
import { formatPair, formatSignificant, formatToError } from "../plot/format";
import { Section, Table } from "./layout";
import {
  essFails,
  formatEss,
  formatEstimate,
  formatQuantile,
  formatRHat,
  type Parameter,
  rHatFails,
} from "./parameters";

const COLUMNS = ["Mean", "sd", "2.5%", "Median", "97.5%", "MCSE", "Bulk ESS", "Tail ESS", "R-hat"];

function Diagnostic({ text, fails }: { text: string; fails: boolean }) {
  return <td>{fails ? <mark title="Fails the criterion of convergence">{text}</mark> : text}</td>;
}

function multilevelMean({ multilevel: { mean, mcse }, sd }: Parameter): string {
  const magnitude = Math.max(Math.abs(mean ?? 0), sd ?? 0);
  const format = (value: Statistic) => formatToError(value, mcse && mcse / 10, magnitude);
  return formatPair(format(mean), "±", format(mcse));
}

export function ParameterTable({ parameters, multilevel }: { parameters: readonly Parameter[]; multilevel: boolean }) {
  return (
    <Section title="Parameters">
      <Table label="Posterior estimates" long={parameters.length > 16}>
        <thead>
          <tr>
            <th class="text">Parameter</th>
            {[...COLUMNS, ...(multilevel ? ["Multilevel mean ± MCSE"] : [])].map((column) => (
              <th key={column}>{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {parameters.map((parameter) => (
            <tr key={parameter.index}>
              <th class="text" scope="row">
                {parameter.name}
              </th>
              <td>{formatEstimate(parameter, parameter.mean)}</td>
              <td>{formatEstimate(parameter, parameter.sd)}</td>
              {parameter.quantiles.map((value, column) => (
                <td key={column}>{formatQuantile(parameter, value)}</td>
              ))}
              <td>{formatSignificant(parameter.mcse, 2)}</td>
              <Diagnostic text={formatEss(parameter.ess_bulk)} fails={essFails(parameter)} />
              <td>{formatEss(parameter.ess_tail)}</td>
              <Diagnostic text={formatRHat(parameter.r_hat)} fails={rHatFails(parameter)} />
              {multilevel && <td>{multilevelMean(parameter)}</td>}
            </tr>
          ))}
        </tbody>
      </Table>
      <p class="caption">
        Estimates are rounded at the first digit of the mean's Monte Carlo standard error (MCSE). ESS is the effective
        sample size; R-hat compares the chains, and is 1 when they agree.
        {multilevel && " The multilevel mean also uses the coarser levels and the rejected proposals."}
      </p>
    </Section>
  );
}
