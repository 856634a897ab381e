import { useMemo } from "preact/hooks";

import type { LevelSummary } from "../data";
import { levelColour } from "../plot/colours";
import { HistogramPlot } from "../plot/HistogramPlot";
import { JointPlot, jointSample } from "../plot/JointPlot";
import { Legend, type LegendEntry } from "../plot/Legend";
import { Panel, Section, Swatch } from "./layout";
import { type Parameter, sharedDomain } from "./parameters";

interface ProposalsProps {
  levels: readonly LevelSummary[];
  proposals: number[][][];
  shown: readonly Parameter[];
}

/** A plot for each level, on shared axes; null for a level without states. */
function levelPlots({ levels, proposals, shown }: ProposalsProps) {
  const finest = levels.length - 1;
  const samples = levels.map((_, level) =>
    shown.map(({ index, draws }) => (level === finest ? draws : (proposals[level]?.[index] ?? []))),
  );
  const sampled = samples.filter(([values]) => values.length > 0);
  const [x, y] = shown.map(({ name }, axis) => ({
    title: name,
    domain: sharedDomain(sampled.map((sample) => sample[axis])),
  }));
  const posterior = shown.length === 2 ? jointSample(shown[0].draws, shown[1].draws) : undefined;
  return samples.map(([xs, ys], level) => {
    if (xs.length === 0) return null;
    const colour = levelColour(level, levels.length);
    if (!posterior) {
      const reference = level === finest ? undefined : shown[0].draws;
      return (
        <HistogramPlot
          key={level}
          {...{ colour, reference }}
          name={x.title}
          domain={x.domain}
          values={xs}
          height={150}
          titled
        />
      );
    }
    if (level === finest) return <JointPlot key={level} {...{ x, y, colour }} sample={posterior} />;
    return <JointPlot key={level} {...{ x, y, colour }} sample={jointSample(xs, ys)} reference={posterior} />;
  });
}

const JOINT_ENTRIES: LegendEntry[] = [
  { label: "50% of the level's states", mark: "contour inner", shape: "line" },
  { label: "90%", mark: "contour outer", shape: "line" },
  { label: "90% of the posterior", mark: "reference", shape: "line" },
];
const HISTOGRAM_ENTRIES: LegendEntry[] = [{ label: "Posterior", mark: "reference", shape: "line" }];

export function Proposals(props: ProposalsProps) {
  const { levels, proposals, shown } = props;
  const plots = useMemo(() => (levels.length > 1 ? levelPlots(props) : []), [levels, proposals, shown]);
  if (plots.length === 0) return null;
  const role = (level: number) =>
    level === levels.length - 1 ? "posterior" : levels[level].skipped ? "skipped" : "proposals";
  return (
    <Section
      title="Proposals of the coarser levels"
      lead="A coarser level only proposes moves to the next, so its states are not a posterior. The closer they lie to the posterior, the fewer fine solves are wasted. The panels share their parameter axes."
    >
      <div class="panels levels">
        {levels.map(({ description }, level) => (
          <Panel
            key={level}
            title={
              <>
                <Swatch colour={levelColour(level, levels.length)} />
                Level {level}: {role(level)}
              </>
            }
            detail={description}
          >
            {plots[level] ?? <p class="placeholder">No states after warm-up.</p>}
          </Panel>
        ))}
      </div>
      <Legend
        entries={[
          ...(shown.length === 2 ? JOINT_ENTRIES : HISTOGRAM_ENTRIES),
          { label: "The level's mean", mark: "mean", shape: "line" },
        ]}
      />
    </Section>
  );
}
