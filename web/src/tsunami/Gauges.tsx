import { useState } from "preact/hooks";

import { seriesColour } from "../plot/colours";
import { formatToPlace, leadingPlace, MISSING, timeUnit } from "../plot/format";
import { Legend } from "../plot/Legend";
import { dotsPath, linePath, Plot } from "../plot/Plot";
import { Panel, Section, Table } from "../report/layout";
import { extent, padded } from "../stats/sample";
import type { GaugeSummary, Peak, Run, Series, TsunamiData } from "./data";

const FIRST_PLOTS = 12;
const [SIMULATED, OBSERVED] = [seriesColour(0), "var(--ink)"];
const NO_PEAK = { last_step: "Still rising at the end", no_wave: "No wave" };

function GaugePlot({ gauge, peaks, endTime }: { gauge: Run["gauges"][number]; peaks: GaugeSummary; endTime: number }) {
  const unit = timeUnit(endTime);
  const points = ({ times, heights }: Series) => times.map((time, at) => [time / unit.seconds, heights[at]] as const);
  const top = (peak?: Peak) =>
    peak?.flag === null ? points({ times: [peak.peak_time_s ?? 0], heights: [peak.peak_height_m ?? 0] }) : [];
  const heights = [...gauge.simulated.heights, ...(gauge.observed?.heights ?? [])];
  return (
    <Plot
      description={`Surface at gauge ${peaks.name}`}
      x={{ domain: [0, endTime / unit.seconds], title: `Time (${unit.name})` }}
      y={{ domain: padded(extent(heights), 0.08), title: "Surface (m)" }}
      height={190}
      margin={{ left: 68 }}
    >
      {(area) => (
        <>
          {gauge.observed && (
            <g style={{ color: OBSERVED }}>
              <path class="record" d={linePath(area, points(gauge.observed))} />
              <path class="point" d={dotsPath(area, top(peaks.observed))} />
            </g>
          )}
          <g style={{ color: SIMULATED }}>
            <path class="wave" d={linePath(area, points(gauge.simulated))} />
            <path class="point" d={dotsPath(area, top(peaks))} />
          </g>
        </>
      )}
    </Plot>
  );
}

function PeakTable({ gauges, endTime }: { gauges: readonly GaugeSummary[]; endTime: number }) {
  const compared = gauges.some((gauge) => gauge.observed);
  const timePlace = Math.min(leadingPlace(endTime) - 3, 0);
  const heightPlace = leadingPlace(Math.max(...gauges.map((gauge) => gauge.peak_height_m ?? 0)) || 1) - 3;
  const numbers = (time: number | null, height: number | null) => (
    <>
      <td>{formatToPlace(time, timePlace)}</td>
      <td>{formatToPlace(height, heightPlace)}</td>
    </>
  );
  const remark = (text: string) => (
    <td class="remark" colSpan={2}>
      {text}
    </td>
  );
  const cells = (peak?: Peak) =>
    !peak ? remark(MISSING) : peak.flag ? remark(NO_PEAK[peak.flag]) : numbers(peak.peak_time_s, peak.peak_height_m);
  const difference = (gauge: GaugeSummary, key: "peak_time_s" | "peak_height_m") =>
    (gauge[key] ?? NaN) - (gauge.observed?.[key] ?? NaN);
  const groups = compared ? ["Simulated peak", "Observed peak", "Difference"] : ["Simulated peak"];
  return (
    <Table label="Each gauge's peak" long={gauges.length > 16}>
      <thead>
        <tr class="groups">
          <td />
          {groups.map((group) => (
            <th key={group} colSpan={2}>
              <span>{group}</span>
            </th>
          ))}
        </tr>
        <tr>
          <th class="text">Gauge</th>
          {groups.flatMap((group) => ["Time (s)", "Height (m)"].map((name) => <th key={group + name}>{name}</th>))}
        </tr>
      </thead>
      <tbody>
        {gauges.map((gauge) => (
          <tr key={gauge.name}>
            <th class="text" scope="row">
              {gauge.name}
            </th>
            {cells(gauge)}
            {compared && cells(gauge.observed)}
            {compared && numbers(difference(gauge, "peak_time_s"), difference(gauge, "peak_height_m"))}
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

export function Gauges({ data }: { data: TsunamiData }) {
  const { tsunami: run, summary } = data;
  const [plots, setPlots] = useState(FIRST_PLOTS);
  const observed = run.gauges.some((gauge) => gauge.observed);
  return (
    <Section title="Gauges">
      <div class="panels wide">
        {run.gauges.slice(0, plots).map((gauge, index) => (
          <Panel key={index} title={summary.gauges[index].name}>
            <GaugePlot gauge={gauge} peaks={summary.gauges[index]} endTime={run.end_time} />
          </Panel>
        ))}
      </div>
      <Legend
        entries={[
          { label: "Simulated", mark: "wave", shape: "line", colour: SIMULATED },
          ...(observed
            ? [{ label: "Observed, without the tide", mark: "record", shape: "line", colour: OBSERVED } as const]
            : []),
          { label: "Peak", mark: "point", shape: "dot", colour: "var(--muted)" },
        ]}
      />
      {plots < run.gauges.length && (
        <button class="more" onClick={() => setPlots(4 * plots)}>
          Show more of the {run.gauges.length} gauges
        </button>
      )}
      <h3>Peaks</h3>
      <PeakTable gauges={summary.gauges} endTime={run.end_time} />
    </Section>
  );
}
