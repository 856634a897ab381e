import { useMemo } from "preact/hooks";

import { POSTERIOR_COLOUR } from "../plot/colours";
import { counted, formatCount, formatPair } from "../plot/format";
import { HistogramPlot } from "../plot/HistogramPlot";
import { JointPlot, jointSample } from "../plot/JointPlot";
import { Legend, type LegendEntry } from "../plot/Legend";
import type { Interval } from "../stats/sample";
import { Corner, CORNER_PARAMETERS } from "./Corner";
import { Panel, Section } from "./layout";
import { axisDomain, formatEstimate, formatQuantile, type Parameter } from "./parameters";
import "./posterior.css";

const colour = POSTERIOR_COLOUR;
const MEAN_ENTRY: LegendEntry = { label: "Mean", mark: "mean", shape: "line" };
const MARGINAL_ENTRIES: LegendEntry[] = [
  { label: "95% credible interval", mark: "interval", shape: "box", colour },
  MEAN_ENTRY,
];

const meanAndSd = (parameter: Parameter) =>
  formatPair(formatEstimate(parameter, parameter.mean), "±", formatEstimate(parameter, parameter.sd));
const credibleInterval = (parameter: Parameter) =>
  formatPair(
    formatQuantile(parameter, parameter.quantiles[0]),
    "to",
    formatQuantile(parameter, parameter.quantiles[2]),
  );

function Marginal({ parameter, large }: { parameter: Parameter; large?: boolean }) {
  const { name, draws, quantiles } = parameter;
  const domain = useMemo(() => axisDomain(draws), [draws]);
  const [low, , high] = quantiles;
  const interval: Interval | undefined = low === null || high === null ? undefined : [low, high];
  return (
    <HistogramPlot {...{ name, domain, colour, interval }} values={draws} height={large ? 320 : 72} titled={large} />
  );
}

/** Stands beside the main plot, so that the two make a picture that explains itself. */
function Key({ shown, entries }: { shown: readonly Parameter[]; entries: readonly LegendEntry[] }) {
  return (
    <figcaption>
      <p class="kicker">Posterior mean ± sd</p>
      <dl>
        {shown.map((parameter, place) => (
          <div key={place}>
            <dt>{parameter.name}</dt>
            <dd class="estimate">{meanAndSd(parameter)}</dd>
            <dd>95%: {credibleInterval(parameter)}</dd>
          </div>
        ))}
      </dl>
      <Legend entries={entries} />
    </figcaption>
  );
}

function JointFigure({ shown }: { shown: readonly Parameter[] }) {
  const [first, second] = shown;
  const sample = useMemo(() => jointSample(first.draws, second.draws), [first, second]);
  const [x, y] = shown.map(({ name, draws }) => ({ title: name, domain: axisDomain(draws) }));
  const share = sample.dots.length < first.draws.length ? `${formatCount(sample.dots.length)} of ` : "";
  const label = share + counted(first.draws.length, "draw");
  const entries: LegendEntry[] =
    sample.regions.length > 0
      ? [
          { label: "50% credible region", mark: "contour inner", shape: "line", colour },
          { label: "90% credible region", mark: "contour outer", shape: "line", colour },
          { label, mark: "draws", shape: "dots" },
        ]
      : [{ label: `${label}, too alike for contours`, mark: "point", shape: "dot", colour }];
  return (
    <figure id="posterior">
      <JointPlot {...{ sample, x, y, colour }} large />
      <Key
        shown={shown}
        entries={[...entries, MEAN_ENTRY, { label: "Marginals", mark: "bars", shape: "box", colour }]}
      />
    </figure>
  );
}

interface PosteriorProps {
  parameters: readonly Parameter[];
  /** The one or two in the main plot. */
  shown: readonly Parameter[];
  onPick: (pair: number[]) => void;
  thinning: number;
}

function PairPicker({ parameters, shown, onPick }: PosteriorProps) {
  const pair = shown.map((parameter) => parameter.index);
  // Choosing the other axis's parameter swaps the axes.
  const pick = (axis: number, chosen: number) =>
    onPick(pair.map((index, at) => (at === axis ? chosen : index === chosen ? pair[axis] : index)));
  return (
    <div class="picker">
      {["Horizontal", "Vertical"].map((label, axis) => (
        <label key={label}>
          {label}
          <select value={pair[axis]} onChange={(event) => pick(axis, Number(event.currentTarget.value))}>
            {parameters.map(({ index, name }) => (
              <option key={index} value={index}>
                {name}
              </option>
            ))}
          </select>
        </label>
      ))}
    </div>
  );
}

function Marginals({ parameters }: { parameters: readonly Parameter[] }) {
  return (
    <>
      <h3>Marginals, with mean ± sd</h3>
      <div class="panels small">
        {parameters.map((parameter) => (
          <Panel key={parameter.index} title={parameter.name} detail={meanAndSd(parameter)}>
            <Marginal parameter={parameter} />
          </Panel>
        ))}
      </div>
      <Legend entries={MARGINAL_ENTRIES} />
    </>
  );
}

function countOutsideAxes(shown: readonly Parameter[]): number {
  const domains = shown.map(({ draws }) => axisDomain(draws));
  const isOutside = (draw: number) =>
    shown.some(({ draws }, axis) => draws[draw] < domains[axis][0] || draws[draw] > domains[axis][1]);
  return shown[0].draws.filter((_, draw) => isOutside(draw)).length;
}

export function Posterior(props: PosteriorProps) {
  const { parameters, shown, thinning } = props;
  const marginals = useMemo(
    () => parameters.length > CORNER_PARAMETERS && <Marginals parameters={parameters} />,
    [parameters],
  );
  const outside = countOutsideAxes(shown);
  return (
    <Section title="Posterior">
      {parameters.length > 2 && <PairPicker {...props} />}
      {shown.length === 2 ? (
        <JointFigure shown={shown} />
      ) : (
        <figure id="posterior">
          <Marginal parameter={shown[0]} large />
          <Key shown={shown} entries={MARGINAL_ENTRIES} />
        </figure>
      )}
      <p class="caption">
        Draws of the finest level, from all chains.
        {shown.length === 2 &&
          " A credible region is the densest one, by a kernel estimate, that holds its share of them."}
        {thinning > 1 && ` The plots use one draw in ${formatCount(thinning)}; the estimates use all.`}
        {outside > 0 && ` The axes leave out ${counted(outside, "outlying draw")}.`}
      </p>
      {parameters.length > 2 && <Corner parameters={parameters} shown={shown} />}
      {marginals}
    </Section>
  );
}
