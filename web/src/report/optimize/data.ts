// What `shoal optimize` puts into report.html. docs/study-output.md describes the summary's fields.
import type { Statistic, StudyData } from "../../data";
import type { Bounds, ExplorationSummary } from "../exploration";

export interface OptimizationSummary extends ExplorationSummary {
  goal: "minimum" | "maximum" | "posterior_mode";
  objective: string;
  best: { parameters: Record<string, number>; value: number; value_interval: Bounds | null; confirmations: number };
  optimizer: "design" | "bayesian" | "evolution";
  stopped_by: "budget" | "target" | "stall" | "limit";
  noisy: boolean;
  region: Record<string, [low: number, high: number]>;
}

export interface Input {
  name: string;
  /** It is searched on a logarithmic scale. */
  logarithmic: boolean;
  values: number[];
}

/** Every `thinning`-th solve, in the order that they ended. */
export interface Solves {
  thinning: number;
  /** From 1. */
  number: number[];
  /** Null for a failure. */
  value: Statistic[];
  role: string[];
  inputs: Input[];
}

export interface OptimizationData extends StudyData {
  summary: OptimizationSummary;
  solves: Solves;
  /** Each solve that was better than all before it. */
  records: [number: number, value: number][];
}
