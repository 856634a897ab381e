import { ColourBar, colourBarRoom } from "../../plot/ColourBar";
import { shadeColour, shadeOf } from "../../plot/colours";
import { bordersOf, type Dimension, distinctPlaces, shareOf } from "../../plot/dimension";
import { Legend } from "../../plot/Legend";
import { type Area, Clipped, pixels, Plot } from "../../plot/Plot";
import { Pointing } from "../../plot/Pointing";
import type { Point } from "../../stats/contour";
import { clamp } from "../../stats/sample";
import { voronoiCells } from "../../stats/voronoi";
import { zoomBox } from "./changes";
import { Chart } from "./Chart";
import { axisOf } from "./choices";
import { ColourRange } from "./ColourRange";
import { coordinateOf, tableOf } from "./data";
import { describeGroup, type GroupSpot, type GroupsProps, isWithin, joinedPaths, plotHeight } from "./groups";
import { groupNotes } from "./notes";

interface Tile extends GroupSpot {
  /** The cell's path. */
  outline: string;
  covers: (pointer: Point) => boolean;
}

/** A design with at least this share of the combinations of its values is a grid, and its holes stay empty. */
const LEAST_FILLED = 0.3;
const MOST_DOTTED = 2500;

/** For each place along one side of a grid, its cell's two borders in pixels. */
function spansOf(places: readonly number[], toPixels: (place: number) => number) {
  const sorted = distinctPlaces(places);
  const borders = bordersOf(sorted).map((border) => pixels(clamp(toPixels(border), -1e4, 1e4)));
  return new Map(sorted.map((place, at) => [place, [borders[at], borders[at + 1]]]));
}

function gridTiles(area: Area, spots: readonly GroupSpot[], places: readonly Point[]): Tile[] {
  const columns = spansOf(
    places.map(([x]) => x),
    area.x,
  );
  const rows = spansOf(
    places.map(([, y]) => y),
    area.y,
  );
  return spots.flatMap((spot, at) => {
    const [left, right] = columns.get(places[at][0]) ?? [];
    const [bottom, top] = rows.get(places[at][1]) ?? [];
    if (!(right > 0 && left < area.width && bottom > 0 && top < area.height)) return [];
    const covers = ([x, y]: Point) => x >= left && x <= right && y >= top && y <= bottom;
    return { ...spot, covers, outline: `M${left} ${top}H${right}V${bottom}H${left}Z` };
  });
}

function scatteredTiles(area: Area, all: readonly GroupSpot[]): Tile[] {
  // Sites that share a pixel would cost time and show nothing.
  const byPixel = new Map(
    all.filter((spot) => isWithin(area, spot)).map((spot) => [Math.round(spot.x) * 1e4 + Math.round(spot.y), spot]),
  );
  const spots = [...byPixel.values()];
  const reach = Math.min(2 * Math.sqrt((area.width * area.height) / spots.length), 160);
  // Whole numbers are much quicker to print.
  const round = spots.length > MOST_DOTTED ? Math.round : pixels;
  return voronoiCells(
    spots.map(({ x, y }) => [x, y]),
    reach,
  ).map((cell, at) => ({
    ...spots[at],
    covers: ([x, y]) => Math.hypot(x - spots[at].x, y - spots[at].y) <= reach,
    outline: `M${cell.map(([x, y]) => `${round(x)} ${round(y)}`).join(" ")}Z`,
  }));
}

function Marks({ tiles, isGrid, shade }: { tiles: readonly Tile[]; isGrid: boolean; shade: (tile: Tile) => number }) {
  const isAbsent = (tile: Tile) => Number.isNaN(shade(tile));
  const present = tiles.filter((tile) => !isAbsent(tile));
  const arm = tiles.length > MOST_DOTTED ? 1.5 : 3;
  const cross = ({ x, y }: Tile) => `M${x - arm} ${y - arm}l${2 * arm} ${2 * arm}m0 ${-2 * arm}l${-2 * arm} ${2 * arm}`;
  return (
    <>
      {joinedPaths(present, shade, ({ outline }) => outline).map(([key, path]) => (
        <path key={key} class={isGrid ? "cells crisp" : "cells"} style={{ color: shadeColour(key) }} d={path} />
      ))}
      {!isGrid && tiles.length <= MOST_DOTTED && (
        <path class="draws" d={present.map(({ x, y }) => `M${x} ${y}h0`).join("")} />
      )}
      <path class="absent" d={tiles.filter(isAbsent).map(cross).join("")} />
    </>
  );
}

export function SurfacePlot(props: GroupsProps) {
  const { choices, data } = props;
  const { value } = choices;
  const coordinates = [0, 1].map((side) => data.groups.map(({ at }) => coordinateOf(at[side])));
  const combinations = new Set(coordinates[0]).size * new Set(coordinates[1]).size;
  const isGrid = data.groups.length >= LEAST_FILLED * combinations;
  const [x, y] = [0, 1].map((side): Dimension =>
    axisOf(choices, data.by[side], coordinates[side], {
      margin: isGrid ? "cells" : 0.2 / Math.sqrt(data.groups.length),
    }),
  );
  const means = data.groups.map(({ values }) => values[value].mean);
  const colour = axisOf(choices, value, means, { margin: 0 });
  const places = data.groups.map((_, at): Point => [x.place(coordinates[0][at]), y.place(coordinates[1][at])]);
  const placed = means.filter((mean, at) => !Number.isNaN(places[at][0] + places[at][1] + colour.place(mean)));
  const shade = ({ group }: Tile) => shadeOf(shareOf(colour, group.values[value].mean));

  const known = new WeakMap<Area, Tile[]>();
  function tilesIn(area: Area): Tile[] {
    const spots = () =>
      data.groups.map((group, at) => ({ group, x: pixels(area.x(places[at][0])), y: pixels(area.y(places[at][1])) }));
    const tiles = known.get(area) ?? (isGrid ? gridTiles(area, spots(), places) : scatteredTiles(area, spots()));
    known.set(area, tiles);
    return tiles;
  }

  const notes = [
    { text: isGrid ? "Colour is the mean." : "Colour is the mean at the nearest set." },
    ...groupNotes(data, means.filter((mean) => mean !== null).length, placed.length),
  ];
  return (
    <Chart
      {...{ choices, notes }}
      jobs={data}
      values={[value]}
      axes={[x, y, colour]}
      table={() => tableOf(data, [value])}
    >
      <Plot
        description={`${colour.title} over ${x.title} and ${y.title}`}
        {...{ x, y }}
        height={plotHeight}
        margin={{ right: colourBarRoom(colour) }}
        overlay={(area) => (
          <Pointing
            area={area}
            spots={tilesIn(area)}
            distance={(tile, pointer) =>
              tile.covers(pointer) ? Math.hypot(tile.x - pointer[0], tile.y - pointer[1]) : Infinity
            }
            describe={({ group, outline }) => ({ ...describeGroup(props, group, [value]), outline })}
            onZoom={zoomBox(choices, x, y)}
          />
        )}
      >
        {(area) => (
          <>
            <Clipped area={area}>
              <Marks tiles={tilesIn(area)} {...{ isGrid, shade }} />
            </Clipped>
            <ColourBar {...{ area, colour }} />
          </>
        )}
      </Plot>
      <div class="row chart-foot">
        {placed.length < means.length && <Legend entries={[{ label: "No value", mark: "absent", shape: "cross" }]} />}
        <ColourRange {...{ choices, colour }} />
      </div>
    </Chart>
  );
}
