// What `shoal tsunami run --out` gives its page. Lengths are in metres and times in seconds.
import type { Statistic } from "../data";

/** Pixels from the south-west, row after row, as [code, length, code, length, ...]. A null code has no value. */
export type Runs = (number | null)[];

export interface Frame {
  time: number;
  /** Null on dry land. */
  surface: Runs;
  limited: Runs;
  limited_share: number;
}

export interface Maps {
  width: number;
  height: number;
  /** A height is `height_unit * sinh(code / codes_per_unit)`. */
  height_unit: number;
  codes_per_unit: number;
  /** An arrival time is `arrival_step * code`. */
  arrival_step: number;
  arrival_height: number;
  frames: Frame[];
  max_height: Runs;
  arrival: Runs;
}

export interface Series {
  times: number[];
  heights: number[];
}

export interface Run {
  x: [number, number];
  y: [number, number];
  /** In UTC. */
  start_time: string | null;
  end_time: number;
  shift: [number, number];
  cells: [number, number];
  /** Of ADER-DG; 0 for finite volumes. */
  degree: number;
  gauges: { xy: [number, number]; simulated: Series; observed: Series | null }[];
}

export interface Peak {
  peak_time_s: Statistic;
  peak_height_m: Statistic;
  flag: "last_step" | "no_wave" | null;
}

export interface GaugeSummary extends Peak {
  name: string;
  observed?: Peak;
}

export interface TsunamiData {
  title: string;
  version: string;
  tsunami: Run;
  summary: { gauges: GaugeSummary[]; steps: number; cpu_s: number; level: number; notes: string[] };
  maps: Maps;
}
