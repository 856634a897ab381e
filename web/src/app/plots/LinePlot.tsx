import { SERIES_COLOURS, seriesColour, shadeColour, shadeOf } from "../../plot/colours";
import { dimensionOf } from "../../plot/dimension";
import { Legend, type LegendEntry } from "../../plot/Legend";
import { type Area, Clipped, pixels, Plot } from "../../plot/Plot";
import { Pointing } from "../../plot/Pointing";
import { indices, thinned } from "../../stats/sample";
import { zoomBox } from "./changes";
import { Chart } from "./Chart";
import { axisOf } from "./choices";
import { coordinateOf, type Group, labelOf, shortText, tableOf } from "./data";
import { describeGroup, type GroupSpot, type GroupsProps, isWithin, joinedPaths, plotHeight } from "./groups";
import { groupNotes } from "./notes";

/** Past these, dots shrink, and a line through them would hide them. */
const [MANY_POINTS, MOST_JOINED] = [300, 1000];

/** The series of each group, counted in the order of their values, and the legend. */
function seriesOf({ by, groups }: GroupsProps["data"]) {
  const valueOf = (group: Group) => (by.length > 1 ? coordinateOf(group.at[1]) : 0);
  const { place } = dimensionOf({ name: "", title: "", values: groups.map(valueOf) });
  const examples = [...new Map(groups.map((group) => [valueOf(group), group]))].sort(([a], [b]) => place(a) - place(b));
  const ranks = new Map(examples.map(([value], rank) => [value, rank]));
  const count = examples.length;
  const shade = (rank: number) => shadeOf(0.12 + (0.8 * rank) / (count - 1));
  const keyOf = count <= SERIES_COLOURS ? (rank: number) => rank : shade;
  const colourOf = count <= SERIES_COLOURS ? seriesColour : shadeColour;
  const listed = new Set([...thinned(indices(count - 1), 11), count - 1]);
  const legend = [...listed].map((rank): LegendEntry => {
    const label = `${labelOf(by[1] ?? "")} = ${shortText(examples[rank]?.[1].at[1])}`;
    return { label, mark: "point", shape: "dot", colour: colourOf(keyOf(rank)) };
  });
  const rankOf = (group: Group) => ranks.get(valueOf(group)) ?? 0;
  return { count, rankOf, keyOf, colourOf, legend: by.length > 1 && count > 0 ? legend : [] };
}

export function LinePlot({ value, ...props }: GroupsProps & { value: string }) {
  const { choices, data } = props;
  const valued = data.groups.filter((group) => group.values[value].mean !== null);
  const ends = (group: Group) => {
    const { mean, se } = group.values[value];
    return [-1, 0, 1].map((side) => (mean ?? NaN) + side * (se ?? 0));
  };
  const x = axisOf(
    choices,
    data.by[0],
    data.groups.map(({ at }) => coordinateOf(at[0])),
  );
  const y = axisOf(choices, value, valued.flatMap(ends), { margin: 0.06 });
  const series = seriesOf(data);
  const isPlaced = (group: Group) => !Number.isNaN(x.place(coordinateOf(group.at[0])) + y.place(ends(group)[1]));
  const placed = valued.filter(isPlaced);
  const isJoined = !x.isText && placed.length / series.count <= MOST_JOINED;

  /** Along text, series stand side by side. */
  const shift = (group: Group) => (x.isText ? (0.5 * (series.rankOf(group) + 0.5)) / series.count - 0.25 : 0);
  const spotOf = (area: Area, group: Group): GroupSpot => ({
    group,
    x: pixels(area.x(x.place(coordinateOf(group.at[0])) + shift(group))),
    y: pixels(area.y(y.place(group.values[value].mean))),
  });

  function marks(area: Area) {
    const all = data.groups.map((group) => spotOf(area, group));
    const spots = all.filter((spot) => !Number.isNaN(spot.x + spot.y));
    // A point with no value breaks its line.
    const penIsDown = new Set<number>();
    const stroke = ({ group, x, y }: GroupSpot) => {
      const rank = series.rankOf(group);
      const command = penIsDown.delete(rank) ? "L" : "M";
      return Number.isNaN(x + y) ? "" : (penIsDown.add(rank), `${command}${x} ${y}`);
    };
    const lines = isJoined ? joinedPaths(all, ({ group }) => series.rankOf(group), stroke) : [];
    const cap = spots.length > MANY_POINTS ? 0 : 3;
    const whisker = ({ group, x }: GroupSpot) => {
      const [low, , high] = ends(group).map((end) => pixels(area.y(y.place(end))));
      const bottom = Number.isNaN(low) ? area.height + 5 : low;
      if (!(bottom - high > 2)) return "";
      return `M${x} ${bottom}V${high}${cap > 0 ? `m${-cap} 0h${2 * cap}M${x - cap} ${bottom}h${2 * cap}` : ""}`;
    };
    const colourKey = ({ group }: GroupSpot) => series.keyOf(series.rankOf(group));
    const layers = [
      [
        cap > 0 ? "whisker" : "thread",
        joinedPaths(
          lines,
          ([rank]) => series.keyOf(rank),
          ([, path]) => path,
        ),
      ],
      [cap > 0 ? "whisker" : "curve", joinedPaths(spots, colourKey, whisker)],
      [cap > 0 ? "point" : "point small", joinedPaths(spots, colourKey, ({ x, y }) => `M${x} ${y}h0`)],
    ] as const;
    return layers.map(([mark, paths]) =>
      paths.map(([key, path]) => <path key={key} class={mark} style={{ color: series.colourOf(key) }} d={path} />),
    );
  }

  const notes = [
    { text: "Mean ± standard error." },
    ...(series.legend.length > 0 && series.legend.length < series.count
      ? [{ text: `The legend names ${series.legend.length} of ${series.count} series.` }]
      : []),
    ...(data.groups.length === 1 && choices.others.length > 0
      ? [{ text: "Pool a parameter to see more than one point." }]
      : []),
    ...groupNotes(data, valued.length, placed.length),
  ];
  return (
    <Chart {...{ choices, notes }} jobs={data} values={[value]} axes={[x, y]} table={() => tableOf(data, [value])}>
      <Plot
        description={`${y.title} against ${x.title}`}
        {...{ x, y }}
        height={plotHeight}
        overlay={(area) => (
          <Pointing
            area={area}
            spots={placed.map((group) => spotOf(area, group)).filter((spot) => isWithin(area, spot))}
            describe={({ group }) => describeGroup(props, group, [value])}
            onZoom={zoomBox(choices, x, y)}
          />
        )}
      >
        {(area) => <Clipped area={area}>{marks(area)}</Clipped>}
      </Plot>
      {series.legend.length > 0 && <Legend entries={series.legend} />}
    </Chart>
  );
}
