import { useMemo } from "preact/hooks";

import type { Summary, Timeline } from "../data";
import { levelColour } from "../plot/colours";
import { counted, formatCount, formatDuration, formatPercent } from "../plot/format";
import { GapPlot } from "../plot/GapPlot";
import { Legend, type LegendEntry } from "../plot/Legend";
import { TimelinePlot } from "../plot/TimelinePlot";
import { ascending, mean, padded, quantile } from "../stats/sample";
import { coveredPeriod, idleGaps, type Lane, lanesOf, utilisation } from "../stats/schedule";
import { Facts, Section } from "./layout";

function IdleGaps({ lanes }: { lanes: readonly Lane[] }) {
  const gaps = idleGaps(lanes);
  if (gaps.length === 0) return null;
  const sorted = ascending(gaps);
  const marks = [
    { name: "Median", seconds: quantile(sorted, 0.5) },
    { name: "99th percentile", seconds: quantile(sorted, 0.99) },
  ];
  const positive = gaps.filter((gap) => gap > 0);
  const zeros = gaps.length - positive.length;
  return (
    <Section
      title="Idle gaps"
      lead="The time from the end of one solve to the start of the next on the same server. It includes any wait for the sampler to ask for that solve."
    >
      <Facts
        facts={[
          ...marks.map(({ name, seconds }) => [name, formatDuration(seconds, 2)] as const),
          ["Longest", formatDuration(quantile(sorted, 1), 2)],
          ["Gaps", formatCount(gaps.length)],
        ]}
      />
      {positive.length > 0 && <GapPlot gaps={positive} marks={marks.filter(({ seconds }) => seconds > 0)} />}
      {zeros > 0 && (
        <p class="caption">The logarithmic axis leaves out {counted(zeros, "gap")} of zero; the percentiles do not.</p>
      )}
    </Section>
  );
}

export function Servers({ timeline, summary }: { timeline: Timeline; summary: Summary }) {
  const lanes = useMemo(() => lanesOf(timeline), [timeline]);
  const { levels, reused_solves } = summary;
  const reused =
    reused_solves > 0 && ` Not shown: ${counted(reused_solves, "solve")} taken from the log of an earlier run.`;
  if (timeline.start.length === 0) {
    return (
      <Section title="Servers">
        <p class="lead">No server solved anything in this run.{reused}</p>
      </Section>
    );
  }
  const period = padded(coveredPeriod(timeline), 0);
  const colours = levels.map((_, level) => levelColour(level, levels.length));
  const present = new Set(timeline.level);
  const entries = levels.flatMap(({ description }, level): LegendEntry[] =>
    present.has(level)
      ? [{ label: `Level ${level}: ${description}`, mark: "solid", shape: "box", colour: colours[level] }]
      : [],
  );
  return (
    <>
      <Section title="Servers">
        <Facts
          facts={[
            ["Utilisation", formatPercent(mean(lanes.map((lane) => utilisation(lane, period))))],
            ["Servers", formatCount(lanes.length)],
            ["Solves", formatCount(timeline.start.length)],
            ["Period", formatDuration(period[1] - period[0])],
          ]}
        />
        <TimelinePlot lanes={lanes} period={period} colours={colours} />
        <Legend entries={entries} />
        <p class="caption">
          Utilisation is the share of the period that the servers spent solving; “Busy” is that of one server in the
          period on view. Where solves are narrower than a pixel, a bar's height is divided by each level's share of the
          time.
          {levels.some((level) => level.surrogate) && " Surrogates run inside shoal, not on a server."}
          {timeline.omitted > 0 &&
            ` Left out here and in the idle gaps: the last ${counted(timeline.omitted, "solve")}.`}
          {reused}
        </p>
      </Section>
      <IdleGaps lanes={lanes} />
    </>
  );
}
