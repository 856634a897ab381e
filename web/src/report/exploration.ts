// What `shoal sensitivity` and `shoal propagate` put into report.html. Their docs describe the summaries' fields.
import type { Statistic, StudyData, StudySummary } from "../data";
import { formatPair, formatToError, MISSING } from "../plot/format";

/** A 95% interval. An end is null if the sample cannot bound it. */
export type Bounds = [low: Statistic, high: Statistic];

export interface Bounded {
  value: Statistic;
  interval: Bounds;
}

export interface ExplorationSummary extends StudySummary {
  evaluations: number;
  failures: number;
  level: number;
  levels: { description: string; evaluations: number; failures: number; seconds_per_solve: Statistic }[];
}

type ByParameter<Value> = Record<string, Value>;

export interface SobolIndices {
  name: string;
  mean: Statistic;
  sd: Statistic;
  failures: number;
  first: ByParameter<Statistic>;
  total: ByParameter<Statistic>;
  first_interval: ByParameter<Bounds>;
  total_interval: ByParameter<Bounds>;
  noise: Bounded | null;
  surrogate_error: Statistic;
}

export interface Screening {
  name: string;
  failures: number;
  mu_star: ByParameter<Statistic>;
  mu_star_interval: ByParameter<Bounds>;
  mu: ByParameter<Statistic>;
  sigma: ByParameter<Statistic>;
  noise: Bounded | null;
}

export interface SensitivityData extends StudyData {
  summary: ExplorationSummary & {
    estimator: "sobol" | "surrogate" | "morris";
    samples: number;
    parameters: string[];
    sobol?: SobolIndices[];
    morris?: Screening[];
  };
}

export interface Quantile extends Bounded {
  probability: number;
}

export interface PropagatedOutput {
  name: string;
  failures: number;
  mean: Statistic;
  mean_interval: Bounds;
  sd: Statistic;
  sd_interval: Bounds;
  quantiles: Quantile[];
  exceedances: { threshold: number; probability: Statistic; interval: Bounds }[];
  tolerance: Statistic;
  bias: Statistic;
  terms: { level: number; samples: number; mean: Statistic; sd: Statistic }[];
}

export interface Distribution {
  /** The first few thousand; none for a multilevel sample. */
  values: number[];
  /** At evenly spaced probabilities. */
  quantiles: Quantile[];
}

export interface PropagationData extends StudyData {
  summary: ExplorationSummary & {
    estimator: "qmc" | "mc" | "mlmc";
    outputs: PropagatedOutput[];
    saving?: Statistic;
  };
  /** Of the first twelve outputs. */
  distributions: Distribution[];
}

/** The value and its interval as text, rounded at the first digit of a third of the interval's half-width. */
export function formatBounded({ value, interval: [low, high] }: Bounded): [value: string, interval: string] {
  if (value === null) return [MISSING, ""];
  const error = low === null || high === null ? ((high ?? value) - (low ?? value)) / 3 : (high - low) / 6;
  const magnitude = Math.max(Math.abs(low ?? value), Math.abs(high ?? value));
  const format = (number: number) => formatToError(number, error, magnitude);
  if (low === high) return [format(value), ""];
  return [format(value), formatPair(low === null ? "−∞" : format(low), "to", high === null ? "∞" : format(high))];
}
