import { useMemo, useState } from "preact/hooks";

import type { TraceData } from "../data";
import { SERIES_COLOURS, seriesColour } from "../plot/colours";
import { counted } from "../plot/format";
import { Legend } from "../plot/Legend";
import { TimelinePlot } from "../plot/TimelinePlot";
import { IdleGaps } from "../report/IdleGaps";
import { Section } from "../report/layout";
import { chainsOf, grouped } from "../stats/chains";
import { extent, type Interval, padded } from "../stats/sample";
import { coveredPeriod, lanesOf } from "../stats/schedule";

const MOST_CLIENT_LANES = 200;
const WAITING_COLOUR = "var(--rule)";

/** Each request's group, and each group's name. */
function named(column: readonly number[], names: readonly string[], limit: number) {
  const { groups, values, hasRest } = grouped(column, limit);
  return { groups, labels: [...values.map((value) => names[value]), ...(hasRest ? ["all others"] : [])] };
}

function Key({ labels, colours }: { labels: readonly string[]; colours: readonly string[] }) {
  return <Legend entries={labels.map((label, at) => ({ label, mark: "solid", shape: "box", colour: colours[at] }))} />;
}

export function Timelines({ data }: { data: TraceData }) {
  const { timeline } = data;
  const zoom = useState<Interval>();
  const [byClient, setByClient] = useState(false);
  const clients = useMemo(() => data.clients.map((name) => name || "the study"), [data]);
  const kinds = useMemo(() => named(timeline.level, data.kinds, SERIES_COLOURS), [data]);
  const shown = useMemo(() => (byClient ? named(timeline.client, clients, SERIES_COLOURS) : kinds), [data, byClient]);
  const lanes = useMemo(() => lanesOf({ ...timeline, level: shown.groups }), [shown]);
  const askers = useMemo(() => named(timeline.client, clients, MOST_CLIENT_LANES), [data]);
  const chains = useMemo(
    () =>
      chainsOf({ ...timeline, level: kinds.groups, client: askers.groups }, askers.labels.length, kinds.labels.length),
    [data],
  );
  const period = padded([extent(timeline.arrival)[0], coveredPeriod(timeline)[1]], 0);
  const colours = shown.labels.map((_, at) => seriesColour(at));
  const chainLabels = [...kinds.labels, "waiting in the queue"];
  const chainColours = [...kinds.labels.map((_, at) => seriesColour(at)), WAITING_COLOUR];
  return (
    <>
      <Section title="Servers">
        <p class="lead">
          <label>
            Colour by{" "}
            <select onChange={(event) => setByClient(event.currentTarget.value === "client")}>
              <option value="kind">model and config</option>
              <option value="client">client</option>
            </select>
          </label>
        </p>
        <TimelinePlot
          {...{ lanes, period, colours, zoom }}
          wording={{
            description: "Each server's requests over time",
            lane: "Server",
            origin: "the trace",
            laneName: (server) => data.servers[server].name,
            barName: ({ level }) => `${shown.labels[level]} for`,
          }}
        />
        <Key labels={shown.labels} colours={colours} />
        {timeline.omitted > 0 && (
          <p class="caption">Left out of the plots: the last {counted(timeline.omitted, "request")}.</p>
        )}
      </Section>
      <Section
        title="Clients"
        lead="Each client's chain of requests. Between them the client itself computes. Both timelines zoom together."
      >
        <TimelinePlot
          {...{ lanes: chains, period, colours: chainColours, zoom }}
          wording={{
            description: "Each client's requests over time",
            lane: "Client",
            origin: "the trace",
            laneName: (client) => askers.labels[client],
            barName: ({ level }) => `${chainLabels[level]} for`,
          }}
        />
        <Key labels={chainLabels} colours={chainColours} />
        <p class="caption">“Busy” is the share of the period on view in which the client had a request open.</p>
      </Section>
      <IdleGaps lanes={lanes} asker="a client" />
    </>
  );
}
