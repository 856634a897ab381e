// The records of the API; docs/api.md describes them.
import type { Value } from "./json";

export const STATES = ["finished", "failed", "cancelled", "running", "submitted", "created"] as const;
export type State = (typeof STATES)[number];
export const PENDING = ["created", "submitted", "running"];
export type Counts = Record<State | "total", number>;
export const pendingIn = (counts: Counts) => counts.created + counts.submitted + counts.running;

export type Access = "read" | "run" | "manage";
export type Values = Record<string, Value>;

export interface List<T> {
  items: T[];
  next?: string | null;
  total?: number;
}

export interface Status extends Counts {
  analyses: Counts;
  simulators: (Counts & { name: string; sets: number })[];
  troubles: string[];
  revision?: number;
}

export interface Parameter {
  key: string;
  type: "Integer" | "Float" | "String" | "Object" | "Selection";
  default?: Value;
  description?: string | null;
  options?: Value[];
}

/** The access level decides whether commands and scripts are there. */
export interface Executable {
  id: string;
  name: string;
  description: string;
  parameter_definitions: Parameter[];
  executable_on?: string[];
  auto_run_host?: string | null;
  support_mpi: boolean;
  support_omp: boolean;
  counts: Counts;
  versions?: { version: string | null; count: number }[];
  updated_at: string;
}

export interface Simulator extends Executable {
  sets: number;
}

export interface Analyzer extends Executable {
  simulator: string;
  type: "on_run" | "on_parameter_set";
  auto_run: "no" | "yes" | "first_run_only";
}

export interface Host {
  name: string;
  status: "enabled" | "disabled";
  scheduler: string;
  ssh?: string;
  max_num_jobs?: number | null;
  host_parameters?: Record<string, string>;
  host_parameter_definitions?: { key: string; default: string; description: string; options: string[] }[];
}

export interface Group {
  name: string;
  hosts: string[];
}

export interface ParameterSet {
  id: string;
  simulator: string;
  parameters: Values;
  counts: Counts;
  directory?: string;
  created_at?: string;
  runs?: string[];
  means?: Record<string, { mean: number | null; se: number | null; n: number }>;
}

/** A run, or an analysis. */
export interface Job {
  id: string;
  simulator: string;
  set_id: string;
  status: State;
  parameters: Values;
  result: Values | null;
  seed?: number | bigint | null;
  analyzer?: string;
  run_id?: string | null;
  analysis_parameters?: Values;
  stale?: boolean;
  superseded?: boolean;
  command?: string | null;
  pre_process_script?: string;
  local_pre_process_script?: string;
  print_version_command?: string;
  host?: string | null;
  hostname?: string | null;
  host_parameters?: Record<string, string>;
  job_id?: string | null;
  priority: number;
  mpi_procs: number | null;
  omp_threads: number | null;
  time_limit: number | null;
  exit_code: number | null;
  error?: string | null;
  version: string | null;
  created_at: string;
  submitted_at: string | null;
  started_at: string | null;
  finished_at: string | null;
  real_time: number | null;
  cpu_time: number | null;
  directory?: string;
  earlier_attempts?: string[];
}

export interface Columns {
  parameters: { name: string; key: string; type: string; numeric: boolean; distinct: number; values: Value[] }[];
  results: { name: string; numeric: boolean }[];
}

export interface JobFile {
  path: string;
  size: number;
  directory: boolean;
}

/** Some runs, or with `analyzer` some analyses. */
export type Selection = {
  simulator: string;
  analyzer?: string;
  ids?: string[];
  sets?: string[];
  status?: string[];
  where?: string[];
};

export type JobKind = "runs" | "analyses";
export const kindOf = ({ analyzer }: { analyzer?: string }): JobKind => (analyzer ? "analyses" : "runs");

/** The part of GET /api/aggregates that tables use. */
export interface SetGroups {
  groups: { at: Value[]; set: string; sets: number; counts: Counts; values?: ParameterSet["means"] }[];
  total_groups: number;
}
