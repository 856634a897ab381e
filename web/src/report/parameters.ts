// The report's data, arranged by parameter.
import type { ParameterSummary, ReportData, Statistic, Summary } from "../data";
import { formatToError, formatToPlace, MISSING } from "../plot/format";
import { bulkRange, extent, type Interval, padded } from "../stats/sample";

/** The sampler's criteria of convergence. */
export const GREATEST_R_HAT = 1.01;
export const LEAST_ESS = 400;

export interface Parameter extends ParameterSummary {
  index: number;
  name: string;
  chains: number[][];
  /** All chains, end to end. */
  draws: number[];
}

export function parametersOf(
  data: Pick<ReportData, "parameter_names" | "draws"> & { summary: Pick<Summary, "parameters"> },
): Parameter[] {
  return data.parameter_names.map((name, index) => {
    const chains = data.draws[index] ?? [];
    return { ...data.summary.parameters[name], index, name, chains, draws: chains.flat() };
  });
}

export const rHatFails = ({ r_hat }: ParameterSummary) => r_hat === null || r_hat > GREATEST_R_HAT;
export const essFails = ({ ess_bulk }: ParameterSummary) => ess_bulk === null || ess_bulk < LEAST_ESS;

/** An undefined R-hat comes first: it means that the chains never moved. */
export const worstFirst = (parameters: readonly Parameter[]) =>
  [...parameters].sort((a, b) => (b.r_hat ?? Number.MAX_VALUE) - (a.r_hat ?? Number.MAX_VALUE));

// Both round towards failure, so that a value which misses its criterion never reads as meeting it.
export const formatRHat = (rHat: Statistic) =>
  rHat === null ? MISSING : formatToPlace(Math.ceil(1000 * rHat - 1e-9) / 1000, rHat < 2 ? -3 : -1);
export const formatEss = (ess: Statistic) => formatToPlace(ess === null ? null : Math.floor(ess), 0);

/** Rounds at the Monte Carlo error, which is scaled for a sample whose sd is not the posterior's. */
export function formatEstimate(parameter: ParameterSummary, value: Statistic, sd = parameter.sd): string {
  const magnitude = Math.max(Math.abs(parameter.mean ?? 0), sd ?? 0);
  // The sd of chains that never moved is zero or round-off.
  if (sd === null || sd <= 1e-12 * magnitude) return formatToError(value, 1e-5 * magnitude, magnitude);
  const error = parameter.mcse && parameter.sd ? parameter.mcse * (sd / parameter.sd) : sd / 10;
  return formatToError(value, Math.min(error, sd), magnitude);
}

/** A heavy tail inflates the sd, so a quantile is rounded by the spread on the median's shorter side. */
export function formatQuantile(parameter: ParameterSummary, value: Statistic): string {
  const [low, median, high] = parameter.quantiles;
  if (low === null || median === null || high === null || parameter.sd === null)
    return formatEstimate(parameter, value);
  const nearerTail = Math.min(median - low, high - median);
  return formatEstimate(parameter, value, nearerTail > 0 ? Math.min(parameter.sd, nearerTail) : parameter.sd);
}

export const axisDomain = (values: readonly number[]): Interval => padded(bulkRange(values), 0.07);

/** Holds the bulk of every sample. It leaves out more of the tails, since the plots that share it are small. */
export const sharedDomain = (samples: readonly (readonly number[])[]): Interval =>
  padded(extent(samples.flatMap((values) => bulkRange(values, 0.05))), 0.07);
