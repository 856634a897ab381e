import { seriesColour } from "../../plot/colours";
import { counted, formatCount, formatSignificant, formatToError } from "../../plot/format";
import { Legend } from "../../plot/Legend";
import { type Area, Clipped, pixels, Plot } from "../../plot/Plot";
import { Pointing } from "../../plot/Pointing";
import { integerTicks } from "../../plot/ticks";
import { hasWidth } from "../../stats/sample";
import { useQuery } from "../api";
import { Loaded } from "../controls/layout";
import { zoomBox } from "./changes";
import { Chart } from "./Chart";
import { axisOf, type Choices, sliceOf, zoomsIn } from "./choices";
import type { Bins } from "./data";
import { listLink, plotHeight, Tip } from "./groups";

function Bars({ choices, data }: { choices: Choices; data: Bins }) {
  const { value } = choices;
  const { edges, heights, outside } = data;
  const x = axisOf(choices, value, edges, { margin: 0.02 });
  const floor = choices.query.getAll("log").includes("count") ? 0.5 : 0;
  const y = axisOf(choices, "count", [floor, 1.05 * Math.max(1, ...heights)], {
    title: choices.analyzer ? "analyses" : "runs",
    margin: 0,
  });
  const barsIn = (area: Area) =>
    heights.flatMap((height, bin) => {
      const [left, right] = [bin, bin + 1].map((edge) => pixels(area.x(x.place(edges[edge]))));
      const top = pixels(area.y(y.place(height)));
      if (height === 0 || Number.isNaN(left + right)) return [];
      return {
        bin,
        left,
        right,
        x: (left + right) / 2,
        y: top,
        outline: `M${left} ${area.height}V${top}H${right}V${area.height}Z`,
      };
    });

  function describe({ bin, outline }: { bin: number; outline: string }) {
    const [low, high] = edges.slice(bin);
    const range = [low, high].map((edge) => formatToError(edge, (high - low) / 10)).join(" to ");
    const conditions = [`${value}>=${low}`, `${value}${bin + 1 === heights.length ? "<=" : "<"}${high}`];
    return {
      outline,
      href: listLink(choices, choices.analyzer ? "sets" : "runs", conditions),
      tip: (
        <Tip
          rows={[
            [x.title, range],
            [y.title, formatCount(heights[bin])],
          ]}
        >
          {choices.analyzer ? "Opens the sets" : "Opens these runs"}
        </Tip>
      ),
    };
  }

  const spread = data.sd === null ? "" : `, standard deviation ${formatSignificant(data.sd, 3)}`;
  const notes = [
    ...(data.mean === null ? [] : [{ text: `Mean ${formatToError(data.mean, data.sd && data.sd / 100)}${spread}.` }]),
    ...(outside > 0 ? [{ text: `The axis leaves out ${counted(outside, "value")}.`, warns: true }] : []),
  ];
  const table = () => [["from", "to", "count"], ...heights.map((height, bin) => [edges[bin], edges[bin + 1], height])];
  const hasMean = !Number.isNaN(x.place(data.mean));
  return (
    <Chart {...{ choices, notes, table }} jobs={data} values={[value]} axes={[x, y]} zoomable={[x]}>
      <Plot
        description={`Histogram of ${x.title}`}
        x={x}
        y={y.isLog ? y : { ...y, ticks: integerTicks }}
        height={plotHeight}
        overlay={(area) => (
          <Pointing
            {...{ area, describe }}
            spots={barsIn(area)}
            distance={({ left, right }, [across]) => (across >= left && across <= right ? 0 : Infinity)}
            onZoom={({ across }) => zoomBox(choices, x, y)({ across })}
          />
        )}
      >
        {(area) => (
          <Clipped area={area}>
            <path
              class="bars"
              style={{ color: seriesColour(0) }}
              d={barsIn(area)
                .map(({ outline }) => outline)
                .join("")}
            />
            {hasMean && <path class="mean" d={`M${area.x(x.place(data.mean))} 0V${area.height}`} />}
          </Clipped>
        )}
      </Plot>
      {hasMean && <Legend entries={[{ label: "Mean", mark: "mean", shape: "line" }]} />}
    </Chart>
  );
}

/** The server counts, so zooming asks for finer bins. */
export function ReplicatePlot({ choices }: { choices: Choices }) {
  const { value, query } = choices;
  const log = query.getAll("log").includes(value);
  const zoom = zoomsIn(query).get(value);
  const [low, high] = zoom && hasWidth(zoom) && !(log && zoom[0] <= 0) ? zoom : [];
  const request = { ...sliceOf(choices), value, low, high, log: log || null, bins: query.get("bins") };
  const answer = useQuery<Bins>("api/histogram", request, { keep: true });
  const fits = answer.data !== undefined && value in answer.data.missing;
  return (
    <Loaded answer={fits ? answer : { ...answer, data: undefined }}>{(data) => <Bars {...{ choices, data }} />}</Loaded>
  );
}
