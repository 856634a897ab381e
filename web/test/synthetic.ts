// Seeded, made-up studies in the shape that `shoal infer` writes.
import type {
  LevelSummary,
  OutputFit,
  ParameterSummary,
  PredictiveCheck,
  ReportData,
  Series,
  Timeline,
  TraceData,
} from "../src/data";
import { ascending, covariance, indices, mean, quantile } from "../src/stats/sample";

export interface Random {
  uniform: () => number;
  normal: () => number;
}

/** A Lehmer generator with the Box-Muller transform. */
export function seeded(seed: number): Random {
  const modulus = 2 ** 31 - 1;
  let state = 1 + ((Math.abs(seed) * 7919 + 104729) % (modulus - 1));
  const uniform = () => (state = (state * 48271) % modulus) / modulus;
  return { uniform, normal: () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform()) };
}

const DEFAULTS = {
  names: ["x", "y"],
  /** Multiplies every parameter and output. */
  unit: 1,
  chains: 4,
  draws: 150,
  stuckChains: 0,
  levels: 3,
  skipped: -1,
  outputs: 4,
  servers: 2,
  solves: 1500,
};

type Shape = typeof DEFAULTS;

/** States of a chain that moves with the given probability, as [parameter][draw]. */
function walk(random: Random, { names, unit }: Shape, length: number, acceptance: number, coarseness = 0): number[][] {
  const draw = () => {
    const shared = random.normal();
    return names.map((_, index) => {
      const standard = (0.7 * shared + 0.714 * random.normal()) * (1 + 0.25 * coarseness) + 0.3 * coarseness;
      return unit * (index % 2 === 0 ? 200 + 5500 * standard : 6400 + 13200 * standard);
    });
  };
  let state = draw();
  const states = indices(length).map(() => (state = random.uniform() < acceptance ? draw() : state));
  return names.map((_, index) => states.map((values) => values[index]));
}

const sdOf = (values: number[]) => (new Set(values).size === 1 ? 0 : Math.sqrt(covariance(values, values)));

function summarise(values: number[], { stuckChains, chains }: Shape): ParameterSummary {
  const ess = stuckChains === chains ? null : stuckChains > 0 ? 9.4 : 0.78 * values.length;
  const sorted = ascending(values);
  return {
    mean: mean(values),
    sd: sdOf(values),
    mcse: ess && sdOf(values) / Math.sqrt(ess),
    ess_bulk: ess,
    ess_tail: ess && 0.9 * ess,
    r_hat: ess && (stuckChains > 0 ? 1.53 : 1.0042),
    quantiles: [quantile(sorted, 0.025), quantile(sorted, 0.5), quantile(sorted, 0.975)],
    multilevel: { mean: mean(values), mcse: ess && sdOf(values) / Math.sqrt(9 * ess) },
  };
}

function outputFit(random: Random, { outputs, unit }: Shape): OutputFit[] {
  return indices(outputs).map((index) => {
    const few = outputs <= 4;
    const noise = unit * (few ? [0.5, 0.5, 0.1225, 0.1225][index] : 0.08);
    const truth = unit * (few ? [30.232, 87.982, 1.907, 0.6368][index] : Math.sin(index / 40) * Math.exp(-index / 600));
    const spread = noise * (few ? 0.3 + 0.6 * random.uniform() : 0.3);
    const predicted = [-1.96, -0.674, 0, 0.674, 1.96].map((z) => truth + z * spread) as OutputFit["predicted"];
    return { name: `output ${index}`, observed: truth + noise * random.normal(), noise_sd: noise, predicted };
  });
}

function predictiveCheck(random: Random, fit: OutputFit[]): PredictiveCheck | null {
  if (fit.length === 0) return null;
  const chiSquare = () => Math.abs(fit.length + Math.sqrt(2 * fit.length) * random.normal());
  const replicate = (output: OutputFit) =>
    indices(500).map(() => output.predicted[2] + output.noise_sd * random.normal());
  return {
    chi_squares: indices(500).map(() => [chiSquare(), chiSquare()]),
    shares_below: fit.map(random.uniform),
    replicates: fit.length <= 12 ? fit.map(replicate) : [],
  };
}

function wave(random: Random): Series {
  const curve = (delay: number) => indices(100).map((at) => Math.exp(-(((at - 40 - delay) / 6) ** 2)));
  const curves = (spread: number) => indices(50).map(() => curve(spread * random.normal()));
  return {
    title: "A wave",
    x_label: "Time",
    y_label: "Height",
    start: 0,
    step: 10,
    prior: curves(10),
    posterior: curves(1),
    record: curve(0).map((height, at) => [10 * at, height + 0.02 * random.normal()]),
    level: 1,
    solves: 100,
    error: 0.01,
    spread: 0.2,
  };
}

const secondsPerSolve = (level: number, levels: number) => 0.33 * 12 ** (level + 1 - levels);

function timeline(random: Random, { servers, solves, levels }: Shape): Timeline {
  const result: Timeline = { servers, server: [], level: [], start: [], end: [], omitted: solves < 50000 ? 0 : 1234 };
  const nextStart = indices(servers).map(() => 0.4 + 0.01 * random.uniform());
  const coarsest = Math.min(1, levels - 1);
  for (const solve of indices(solves)) {
    const server = nextStart.indexOf(Math.min(...nextStart));
    const level = solve < solves / 3 ? coarsest : coarsest + Math.floor(random.uniform() ** 0.5 * (levels - coarsest));
    const end = nextStart[server] + secondsPerSolve(level, levels) * Math.exp(0.1 * random.normal());
    result.server.push(server);
    result.level.push(level);
    result.start.push(nextStart[server]);
    result.end.push(end);
    nextStart[server] = end + (random.uniform() < 0.03 ? 0.1 : 2e-4) * Math.exp(0.7 * random.normal());
  }
  return result;
}

