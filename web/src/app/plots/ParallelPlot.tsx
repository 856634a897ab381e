import { shadeColour, shadeOf } from "../../plot/colours";
import { type Coordinate, type Dimension, shareOf } from "../../plot/dimension";
import { counted, formatCount } from "../../plot/format";
import { pixels, scale, shortened, Sized } from "../../plot/Plot";
import { type Box, Pointing } from "../../plot/Pointing";
import { widestLabel } from "../../plot/ticks";
import type { Point } from "../../stats/contour";
import { clamp } from "../../stats/sample";
import { zoomAxes } from "./changes";
import { Chart } from "./Chart";
import { axisOf } from "./choices";
import { coordinateOf, type Group, labelOf, tableOf } from "./data";
import { describeGroup, type GroupsProps, joinedPaths, plotHeight } from "./groups";
import { groupNotes } from "./notes";

/** A set, with how far up each axis it lies; NaN where it has no place. */
interface Thread {
  group: Group;
  shares: number[];
}

interface DrawingProps extends GroupsProps {
  axes: readonly Dimension[];
  threads: readonly Thread[];
  values: readonly string[];
  width: number;
}

const [TOP, BOTTOM] = [30, 10];
const REACH = 10;
const LEAST_PITCH = 80;

function Drawing({ axes, threads, values, width, ...props }: DrawingProps) {
  const ticks = axes.map(({ ticks, domain }) => ticks(domain, 8));
  const pitch = width / axes.length;
  const across = (axis: number) => pixels((axis + 0.5) * pitch);
  const area = { width, height: Math.round(plotHeight(width)) };
  const up = (share: number) => Math.round(area.height * (1 - share));
  const coloured = axes.findIndex(({ name }) => name === props.choices.value);

  const pathOf = ({ shares }: Thread) =>
    shares
      .map((share, axis) => {
        if (Number.isNaN(share)) return "";
        const start = axis === 0 || Number.isNaN(shares[axis - 1]);
        return start ? `M${across(axis) - 4} ${up(share)}h4` : `L${across(axis)} ${up(share)}`;
      })
      .join("");
  const shade = ({ shares }: Thread) => (Number.isNaN(shares[coloured]) ? -1 : shadeOf(0.1 + 0.85 * shares[coloured]));

  function distance({ shares }: Thread, [x, y]: Point): number {
    const position = clamp(x / pitch - 0.5, 0, axes.length - 1);
    const [from, to] = [shares[Math.floor(position)], shares[Math.ceil(position)]];
    const away = Math.abs(up(from + (position % 1) * (to - from)) - y);
    return away <= REACH ? away : Infinity;
  }

  const onZoom = (box: Box, from?: Point) => {
    const axis = from ? clamp(Math.floor(from[0] / pitch), 0, axes.length - 1) : coloured;
    zoomAxes(props.choices, [[axes[axis], box.up]]);
  };

  return (
    <>
      <svg
        viewBox={`0 0 ${width} ${TOP + area.height + BOTTOM}`}
        role="img"
        aria-label={`Parallel coordinates of ${axes.map(({ title }) => title).join(", ")}`}
      >
        <g transform={`translate(0 ${TOP})`}>
          <g
            stroke-opacity={clamp(14 / Math.sqrt(threads.length), 0.25, 0.9)}
            stroke-width={threads.length > 300 ? 0.5 : 1.25}
          >
            {joinedPaths(threads, shade, pathOf).map(([key, path]) => (
              <path key={key} class="thread" style={{ color: key < 0 ? "var(--axis)" : shadeColour(key) }} d={path} />
            ))}
          </g>
          {axes.map(({ name, title, domain }, axis) => {
            const y = scale(domain, area.height, 0);
            const fits = widestLabel(ticks[axis]) < pitch / 2;
            return (
              <g key={name} transform={`translate(${across(axis)} 0)`}>
                <path
                  class="axis"
                  d={`M0 0V${area.height}${ticks[axis].map(({ value }) => `M0 ${y(value)}h-4`).join("")}`}
                />
                {ticks[axis].map(({ value, label }) => (
                  <text
                    key={value}
                    class="callout"
                    x={fits ? -7 : 0}
                    y={y(value) + 4}
                    text-anchor={fits ? "end" : "middle"}
                  >
                    {shortened(label, pitch)}
                  </text>
                ))}
                <text class="title" y={-14} text-anchor="middle">
                  {shortened(title, pitch)}
                </text>
              </g>
            );
          })}
        </g>
      </svg>
      <div class="overlay" style={{ left: 0, right: 0, top: `${TOP}px`, bottom: `${BOTTOM}px` }}>
        <Pointing
          {...{ area, distance, onZoom }}
          spots={threads.map((thread) => ({ ...thread, x: width, y: up(thread.shares[coloured] || 0) }))}
          describe={(thread) => ({ ...describeGroup(props, thread.group, values), outline: pathOf(thread) })}
        />
      </div>
    </>
  );
}

export function ParallelPlot(props: GroupsProps) {
  const { choices, data } = props;
  const values = choices.axes.filter((name) => !data.by.includes(name));
  const columns = choices.axes.map((name) => {
    const at = data.by.indexOf(name);
    return data.groups.map((group): Coordinate => (at < 0 ? group.values[name].mean : coordinateOf(group.at[at])));
  });
  const axes = choices.axes.map((name, axis) => axisOf(choices, name, columns[axis], { margin: 0.02 }));
  const all = data.groups.map((group, row) => ({
    group,
    shares: axes.map((axis, at) => shareOf(axis, columns[at][row])),
  }));
  const threads = all.filter(({ shares }) =>
    axes.every(({ isZoomed }, at) => !isZoomed || (shares[at] >= 0 && shares[at] <= 1)),
  );
  const notes = [
    { text: `A line for each set, through its means, coloured by ${labelOf(choices.value)}.` },
    {
      text:
        threads.length < all.length
          ? `The zoomed axes keep ${formatCount(threads.length)} of ${counted(all.length, "set")}.`
          : "Drag along an axis to keep only the sets in that range.",
    },
    ...groupNotes(
      data,
      all.filter((_, row) => columns.every((column) => column[row] !== null)).length,
      all.filter(({ shares }) => !shares.some(Number.isNaN)).length,
    ),
  ];
  return (
    <Chart
      {...{ choices, notes, values, axes }}
      jobs={data}
      zoomable={axes.filter(({ name }) => name === choices.value)}
      table={() => tableOf({ ...data, groups: threads.map(({ group }) => group) }, values)}
    >
      <div class="chart-scroller">
        <div style={{ minWidth: `${LEAST_PITCH * axes.length}px` }}>
          <Sized>{(width) => <Drawing {...props} {...{ axes, threads, values, width }} />}</Sized>
        </div>
      </div>
    </Chart>
  );
}
