import { useMemo } from "preact/hooks";

import { POSTERIOR_COLOUR } from "../plot/colours";
import { fullHeightPerCount, stepsPath } from "../plot/HistogramPlot";
import { JointMarks, jointSample } from "../plot/JointPlot";
import { type Area, BottomAxis, Clipped, LeftAxis, scale, Sized } from "../plot/Plot";
import { linearTicks, ticksThatFit, widestLabel } from "../plot/ticks";
import { histogram } from "../stats/histogram";
import { indices, thinned } from "../stats/sample";
import { axisDomain, type Parameter } from "./parameters";

export const CORNER_PARAMETERS = 6;
const MOST_DRAWS = 4000;
const GAP = 8;
const LARGEST_CELL = 250;
const BOTTOM = 46;

function Cells({ parameters, width }: { parameters: readonly Parameter[]; width: number }) {
  const { domains, histograms, samples } = useMemo(() => {
    const kept = parameters.map(({ draws }) => thinned(draws, MOST_DRAWS));
    return {
      domains: parameters.map(({ draws }) => axisDomain(draws)),
      histograms: parameters.map(({ draws }) => histogram(draws)),
      samples: kept.map((ys, row) => kept.slice(0, row).map((xs) => jointSample(xs, ys, 600))),
    };
  }, [parameters]);
  const count = parameters.length;
  const yTicks = domains.map((domain) => linearTicks(domain, 4));
  const left = Math.max(...yTicks.slice(1).map(widestLabel)) + 32;
  const pitch = Math.max(Math.floor(Math.min((width - left) / count, LARGEST_CELL)), 2 * GAP);
  const size = pitch - GAP;
  const area = (column: number, row: number): Area => ({
    width: size,
    height: size,
    x: scale(domains[column], 0, size),
    y: scale(row === column ? [0, 1] : domains[row], size, 0),
  });
  const cell = (column: number, row: number) => (
    <g key={column} transform={`translate(${column * pitch} ${row * pitch})`}>
      <path class="frame" d={`M0 0H${size}V${size}H0Z`} />
      {row === column ? (
        <Clipped area={area(row, row)}>
          <path class="bars" d={stepsPath(area(row, row), histograms[row], fullHeightPerCount(histograms[row]))} />
        </Clipped>
      ) : (
        <JointMarks area={area(column, row)} sample={samples[row][column]} />
      )}
      {row === count - 1 && (
        <BottomAxis
          area={area(column, row)}
          ticks={ticksThatFit(linearTicks, domains[column], size)}
          title={parameters[column].name}
          reach={[0, size]}
        />
      )}
      {column === 0 && row > 0 && (
        <LeftAxis area={area(column, row)} ticks={yTicks[row]} title={parameters[row].name} room={left} />
      )}
    </g>
  );
  return (
    <svg viewBox={`0 0 ${width} ${count * pitch + BOTTOM}`} role="img" aria-label="Corner plot">
      <g transform={`translate(${left} 1)`} style={{ color: POSTERIOR_COLOUR }}>
        {indices(count).map((row) => (
          <g key={row}>{indices(row + 1).map((column) => cell(column, row))}</g>
        ))}
      </g>
    </svg>
  );
}

/** Every pair of the parameters or, if they are many, of the chosen pair and the first others. */
export function Corner({ parameters, shown }: { parameters: readonly Parameter[]; shown: readonly Parameter[] }) {
  const partial = parameters.length > CORNER_PARAMETERS;
  const chosen = useMemo(
    () => [...new Set([...shown, ...parameters])].slice(0, CORNER_PARAMETERS).sort((a, b) => a.index - b.index),
    [parameters, shown],
  );
  return (
    <>
      <h3>Corner plot</h3>
      <Sized>{(width) => <Cells parameters={partial ? chosen : parameters} width={width} />}</Sized>
      <p class="caption">
        Each pair of parameters with its 50% and 90% credible regions, and on the diagonal each one's histogram.
        {partial && ` These are ${CORNER_PARAMETERS} of ${parameters.length}, with the two chosen above.`}
      </p>
    </>
  );
}
