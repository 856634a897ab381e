// Pools and studies as the API gives them; docs/activities.md describes them.
import type { ParameterSummary, Statistic, Timeline } from "../../data";

export interface ActivityRecord {
  id: string;
  /** "pool", or the study's command. */
  kind: string;
  name: string;
  state: "running" | "finished" | "failed" | "stopped";
  stopping: boolean;
  /** These need the access level `manage`. */
  folder?: string;
  host?: string;
  url?: string | null;
  error?: string | null;
  exit_status: number | null;
  started_at: string;
  ended_at: string | null;
  progress: { phase: string; done: number; total: number; text: string };
}

export interface PoolServer {
  /** It may be an address, so readers do not get it. */
  name?: string;
  state: "busy" | "idle" | "starting" | "draining" | "down";
  place?: string | null;
  slots: number;
  answered: number;
  busy_seconds: number;
  cpu_seconds: Statistic;
  resident_bytes: Statistic;
  seconds_left: Statistic;
  last_failure?: string | null;
}

export interface PoolStatus {
  name: string;
  waiting: number;
  running: number;
  answered: number;
  errors: number;
  lost: number;
  refused: number;
  servers: PoolServer[];
}

/** Times are seconds since the balancer began. */
export interface PoolView {
  pools: PoolStatus[];
  /** A sample each second. `done` counts from the beginning. */
  history: Record<"time" | "waiting" | "running" | "slots" | "done", number[]>;
  lanes?: string[];
  /** Every request that ended after this is on the timeline. */
  known_since: number;
  /** A request's `level` is 0 if it was answered, 1 if it failed, and 2 while it runs. */
  timeline: Timeline;
}

export interface InferenceView {
  levels: {
    description: string;
    evaluations: number;
    failures: number;
    acceptance: Statistic;
    seconds_per_solve: Statistic;
  }[];
  /** The sampler's own tests of convergence, over all draws and parameters. */
  tests: [draws: number, leastEss: number, largestRHat: Statistic][];
  draws_per_chain: number;
  thinning: number;
  parameter_names: string[];
  parameters_omitted: number;
  /** Of the thinned draws. Both are empty until each chain has a few. */
  parameters: Record<string, ParameterSummary>;
  draws: number[][][];
}
