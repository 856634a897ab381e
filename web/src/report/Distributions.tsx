import { seriesColour } from "../plot/colours";
import { formatSignificant } from "../plot/format";
import { HistogramPlot } from "../plot/HistogramPlot";
import { Legend } from "../plot/Legend";
import { bandPath, Clipped, linePath, Plot } from "../plot/Plot";
import { integerTicks } from "../plot/ticks";
import type { Point } from "../stats/contour";
import { bulkRange, extent, type Interval, padded } from "../stats/sample";
import type { Distribution, PropagatedOutput, Quantile } from "./exploration";
import { Panel, Section } from "./layout";

const COLOUR = seriesColour(0);

/** The same for both plots of an output, so that their axes line up. */
const MARGIN = { left: 56 };

function domainOf({ values, quantiles }: Distribution): Interval {
  const places = quantiles.flatMap(({ value }) => value ?? []);
  return values.length > 0 ? padded(extent([...places, ...bulkRange(values)]), 0.03) : padded(extent(places), 0.1);
}

function ExceedancePlot({ output, distribution }: { output: PropagatedOutput; distribution: Distribution }) {
  const domain = domainOf(distribution);
  const curve = (place: (quantile: Quantile) => number) =>
    distribution.quantiles.map((quantile): Point => [place(quantile), 1 - quantile.probability]);
  return (
    <Plot
      description={`The probability that ${output.name} exceeds each value`}
      x={{ domain }}
      y={{ domain: [0, 1], title: "P(above)" }}
      height={150}
      margin={MARGIN}
    >
      {(area) => (
        <Clipped area={area}>
          <g style={{ color: COLOUR }}>
            <path
              class="band"
              d={bandPath(
                area,
                curve(({ interval }) => interval[0] ?? domain[0]),
                curve(({ interval }) => interval[1] ?? domain[1]),
              )}
            />
            <path
              class="steady"
              d={linePath(
                area,
                curve(({ value }) => value ?? 0),
              )}
            />
          </g>
          {output.exceedances.map(({ threshold }, index) => (
            <path key={index} class="mean" d={`M${area.x(threshold)} 0V${area.height}`} />
          ))}
        </Clipped>
      )}
    </Plot>
  );
}

/** For a long output, such as a series: the mean, between the lowest and the highest quantile asked for. */
function Envelope({ outputs }: { outputs: readonly PropagatedOutput[] }) {
  const known = outputs.flatMap(({ mean, quantiles }, index) =>
    mean === null ? [] : [{ index, mean, range: extent([mean, ...quantiles.flatMap(({ value }) => value ?? [])]) }],
  );
  const edge = (end: number) => known.map(({ index, range }): Point => [index, range[end]]);
  return (
    <Panel title="All outputs" detail="the mean, and the span of the quantiles">
      <Plot
        description="The mean and the quantiles of each output"
        x={{ domain: [0, outputs.length - 1], title: "Output", ticks: integerTicks }}
        y={{ domain: padded(extent(known.flatMap(({ range }) => range)), 0.05) }}
        height={220}
      >
        {(area) =>
          known.length > 0 && (
            <g style={{ color: COLOUR }}>
              <path class="band" d={bandPath(area, edge(0), edge(1))} />
              <path
                class="steady"
                d={linePath(
                  area,
                  known.map(({ index, mean }) => [index, mean]),
                )}
              />
            </g>
          )
        }
      </Plot>
    </Panel>
  );
}

export function Distributions(props: { outputs: readonly PropagatedOutput[]; distributions: readonly Distribution[] }) {
  const { outputs, distributions } = props;
  const isLong = outputs.length > distributions.length;
  return (
    <Section title="Distributions">
      {isLong && <Envelope outputs={outputs} />}
      {isLong && <h3>The first {distributions.length} outputs</h3>}
      <div class="panels levels estimates">
        {distributions.map((distribution, index) => {
          const { values } = distribution;
          const output = outputs[index];
          return (
            <Panel key={index} title={output.name} detail={`sd ${formatSignificant(output.sd, 3)}`}>
              {output.mean === null ? (
                <p class="placeholder">No solve gave a finite value.</p>
              ) : (
                <ExceedancePlot output={output} distribution={distribution} />
              )}
              {values.length > 0 && (
                <HistogramPlot
                  name={output.name}
                  values={values}
                  domain={domainOf(distribution)}
                  colour={COLOUR}
                  height={80}
                  margin={MARGIN}
                />
              )}
            </Panel>
          );
        })}
      </div>
      <Legend
        entries={[
          { label: "The probability of a larger value", mark: "steady", shape: "line", colour: COLOUR },
          { label: "Its 95% interval", mark: "band", shape: "box", colour: COLOUR },
          { label: "A threshold, or a histogram's mean", mark: "mean", shape: "line" },
        ]}
      />
    </Section>
  );
}
