import { useState } from "preact/hooks";

import { type Dimension, distinctPlaces } from "../../plot/dimension";
import { counted } from "../../plot/format";
import { type Area, Clipped, pixels, Plot } from "../../plot/Plot";
import { Pointing } from "../../plot/Pointing";
import { clamp, extent } from "../../stats/sample";
import { fileUrl } from "../api";
import { zoomBox } from "./changes";
import { Chart } from "./Chart";
import { axisOf, NONE } from "./choices";
import { coordinateOf, type Group, tableOf } from "./data";
import { jobsOf } from "./figures";
import { describeGroup, type GroupSpot, type GroupsProps, isWithin } from "./groups";
import { groupNotes } from "./notes";

const [SMALLEST, LARGEST, GAP] = [64, 280, 4];

function closestGap(positions: readonly number[]): number {
  const sorted = distinctPlaces(positions);
  return extent(sorted.slice(1).map((position, previous) => position - sorted[previous]))[0];
}

const roomAlong = (positions: readonly number[], length: number) =>
  clamp(Math.min(closestGap(positions), length), SMALLEST, LARGEST) - GAP;

/** As many thumbnails as do not overlap. That also bounds the number of files to fetch. */
function layOut(area: Area, spots: readonly GroupSpot[]) {
  const width = roomAlong(
    spots.map(({ x }) => x),
    area.width,
  );
  const height = roomAlong(
    spots.map(({ y }) => y),
    area.height,
  );
  const shown: GroupSpot[] = [];
  for (const spot of spots) {
    if (shown.every(({ x, y }) => Math.abs(x - spot.x) >= width || Math.abs(y - spot.y) >= height)) shown.push(spot);
  }
  return { width, height, shown };
}

export function FigureViewer({ file, ...props }: GroupsProps & { file: string }) {
  const { choices, data } = props;
  const [lacking, setLacking] = useState<ReadonlySet<string>>(new Set());
  const address = ({ run }: Group) => fileUrl(jobsOf(choices.analyzer), run ?? "", file);
  const coordinate = (group: Group, side: number) => (side < data.by.length ? coordinateOf(group.at[side]) : 0);
  const [x, y] = [0, 1].map((side): Dimension =>
    axisOf(
      choices,
      data.by[side] ?? NONE,
      data.groups.map((group) => coordinate(group, side)),
      { margin: "cells" },
    ),
  );
  const hasRows = data.by.length > 1;
  const finished = data.groups.filter(({ run }) => run !== null);
  const placed = finished.filter(
    (group) => !Number.isNaN(x.place(coordinate(group, 0)) + y.place(coordinate(group, 1))),
  );
  const spotsIn = (area: Area) =>
    placed
      .map((group) => ({
        group,
        x: pixels(area.x(x.place(coordinate(group, 0)))),
        y: hasRows ? pixels(area.y(y.place(coordinate(group, 1)))) : area.height / 2,
      }))
      .filter((spot) => isWithin(area, spot));
  // How many thumbnails long each side is, if its closest two are to touch.
  const [columns, rows] = [x, y].map(({ place, domain: [low, high] }, side) => {
    const shares = placed.map((group) => (place(coordinate(group, side)) - low) / (high - low));
    return 1 / Math.min(closestGap(shares), 1);
  });

  function describe({ group }: GroupSpot) {
    const { href, tip } = describeGroup(props, group, []);
    const image = lacking.has(address(group)) ? (
      <p class="warning">There is no {file}.</p>
    ) : (
      <img src={address(group)} alt={file} />
    );
    return { href, outline: "", tip: [image, tip] };
  }

  function marks(area: Area) {
    const spots = spotsIn(area);
    const { width, height, shown } = layOut(area, spots);
    return (
      <Clipped area={area}>
        <path class="draws" d={spots.map(({ x, y }) => `M${x} ${y}h0`).join("")} />
        {shown.map(({ group, x, y }) =>
          lacking.has(address(group)) ? (
            <path key={address(group)} class="absent" d={`M${x - 4} ${y - 4}l8 8m0-8l-8 8`} />
          ) : (
            <image
              key={address(group)}
              href={address(group)}
              {...{ x: x - width / 2, y: y - height / 2, width, height }}
              onError={() => setLacking((old) => new Set(old).add(address(group)))}
            />
          ),
        )}
      </Clipped>
    );
  }

  const absent = placed.filter((group) => lacking.has(address(group))).length;
  const notes = [
    {
      text: `${file} of the newest finished ${choices.analyzer ? "analysis" : "run"} at each point. Point at one to enlarge it; a dot stands for one that has no room.`,
    },
    ...(absent > 0
      ? [{ text: `The file is missing at ${counted(absent, "point")} of those viewed.`, warns: true }]
      : []),
    ...groupNotes(data, finished.length, placed.length),
  ];
  const table = () =>
    tableOf(data, []).map((row, at) => [...row, ...(at === 0 ? ["job_id", "file"] : [data.groups[at - 1].run, file])]);
  return (
    <Chart {...{ choices, notes, table }} jobs={data} values={[]} axes={hasRows ? [x, y] : [x]}>
      <Plot
        description={`${file} over ${hasRows ? `${x.title} and ${y.title}` : x.title}`}
        x={x}
        y={hasRows ? y : undefined}
        height={(width) => clamp(rows * clamp((0.85 * width) / columns, SMALLEST + GAP, 220), 200, 620)}
        overlay={(area) => (
          <Pointing
            {...{ area, describe }}
            spots={spotsIn(area)}
            distance={({ x, y }, [across, down]) => Math.hypot(x - across, y - down)}
            onZoom={(box) => zoomBox(choices, x, y)(hasRows ? box : { across: box.across })}
          />
        )}
      >
        {marks}
      </Plot>
    </Chart>
  );
}
