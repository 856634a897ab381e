import { useMemo, useState } from "preact/hooks";

import type { StudySummary, Timeline } from "../data";
import { levelColour } from "../plot/colours";
import { counted, formatCount, formatDuration, formatPercent } from "../plot/format";
import { Legend, type LegendEntry } from "../plot/Legend";
import { TimelinePlot, type TimelineWording } from "../plot/TimelinePlot";
import { type Interval, mean, padded } from "../stats/sample";
import { coveredPeriod, lanesOf, utilisation } from "../stats/schedule";
import { IdleGaps } from "./IdleGaps";
import { Facts, Section } from "./layout";

const WORDING: TimelineWording = {
  description: "Each server's solves over time, coloured by level",
  lane: "Server",
  origin: "the study",
  laneName: (server) => `Server ${server}`,
  barName: ({ level }) => `a level ${level} solve of`,
};

export function Servers({ timeline, summary }: { timeline: Timeline; summary: StudySummary }) {
  const lanes = useMemo(() => lanesOf(timeline), [timeline]);
  const zoom = useState<Interval>();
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
        <TimelinePlot lanes={lanes} period={period} colours={colours} wording={WORDING} zoom={zoom} />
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
      <IdleGaps lanes={lanes} asker="the study" />
    </>
  );
}
