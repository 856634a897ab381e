// What `shoal infer` puts into report.html, and `shoal trace` into its page, as JSON in <script id="report-data">.
// A statistic that is not finite, such as the R-hat of a chain that never moved, is null.

export type Statistic = number | null;

export interface Estimate {
  mean: Statistic;
  mcse: Statistic;
}

export interface ParameterSummary {
  mean: Statistic;
  sd: Statistic;
  mcse: Statistic;
  ess_bulk: Statistic;
  ess_tail: Statistic;
  r_hat: Statistic;
  /** The 2.5%, 50% and 97.5% quantiles. */
  quantiles: [Statistic, Statistic, Statistic];
  /** The mean by the estimator that also uses the coarser levels. */
  multilevel: Estimate;
}

export interface LevelSummary {
  /** Such as `surrogate of level 1 (512 points)` or `forward {"level":1}`. */
  description: string;
  /** True for a surrogate, which runs inside shoal and so has no solves on the timeline. */
  surrogate: boolean;
  /** True if the sampler left this level out after warm-up. */
  skipped: boolean;
  /** Every solve, warm-up and surrogate training included. */
  evaluations: number;
  /** Of those, the ones made ahead on a path that no chain took. */
  unused: number;
  /** Requests for a derivative. */
  gradients: number;
  /** Solves that failed or returned a number that is not finite. */
  failures: number;
  /** The share of this level's steps after warm-up that moved; null if skipped. */
  acceptance: Statistic;
  /** Mean wall time of one solve. */
  seconds_per_solve: Statistic;
  /** Of this level's states, per parameter; empty if skipped. */
  mean: Statistic[];
  sd: Statistic[];
}

/** What summary.json holds for every method. */
export interface StudySummary {
  /** The command. Without it, the study is one of inference. */
  method?: string;
  converged: boolean;
  /** Sentences for the user: a skipped level, why the run stopped, what to try. */
  notes: string[];
  seed: number;
  wall_seconds: number;
  /** Solves that were taken from the log of an earlier run; they are not on the timeline. */
  reused_solves: number;
  levels: { description: string; surrogate?: boolean }[];
}

export interface StudyData {
  title: string;
  version: string;
  summary: StudySummary;
  timeline: Timeline;
}

/** The same object as the summary.json of inference. */
export interface Summary extends StudySummary {
  chains: number;
  /** Per chain, after warm-up. */
  draws: number;
  proposal: string;
  correction: "learned" | "adaptive" | "none";
  /** The share of simulated data that fit their draw worse than the observed; null without data. */
  predictive_p_value: Statistic;
  parameters: Record<string, ParameterSummary>;
  outputs: (Estimate & { name: string; multilevel: Estimate })[];
  /** Coarsest first. Only the last one defines the posterior. */
  levels: LevelSummary[];
}

export interface OutputFit {
  name: string;
  observed: number;
  noise_sd: number;
  /** The 2.5%, 25%, 50%, 75% and 97.5% quantiles of the finest model's output over the posterior. */
  predicted: [number, number, number, number, number];
}

/** Data simulated at some of the draws, with noise. */
export interface PredictiveCheck {
  /** Per draw: of the observed data against its outputs, and of the simulated. */
  chi_squares: [observed: number, simulated: number][];
  /** Per output: the share of its simulated values that lie below the observation. */
  shares_below: number[];
  /** As [output][draw]; empty if there are more than 12 outputs. */
  replicates: number[][];
}

/** A long output, as a surrogate gives it at draws from the prior and the posterior. */
export interface Series {
  title: string;
  x_label: string;
  y_label: string;
  /** Value i of a curve lies at start + i * step. */
  start: number;
  step: number;
  prior: number[][];
  posterior: number[][];
  record: [x: number, y: number][];
  /** Of the surrogate: its level, its number of solves, its leave-one-out error, and the solves' sd. */
  level: number;
  solves: number;
  error: number;
  spread: number;
}

/** Solves as parallel columns, in order of start. Times are seconds since the study began. */
export interface Timeline {
  servers: number;
  server: number[];
  level: number[];
  start: number[];
  end: number[];
  /** Solves that are not listed: only the first 50,000 are. */
  omitted: number;
}

export interface ReportData extends StudyData {
  summary: Summary;
  parameter_names: string[];
  /** The posterior as [parameter][chain][draw]: every `thinning`-th draw, at most 5,000 a chain. */
  draws: number[][][];
  thinning: number;
  /** States of each coarser level as [level][parameter][sample], at most 4,000; empty if skipped. */
  proposals: number[][][];
  /** Empty if the model returns a log-likelihood. */
  fit: OutputFit[];
  /** Of the best draw, against the data; null if the model returns a log-likelihood. */
  least_chi_square: Statistic;
  predictive: PredictiveCheck | null;
  series: Series[];
}

/** A request's `level` is its index in `kinds`. Times are seconds since the balancer began. */
export interface TraceTimeline extends Timeline {
  arrival: number[];
  client: number[];
}

export interface TracedServer {
  name: string;
  points: number;
  /** Null for a server that shoal did not start, or has not yet measured. */
  cpu_seconds: Statistic;
  peak_resident_bytes: Statistic;
}

export interface TraceData {
  title: string;
  version: string;
  /** Of every request, listed or not. It is part of what `shoal trace --json` prints. */
  trace: { began: string; requests: number; points: number; lost: number; clients: number; period_seconds: number; utilisation: number };
  servers: TracedServer[];
  clients: string[];
  /** Such as `forward {"level":1}`. */
  kinds: string[];
  timeline: TraceTimeline;
}
