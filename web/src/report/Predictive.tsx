import type { OutputFit, PredictiveCheck, Statistic } from "../data";
import { POSTERIOR_COLOUR } from "../plot/colours";
import { counted, formatCount, formatPercent } from "../plot/format";
import { fullHeightPerCount, stepsPath } from "../plot/HistogramPlot";
import { Legend, type LegendEntry } from "../plot/Legend";
import { Clipped, dotsPath, linePath, Plot } from "../plot/Plot";
import { countInBins, type Histogram, histogram } from "../stats/histogram";
import { bulkRange, extent, type Interval, padded } from "../stats/sample";
import { Panel, Section } from "./layout";

const colour = POSTERIOR_COLOUR;
const SUSPICIOUS_SHARE = 0.01;
const SHARE_BINS = 10;
const REPLICATES_ENTRY: LegendEntry = { label: "Simulated data", mark: "bars", shape: "box", colour };

function Discrepancies({ pairs }: { pairs: PredictiveCheck["chi_squares"] }) {
  const [observed, simulated] = [0, 1].map((axis) => bulkRange(pairs.map((pair) => pair[axis])));
  const domain = padded(extent([...observed, ...simulated]), 0.05);
  return (
    <Plot
      description="Misfit of simulated data against that of the observed"
      x={{ domain, title: "χ² of the observed data" }}
      y={{ domain, title: "χ² of simulated data" }}
      height={(width) => Math.min(width, 300)}
    >
      {(area) => (
        <Clipped area={area}>
          <path class="draws tinted" style={{ color: colour }} d={dotsPath(area, pairs)} />
          <path class="mean" d={`M0 ${area.height}L${area.width} 0`} />
        </Clipped>
      )}
    </Plot>
  );
}

function Replicates({ output, values }: { output: OutputFit; values: readonly number[] }) {
  const bins = histogram(values);
  const domain = padded(extent([...bulkRange(values), output.observed]), 0.06);
  return (
    <Plot description={`Simulated values of ${output.name}`} x={{ domain }} height={96}>
      {(area) => (
        <g style={{ color: colour }}>
          <path class="bars" d={stepsPath(area, bins, fullHeightPerCount(bins))} />
          <path class="datum" d={`M${area.x(output.observed)} 0V${area.height}`} />
        </g>
      )}
    </Plot>
  );
}

function Shares({ shares }: { shares: readonly number[] }) {
  const percents = shares.map((share) => 100 * share);
  const domain: Interval = [0, 100];
  const bins: Histogram = countInBins(percents, domain, SHARE_BINS);
  const even = shares.length / SHARE_BINS;
  return (
    <Plot
      description="Where the observations fall among their simulated values"
      x={{ domain, title: "Simulated values below the observation (%)" }}
      y={{ domain: [0, 1.15 * Math.max(...bins.counts)], title: "Observations" }}
      height={(width) => Math.min(width, 300)}
    >
      {(area) => (
        <g style={{ color: colour }}>
          <path class="bars" d={stepsPath(area, bins, 1)} />
          <path
            class="mean"
            d={linePath(
              area,
              domain.map((x) => [x, even]),
            )}
          />
        </g>
      )}
    </Plot>
  );
}

interface PredictiveProps {
  check: PredictiveCheck | null;
  outputs: readonly OutputFit[];
  pValue: Statistic;
}

export function Predictive({ check, outputs, pValue }: PredictiveProps) {
  if (check === null || pValue === null) return null;
  const inside = check.shares_below.filter((share) => Math.abs(share - 0.5) <= 0.475).length;
  const lead = (
    <>
      Data simulated from the posterior, noise included, should look like the observed. They fit their own draw worse
      than the observed do in {formatPercent(pValue)} of the draws, and their 95% intervals hold {formatCount(inside)}{" "}
      of {counted(outputs.length, "observation")}.{" "}
      {pValue < SUSPICIOUS_SHARE && <strong class="warning">The model is wrong, or the noise is understated.</strong>}
      {pValue > 1 - SUSPICIOUS_SHARE && (
        <strong class="warning">The fit is too good: the noise may be overstated.</strong>
      )}
    </>
  );
  return (
    <Section title="Posterior predictive check" lead={lead}>
      <div class="predictive">
        <Discrepancies pairs={check.chi_squares} />
        {check.replicates.length > 0 ? (
          <div>
            <div class="panels small">
              {check.replicates.map((values, index) => (
                <Panel key={index} title={outputs[index].name}>
                  <Replicates output={outputs[index]} values={values} />
                </Panel>
              ))}
            </div>
            <Legend entries={[REPLICATES_ENTRY, { label: "Observed", mark: "datum", shape: "line" }]} />
          </div>
        ) : (
          <Shares shares={check.shares_below} />
        )}
      </div>
      <p class="caption">
        Each dot is a draw. If the model and the noise are right, a fair share of them lies on either side of the
        diagonal
        {check.replicates.length === 0 && ", and the histogram is flat"}.
      </p>
    </Section>
  );
}
