// Paints solves pixel by pixel, so that a frame takes the same time however many of them share a pixel.
import { useLayoutEffect, useRef } from "preact/hooks";

import type { Interval } from "../stats/sample";
import { type Lane, occupancy } from "../stats/schedule";
import { useDarkTheme } from "./hooks";
import type { Area } from "./Plot";

/** The share of a lane's height that its bars fill. */
export const BAR_SHARE = 0.8;

interface LaneCanvasProps {
  area: Area;
  lanes: readonly Lane[];
  view: Interval;
  /** A CSS colour for each level. */
  colours: readonly string[];
}

/** Resolves a CSS colour, which may be a variable, into a pixel of ImageData. */
function packedColour(context: CanvasRenderingContext2D, colour: string): number {
  context.canvas.style.color = colour;
  const [red, green, blue] =
    getComputedStyle(context.canvas)
      .color.match(/[\d.]+/g)
      ?.map(Number) ?? [];
  return new Uint32Array(Uint8ClampedArray.of(red, green, blue, 255).buffer)[0];
}

/** A column that several solves share is divided in height, in proportion to the time of each level. */
function paintShares(bar: Uint32Array, columns: number, shares: Float32Array, palette: readonly number[]) {
  const rows = bar.length / columns;
  for (let column = 0; column < columns; column++) {
    // The offset differs from column to column, so that shares of less than a row show as often as they should.
    let filled = 0.01 + 0.98 * ((column * 0.618034) % 1);
    for (let level = palette.length - 1, row = 0; level >= 0; level--) {
      filled += rows * shares[column * palette.length + level];
      for (; row + 1 <= filled && row < rows; row++) bar[(rows - 1 - row) * columns + column] = palette[level];
    }
  }
}

function paint(context: CanvasRenderingContext2D, { area, lanes, view, colours }: LaneCanvasProps) {
  const { width, height } = context.canvas;
  const pitch = height / lanes.length;
  const rows = Math.max(Math.floor(BAR_SHARE * pitch), 1);
  const topOf = (server: number) => Math.max(Math.floor((server + 0.5) * pitch - rows / 2), 0);
  const palette = colours.map((colour) => packedColour(context, colour));
  const image = context.createImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  lanes.forEach((lane, server) => {
    const bar = pixels.subarray(topOf(server) * width, (topOf(server) + rows) * width);
    paintShares(bar, width, occupancy(lane, view, width, palette.length), palette);
  });
  context.putImageData(image, 0, 0);

  // A dark edge tells wide solves apart where the gap between them is too short to see.
  const perSecond = width / (view[1] - view[0]);
  const shortestEdged = (8 * (view[1] - view[0])) / area.width;
  context.fillStyle = "rgb(0 0 0 / 35%)";
  lanes.forEach((lane, server) => {
    for (const { start, end } of lane) {
      if (end - start < shortestEdged || start < view[0] || start > view[1]) continue;
      context.fillRect(Math.round((start - view[0]) * perSecond), topOf(server), Math.ceil(width / area.width), rows);
    }
  });
}

export function LaneCanvas(props: LaneCanvasProps) {
  const { area, lanes, view, colours } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const dark = useDarkTheme();
  const density = Math.min(devicePixelRatio, 2);
  const [width, height] = [Math.round(area.width * density), Math.round(area.height * density)];
  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (context) paint(context, props);
  }, [width, height, lanes, view[0], view[1], colours.join(), dark]);
  return <canvas ref={canvas} width={width} height={height} />;
}
