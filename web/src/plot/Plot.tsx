// The frame that all plots share: it takes the width on offer, and draws axes around the marks.
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";

import type { Point } from "../stats/contour";
import { clamp, type Interval } from "../stats/sample";
import { useWidth } from "./hooks";
import "./plot.css";
import { CHARACTER_WIDTH, linearTicks, type Tick, type TickRule, ticksThatFit, widestLabel } from "./ticks";

export interface Axis {
  domain: Interval;
  title?: string;
  ticks?: TickRule;
  /** The first value is at the top. */
  downwards?: boolean;
}

/** The rectangle inside the axes. Its scales give pixels from its top left corner. */
export interface Area {
  width: number;
  height: number;
  x: (value: number) => number;
  y: (value: number) => number;
}

interface PlotProps {
  /** For screen readers. */
  description: string;
  x: Axis;
  /** Without it there is no vertical axis, and the scale runs from 0 to 1. */
  y?: Axis;
  /** Of the area: in pixels, or from its width. */
  height: number | ((width: number) => number);
  /** Room around the area. The left margin grows to hold the labels. */
  margin?: { top?: number; right?: number; left?: number };
  children: (area: Area) => ComponentChildren;
  /** HTML that covers the area, such as a canvas. */
  overlay?: (area: Area) => ComponentChildren;
}

const TITLE_ROOM = 22;

export const scale =
  ([low, high]: Interval, from: number, to: number) =>
  (value: number) =>
    from + ((value - low) / (high - low)) * (to - from);

export const pixels = (value: number) => Math.round(value * 10) / 10;

export const linePath = (area: Area, points: readonly Point[]) =>
  points.map(([x, y], index) => `${index === 0 ? "M" : "L"}${pixels(area.x(x))} ${pixels(area.y(y))}`).join("");

/** The area between two lines that run the same way. */
export const bandPath = (area: Area, one: readonly Point[], other: readonly Point[]) =>
  `${linePath(area, [...one, ...[...other].reverse()])}Z`;

/** Stroked with round caps, this is a dot at each point. */
export const dotsPath = (area: Area, points: readonly Point[]) =>
  points.map((point) => `${linePath(area, [point])}h0`).join("");

export function shortened(text: string, length: number): string {
  const characters = [...text];
  const room = Math.floor(length / CHARACTER_WIDTH);
  return characters.length > room ? `${characters.slice(0, room - 1).join("")}…` : text;
}

/** Hides whatever leaves the area. */
export function Clipped({ area, children }: { area: Area; children: ComponentChildren }) {
  return (
    <svg width={area.width} height={area.height}>
      {children}
    </svg>
  );
}

export function BottomAxis({
  area,
  ticks,
  title,
  reach,
}: {
  area: Area;
  ticks: Tick[];
  title?: string;
  reach: Interval;
}) {
  return (
    <g transform={`translate(0 ${area.height})`} text-anchor="middle">
      <path class="axis" d={`M0 0H${area.width}${ticks.map((tick) => `M${area.x(tick.value)} 0v4`).join("")}`} />
      {ticks.map((tick) => {
        const half = widestLabel([tick]) / 2;
        return (
          <text key={tick.value} x={clamp(area.x(tick.value), reach[0] + half, reach[1] - half)} y={18}>
            {tick.label}
          </text>
        );
      })}
      {title && (
        <text class="title" x={area.width / 2} y={18 + TITLE_ROOM}>
          {shortened(title, area.width)}
        </text>
      )}
    </g>
  );
}

export function LeftAxis({ area, ticks, title, room }: { area: Area; ticks: Tick[]; title?: string; room: number }) {
  return (
    <g>
      <path class="axis" d={`M0 0V${area.height}${ticks.map((tick) => `M0 ${area.y(tick.value)}h-4`).join("")}`} />
      {ticks.map((tick) => (
        <text key={tick.value} x={-8} y={area.y(tick.value) + 4} text-anchor="end">
          {tick.label}
        </text>
      ))}
      {title && (
        <text
          class="title"
          transform={`translate(${13 - room} ${area.height / 2}) rotate(${title.length > 2 ? -90 : 0})`}
          text-anchor="middle"
        >
          {shortened(title, area.height + 30)}
        </text>
      )}
    </g>
  );
}

function Frame({ width, description, x, y, height, margin = {}, children, overlay }: PlotProps & { width: number }) {
  const { top = 8, right = 10 } = margin;
  const heightFor = (areaWidth: number) => Math.round(typeof height === "number" ? height : height(areaWidth));
  const yTicks = y ? (y.ticks ?? linearTicks)(y.domain, clamp(Math.round(heightFor(width) / 40), 4, 9)) : [];
  const left = Math.ceil(Math.max(margin.left ?? 0, widestLabel(yTicks) + 10 + (y?.title ? TITLE_ROOM : 0)));
  const areaWidth = Math.max(width - left - right, 40);
  const areaHeight = heightFor(areaWidth);
  const fullHeight = top + areaHeight + 24 + (x.title ? TITLE_ROOM : 0);
  const area: Area = {
    width: areaWidth,
    height: areaHeight,
    x: scale(x.domain, 0, areaWidth),
    y: y?.downwards ? scale(y.domain, 0, areaHeight) : scale(y?.domain ?? [0, 1], areaHeight, 0),
  };
  const xTicks = ticksThatFit(x.ticks ?? linearTicks, x.domain, areaWidth);
  const grid = [
    ...xTicks.map((tick) => `M${area.x(tick.value)} 0V${areaHeight}`),
    ...(y?.downwards ? [] : yTicks).map((tick) => `M0 ${area.y(tick.value)}H${areaWidth}`),
  ];
  // Sizes are relative, because a printer lays the page out again without running the script.
  const overlayBox = {
    left: `${(100 * left) / width}%`,
    width: `${(100 * areaWidth) / width}%`,
    top: `${(100 * top) / fullHeight}%`,
    height: `${(100 * areaHeight) / fullHeight}%`,
  };
  return (
    <>
      <svg viewBox={`0 0 ${width} ${fullHeight}`} role="img" aria-label={description}>
        <g transform={`translate(${left} ${top})`}>
          <path class="grid" d={grid.join("")} />
          {children(area)}
          <BottomAxis area={area} ticks={xTicks} title={x.title} reach={[-left, areaWidth + right]} />
          {y && <LeftAxis area={area} ticks={yTicks} title={y.title} room={left} />}
        </g>
      </svg>
      {overlay && (
        <div class="overlay" style={overlayBox}>
          {overlay(area)}
        </div>
      )}
    </>
  );
}

/** Draws once the width on offer is known, and again when it changes. */
export function Sized({ children }: { children: (width: number) => ComponentChildren }) {
  const container = useRef<HTMLDivElement>(null);
  const width = useWidth(container);
  return (
    <div class="plot" ref={container}>
      {width > 0 && children(width)}
    </div>
  );
}

export function Plot(props: PlotProps) {
  return <Sized>{(width) => <Frame {...props} width={width} />}</Sized>;
}
