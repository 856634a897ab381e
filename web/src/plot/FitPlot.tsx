// Predictions against observations: a row for one output, or a series over many.
import type { OutputFit } from "../data";
import { standardised } from "../stats/misfit";
import { clamp, extent, type Interval, padded } from "../stats/sample";
import { POSTERIOR_COLOUR } from "./colours";
import { type Area, bandPath, dotsPath, Plot } from "./Plot";
import { integerTicks, linearTicks, ticksThatFit } from "./ticks";

export const MISFIT_TITLE = "Predicted − observed, in noise sd";

/** Symmetric about zero, and wide enough to show the noise. */
export function misfitDomain(outputs: readonly OutputFit[]): Interval {
  const reach = 1.12 * Math.max(extent(outputs.flatMap(standardised).map(Math.abs))[1], 3);
  return [-reach, reach];
}

/** In percent of a row, which stretches to fill its cell. */
const rowScale = (domain: Interval) => (value: number) => 50 * (1 + value / domain[1]);

/** The heading of a column of MisfitRow. */
export function MisfitScale({ domain }: { domain: Interval }) {
  const ticks = ticksThatFit(linearTicks, [0.9 * domain[0], 0.9 * domain[1]], 330);
  return (
    <svg class="misfit-scale" aria-hidden="true" text-anchor="middle">
      {ticks.map(({ value, label }) => (
        <text key={value} x={`${rowScale(domain)(value)}%`} y={12}>
          {label}
        </text>
      ))}
    </svg>
  );
}

export function MisfitRow({ output, domain }: { output: OutputFit; domain: Interval }) {
  const x = rowScale(domain);
  const [lowest, low, median, high, highest] = standardised(output).map(x);
  return (
    <svg
      class="misfit-row"
      viewBox="0 -1 100 2"
      preserveAspectRatio="none"
      style={{ color: POSTERIOR_COLOUR }}
      aria-hidden="true"
    >
      {[1, 2].map((sds) => (
        <path key={sds} class="noise" d={`M${x(-sds)} -1H${x(sds)}V1H${x(-sds)}Z`} />
      ))}
      <path class="observed" d={`M${x(0)} -1V1`} />
      <path class="whisker" d={`M${lowest} 0H${highest}`} />
      <path class="whisker thick" d={`M${low} 0H${high}`} />
      <path class="median" d={`M${median} 0h0.01`} />
    </svg>
  );
}

/** The same output with its observation at zero and its noise as the unit. */
export const inNoiseUnits = (output: OutputFit): OutputFit => ({
  name: output.name,
  observed: 0,
  noise_sd: 1,
  predicted: standardised(output) as OutputFit["predicted"],
});

/** Each output is a flat step, since neighbours need not be related. */
function steppedBand(area: Area, lows: number[], highs: number[]): string {
  const steps = (values: number[]) =>
    values.flatMap((value, index) => [[index - 0.5, value] as const, [index + 0.5, value] as const]);
  return bandPath(area, steps(lows), steps(highs));
}

export function FitSeries({ outputs, title }: { outputs: readonly OutputFit[]; title: string }) {
  const noise = (sds: number) => outputs.map((output) => output.observed + sds * output.noise_sd);
  const predicted = (quantile: number) => outputs.map((output) => output.predicted[quantile]);
  const dots = (area: Area, values: number[]) =>
    dotsPath(
      area,
      values.map((value, index) => [index, value]),
    );
  return (
    <Plot
      description={`${title} for each output`}
      x={{ domain: [-0.5, outputs.length - 0.5], title: "Output", ticks: integerTicks }}
      y={{ domain: padded(extent([noise(-2), noise(2), predicted(0), predicted(4)].flat()), 0.05), title }}
      height={220}
      margin={{ left: 100 }}
    >
      {(area) => {
        const dotSize = { strokeWidth: clamp((0.6 * area.width) / outputs.length, 1.8, 5) };
        return (
          <g style={{ color: POSTERIOR_COLOUR }}>
            {[1, 2].map((sds) => (
              <path key={sds} class="noise" d={steppedBand(area, noise(-sds), noise(sds))} />
            ))}
            <path class="band" d={steppedBand(area, predicted(0), predicted(4))} />
            <path class="band strong" d={steppedBand(area, predicted(1), predicted(3))} />
            <path class="observed" style={dotSize} d={dots(area, noise(0))} />
            <path class="median" style={dotSize} d={dots(area, predicted(2))} />
          </g>
        );
      }}
    </Plot>
  );
}