export function study(changes: Partial<Shape> = {}): ReportData {
  const shape = { ...DEFAULTS, ...changes };
  const { names, chains, levels, skipped } = shape;
  const random = seeded(1);
  const walks = indices(chains).map((chain) => walk(random, shape, shape.draws, chain < shape.stuckChains ? 0 : 0.88));
  const draws = names.map((_, index) => walks.map((chain) => chain[index]));
  const pooled = draws.map((parameter) => parameter.flat());
  const proposals = indices(levels - 1).map((level) =>
    level === skipped ? [] : walk(random, shape, 4000, 0.5, levels - 1 - level),
  );
  const levelSummaries = [...proposals, pooled].map((states, level): LevelSummary => {
    const surrogate = level === 0 && levels > 1;
    return {
      description: surrogate ? "surrogate of level 1 (512 points)" : `forward {"level":${level}}`,
      surrogate,
      skipped: level === skipped,
      evaluations: surrogate ? 184320 : Math.round(1900 / (level + 1)),
      unused: level === levels - 1 ? 12 : 0,
      gradients: 0,
      failures: level === 1 ? 3 : 0,
      acceptance: level === skipped ? null : 0.88 - 0.2 * (levels - 1 - level),
      seconds_per_solve: surrogate ? 1.1e-5 : secondsPerSolve(level, levels),
      mean: states.map(mean),
      sd: states.map(sdOf),
    };
  });
  const fit = outputFit(random, shape);
  return {
    title: "A synthetic study",
    version: "0.0.0",
    summary: {
      converged: shape.stuckChains === 0 && shape.draws > 0,
      notes: skipped < 0 ? [] : [`Level ${skipped} was skipped after warm-up: it cost more than it saved.`],
      seed: 0,
      chains,
      draws: shape.draws,
      proposal: "random_walk",
      correction: "learned",
      predictive_p_value: shape.outputs === 0 ? null : 0.4,
      outputs: [],
      wall_seconds: 142.7,
      reused_solves: shape.solves === 0 ? 1583 : 0,
      parameters: Object.fromEntries(names.map((name, index) => [name, summarise(pooled[index], shape)])),
      levels: levelSummaries,
    },
    parameter_names: names,
    draws,
    thinning: 1,
    proposals,
    fit,
    predictive: predictiveCheck(random, fit),
    series: shape.outputs === 0 ? [] : [wave(random)],
    least_chi_square: shape.outputs === 0 ? null : 0.97 * shape.outputs,
    timeline: timeline(random, shape),
  };
}

export const MARKUP = '</script><img src=x onerror="document.title=1"><!--';

function withMarkupEverywhere(): ReportData {
  const data = study({ names: [MARKUP, "__proto__", "a_very_long_name_".repeat(8)] });
  data.title = data.version = data.fit[0].name = data.summary.levels[2].description = MARKUP;
  data.summary.notes = [MARKUP];
  data.series[0].title = data.series[0].x_label = MARKUP;
  return data;
}

export const STUDIES: Record<string, () => ReportData> = {
  demo: () => study(),
  "skipped-level": () => study({ skipped: 1 }),
  "one-parameter": () => study({ names: ["viscosity"], levels: 2, outputs: 1 }),
  "one-level-resumed": () => study({ levels: 1, outputs: 0, solves: 0 }),
  tiny: () => study({ unit: 1e-13, levels: 2, servers: 1 }),
  "one-chain-stuck": () => study({ stuckChains: 1, servers: 16 }),
  "never-moved": () => study({ chains: 1, stuckChains: 1, solves: 1 }),
  "no-draws": () => study({ draws: 0, stuckChains: 4, outputs: 0 }),
  markup: withMarkupEverywhere,
  large: () =>
    study({
      names: indices(50).map((index) => `theta[${index}]`),
      unit: 1e-4,
      draws: 5000,
      levels: 5,
      skipped: 2,
      outputs: 1000,
      servers: 100,
      solves: 50000,
    }),
};

/** Two clients ask one server at once. */
export const TRACE: TraceData = {
  title: "trace.jsonl",
  version: "0.1.0",
  trace: {
    began: "2027-01-01T00:00:00Z",
    requests: 2,
    points: 2,
    lost: 0,
    clients: 2,
    period_seconds: 8,
    utilisation: 1,
  },
  servers: [{ name: MARKUP, points: 2, cpu_seconds: 7.5, peak_resident_bytes: 2 ** 26 }],
  clients: [MARKUP, "pid 8"],
  kinds: [MARKUP, "fine"],
  timeline: {
    servers: 1,
    server: [0, 0],
    client: [0, 1],
    level: [0, 1],
    arrival: [0, 0],
    start: [0, 4],
    end: [4, 8],
    omitted: 0,
  },
};

/** Does to the template what the program does. */
export const filled = (template: string, data: ReportData | TraceData) =>
  template.replace("@REPORT_DATA@", () => JSON.stringify(data).replaceAll("<", "\\u003c"));
