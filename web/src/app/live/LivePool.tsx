import { useMemo, useState } from "preact/hooks";

import { seriesColour } from "../../plot/colours";
import { counted, formatCount, formatDuration, formatPercent, formatSignificant, MISSING } from "../../plot/format";
import { Legend } from "../../plot/Legend";
import { TimelinePlot } from "../../plot/TimelinePlot";
import { IdleGaps } from "../../report/IdleGaps";
import { Facts, Panel, Section, Table } from "../../report/layout";
import { type Interval, mean, padded, sum } from "../../stats/sample";
import { coveredPeriod, type Lane, lanesOf, utilisation } from "../../stats/schedule";
import type { PoolServer, PoolStatus, PoolView } from "./data";
import { HistoryPlot } from "./HistoryPlot";

const OUTCOMES = ["answered", "failed", "still running"];
const COLOURS = [0, 5, 4].map(seriesColour);
const BADGES: Record<PoolServer["state"], string> = {
  busy: "running",
  idle: "finished",
  starting: "submitted",
  draining: "stopped",
  down: "failed",
};

function Queue({ history: { time, waiting, running, slots, done } }: Pick<PoolView, "history">) {
  // Samples may fall close together, so a rate is taken over at least half a second.
  const rates = time.map((now, at) =>
    now - time[at - 1] >= 0.5 ? (done[at] - done[at - 1]) / (now - time[at - 1]) : null,
  );
  const panel = (title: string, ys: readonly (number | null)[], series: number, top = 1) => (
    <Panel title={title}>
      <HistoryPlot
        {...{ title, ys }}
        along="Seconds since the start"
        xs={time}
        colour={seriesColour(series)}
        spanning={[0, top]}
      />
    </Panel>
  );
  return (
    <div class="panels levels">
      {panel("Waiting", waiting, 1)}
      {panel("Running", running, 0, Math.max(...slots, 1))}
      {panel("Answers a second", rates, 2)}
    </div>
  );
}

function ServerTable({ pools }: { pools: readonly PoolStatus[] }) {
  const rows = pools.flatMap((pool) =>
    pool.servers.map((server, at) => ({
      ...server,
      name: `${pool.name && `${pool.name}: `}${server.name ?? `server ${at}`}`,
    })),
  );
  const expire = rows.some(({ seconds_left }) => seconds_left !== null);
  if (rows.length === 0) return <p class="lead">It has no servers at the moment.</p>;
  return (
    <Table label="Each server's state, work and memory" long={rows.length > 16}>
      <thead>
        <tr>
          <th class="text">Server</th>
          {["State", "Answered", "Busy for", "CPU time", "Memory", ...(expire ? ["Time left"] : [])].map((column) => (
            <th key={column}>{column}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ name, state, place, resident_bytes: bytes, last_failure, ...server }) => (
          <tr key={name}>
            <th class="text" scope="row">
              {name}
              {place && <small>{place}</small>}
              {last_failure && <small class="warning">{last_failure}</small>}
            </th>
            <td>
              <span class={`badge state-${BADGES[state]}`}>{state}</span>
            </td>
            <td>{formatCount(server.answered)}</td>
            <td>{formatDuration(server.busy_seconds)}</td>
            <td>{formatDuration(server.cpu_seconds)}</td>
            <td>{bytes === null ? MISSING : `${formatSignificant(bytes / 2 ** 20, 3)} MiB`}</td>
            {expire && <td>{formatDuration(server.seconds_left)}</td>}
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

function Recent({ view, lanes, period }: { view: PoolView; lanes: readonly Lane[]; period: Interval }) {
  const [chosen, choose] = useState<Interval>();
  // With the whole period on view, it follows the pool again.
  const zoom = [
    chosen,
    (next: Interval) => choose(next[0] <= period[0] && next[1] >= period[1] ? undefined : next),
  ] as const;
  const wording = {
    description: "Each server's latest requests over time",
    lane: "Server",
    origin: "the pool",
    laneName: (lane: number) => view.lanes?.[lane] ?? `Server ${lane}`,
    barName: ({ level }: { level: number }) => `${OUTCOMES[level]} after`,
  };
  return (
    <>
      <Section
        title="Timeline"
        lead={`The last ${counted(view.timeline.start.length, "request")}. The utilisation above is of this period.`}
      >
        <TimelinePlot {...{ lanes, period, wording, zoom }} colours={COLOURS} />
        <Legend entries={OUTCOMES.map((label, at) => ({ label, mark: "solid", shape: "box", colour: COLOURS[at] }))} />
      </Section>
      <IdleGaps lanes={lanes} asker="a client" />
    </>
  );
}

export function LivePool({ view }: { view: PoolView }) {
  const { pools, timeline } = view;
  const lanes = useMemo(() => lanesOf(timeline), [timeline]);
  const hasRequests = timeline.start.length > 0;
  const [first, last] = coveredPeriod(timeline);
  const period = padded([Math.max(first, view.known_since), last], 0);
  const total = (count: (pool: PoolStatus) => number) => formatCount(sum(pools.map(count)));
  const up = total(({ servers }) => servers.filter(({ state }) => state === "busy" || state === "idle").length);
  return (
    <>
      <Section title="Queue">
        <Facts
          facts={[
            ["Servers up", `${up} of ${total(({ servers }) => servers.length)}`],
            ["Waiting", total(({ waiting }) => waiting)],
            ["Running", total(({ running }) => running)],
            ["Answered", total(({ answered }) => answered)],
            ["Failed", total(({ errors, lost, refused }) => errors + lost + refused)],
            ["Utilisation", formatPercent(hasRequests ? mean(lanes.map((lane) => utilisation(lane, period))) : null)],
          ]}
        />
        <Queue history={view.history} />
      </Section>
      <Section title="Servers">
        <ServerTable pools={pools} />
      </Section>
      {hasRequests && <Recent {...{ view, lanes, period }} />}
    </>
  );
}
