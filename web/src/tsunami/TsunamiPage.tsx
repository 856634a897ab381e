import { formatCount, formatDuration } from "../plot/format";
import { Facts, Section } from "../report/layout";
import type { TsunamiData } from "./data";
import { Gauges } from "./Gauges";
import { Maps } from "./Maps";
import "./tsunami.css";

export function TsunamiPage({ data }: { data: TsunamiData }) {
  const { tsunami: run, summary } = data;
  const shifted = run.shift.some((metres) => metres !== 0);
  return (
    <>
      <header>
        <p class="kicker">shoal tsunami</p>
        <h1>{data.title}</h1>
        <p>
          Level {summary.level}
          {run.start_time && `, from ${run.start_time} UTC`}
          {shifted &&
            `, with the source moved ${formatCount(run.shift[0])} m east and ${formatCount(run.shift[1])} m north`}
        </p>
      </header>
      <Section title="Overview">
        <Facts
          facts={[
            ["Scheme", run.degree > 0 ? `ADER-DG, degree ${run.degree}` : "Finite volumes"],
            ["Cells", run.cells.map(formatCount).join(" × ")],
            ["Simulated", formatDuration(run.end_time)],
            ["Steps", formatCount(summary.steps)],
            ["CPU time", formatDuration(summary.cpu_s)],
          ]}
        />
        {summary.notes.map((note) => (
          <p key={note}>{note}</p>
        ))}
      </Section>
      <Maps data={data} />
      <Gauges data={data} />
      <footer>Written by shoal {data.version}. The numbers are in gauges.csv, snapshots.nc and maxima.nc.</footer>
    </>
  );
}
