import type { TraceData, TracedServer } from "../data";
import { formatCount, formatDuration, formatPercent, formatSignificant, MISSING } from "../plot/format";
import { Facts, Section, Table } from "../report/layout";
import { Timelines } from "./Timelines";

function Resources({ servers }: { servers: readonly TracedServer[] }) {
  return (
    <Section title="CPU and memory" lead="They are measured every few seconds, for the servers that shoal started.">
      <Table label="Each server's work, CPU time and memory" long={servers.length > 16}>
        <thead>
          <tr>
            <th class="text">Server</th>
            {["Lane", "Evaluations", "CPU time", "Peak memory"].map((column) => (
              <th key={column}>{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {servers.map(({ name, points, cpu_seconds, peak_resident_bytes: bytes }, lane) => (
            <tr key={lane}>
              <th class="text" scope="row">
                {name}
              </th>
              <td>{lane}</td>
              <td>{formatCount(points)}</td>
              <td>{formatDuration(cpu_seconds)}</td>
              <td>{bytes === null ? MISSING : `${formatSignificant(bytes / 2 ** 20, 3)} MiB`}</td>
            </tr>
          ))}
        </tbody>
      </Table>
    </Section>
  );
}

export function TracePage({ data }: { data: TraceData }) {
  const { trace, servers } = data;
  return (
    <>
      <header>
        <p class="kicker">shoal trace</p>
        <h1>{data.title}</h1>
        <p>Began {trace.began}</p>
      </header>
      <Section title="Overview">
        <Facts
          facts={[
            ["Utilisation", formatPercent(trace.utilisation)],
            ["Period", formatDuration(trace.period_seconds)],
            ["Servers", formatCount(servers.length)],
            ["Clients", formatCount(trace.clients)],
            ["Evaluations", formatCount(trace.points)],
            ["Lost attempts", formatCount(trace.lost)],
          ]}
        />
      </Section>
      {trace.requests > 0 && <Timelines data={data} />}
      {servers.length > 0 && <Resources servers={servers} />}
      <footer>Written by shoal {data.version}.</footer>
    </>
  );
}
