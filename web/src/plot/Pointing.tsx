// What a pointer or the keyboard does over a plot. It has its own state, so that the marks are not drawn again.
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";

import type { Point } from "../stats/contour";
import { clamp, type Interval } from "../stats/sample";
import { zoomed } from "./zoom";

/** Something to point at, in pixels of the area. */
export interface Spot {
  x: number;
  y: number;
}

/** Shares of the area from the left and from the bottom. One that is absent stays as it is. */
export interface Box {
  across?: Interval;
  up?: Interval;
}

interface PointingProps<S extends Spot> {
  area: { width: number; height: number };
  spots: readonly S[];
  /** How far the pointer is from a spot; Infinity if too far. */
  distance?: (spot: S, pointer: Point) => number;
  describe: (spot: S) => { href: string; tip: ComponentChildren; outline?: string };
  /** `from` is where a drag began. */
  onZoom: (box: Box, from?: Point) => void;
}

const REACH = 28;
const LEAST_DRAG = 8;

function nearby({ x, y }: Spot, pointer: Point): number {
  const distance = Math.hypot(x - pointer[0], y - pointer[1]);
  return distance <= REACH ? distance : Infinity;
}

function pointerOf(event: MouseEvent): Point {
  const box = (event.currentTarget as Element).getBoundingClientRect();
  return [clamp(event.clientX - box.left, 0, box.width), clamp(event.clientY - box.top, 0, box.height)];
}

export function Pointing<S extends Spot>({ area, spots, distance = nearby, describe, onZoom }: PointingProps<S>) {
  const [active, setActive] = useState(-1);
  const [box, setBox] = useState<Box>();
  const pressed = useRef<Point>();
  const spot = spots[active] as S | undefined;
  const shown = spot && !box ? describe(spot) : undefined;

  function nearest(pointer: Point): number {
    let [best, least] = [-1, Infinity];
    spots.forEach((spot, at) => {
      const away = distance(spot, pointer);
      if (away < least) [best, least] = [at, away];
    });
    return best;
  }

  /** A drag along one axis zooms only that one. */
  function boxBetween(from: Point, to: Point): Box | undefined {
    const span = (a: number, b: number, length: number): Interval | undefined =>
      Math.abs(a - b) < LEAST_DRAG ? undefined : [Math.min(a, b) / length, Math.max(a, b) / length];
    const across = span(from[0], to[0], area.width);
    const up = span(area.height - from[1], area.height - to[1], area.height);
    return across || up ? { across, up } : undefined;
  }

  const zoomAround = ([x, y]: Point, factor: number) =>
    onZoom({ across: zoomed([0, 1], factor, x / area.width), up: zoomed([0, 1], factor, 1 - y / area.height) });

  function onPointerDown(event: PointerEvent) {
    pressed.current = event.button === 0 ? pointerOf(event) : undefined;
    setActive(nearest(pointerOf(event)));
  }

  function onPointerMove(event: PointerEvent) {
    const dragged = pressed.current && event.buttons === 1 ? boxBetween(pressed.current, pointerOf(event)) : undefined;
    // Captured any earlier, a click would miss the link.
    if (dragged) (event.currentTarget as Element).setPointerCapture(event.pointerId);
    setBox(dragged);
    setActive(dragged ? -1 : nearest(pointerOf(event)));
  }

  function onPointerUp(event: PointerEvent) {
    const dragged = pressed.current && boxBetween(pressed.current, pointerOf(event));
    if (dragged) onZoom(dragged, pressed.current);
    pressed.current = undefined;
    setBox(undefined);
  }

  function onWheel(event: WheelEvent) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomAround(pointerOf(event), Math.exp(clamp(event.deltaY, -40, 40) / 100));
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    const factor = { "+": 0.5, "-": 2 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (step) setActive((at) => clamp(at + step, 0, spots.length - 1));
    else if (factor) zoomAround(spot ? [spot.x, spot.y] : [area.width / 2, area.height / 2], factor);
    else if (event.key === "Enter" && shown) location.assign(shown.href);
    else if (event.key === "Escape") setActive(-1);
    else return;
    event.preventDefault();
  }

  const percent = (share: number) => `${100 * share}%`;
  const { across = [0, 1], up = [0, 1] } = box ?? {};
  return (
    <div
      class="gestures"
      tabIndex={0}
      role="application"
      aria-label="Points. The left and right arrows choose one, Enter opens it, and plus and minus zoom."
      {...{ onPointerDown, onPointerMove, onPointerUp, onWheel, onKeyDown }}
      onPointerCancel={() => ((pressed.current = undefined), setBox(undefined))}
      onPointerLeave={(event) => event.pointerType === "mouse" && setActive(-1)}
      onBlur={(event) => !event.currentTarget.contains(event.relatedTarget as Node) && setActive(-1)}
    >
      {box && (
        <div
          class="selection box"
          style={{
            left: percent(across[0]),
            right: percent(1 - across[1]),
            bottom: percent(up[0]),
            top: percent(1 - up[1]),
          }}
        />
      )}
      {spot && shown && (
        <a class="pointed" href={shown.href} draggable={false} tabIndex={-1}>
          <svg width={area.width} height={area.height} aria-hidden="true">
            {["halo", "outline"].map((layer) => (
              <path key={layer} class={layer} d={shown.outline ?? `M${spot.x - 7} ${spot.y}a7 7 0 1 1 0 .01Z`} />
            ))}
          </svg>
          <div
            class="tip"
            role="status"
            style={{
              [spot.x > area.width / 2 ? "right" : "left"]:
                `${clamp(Math.min(spot.x, area.width - spot.x) + 16, 0, Math.max(area.width - 220, 0))}px`,
              [spot.y > area.height / 2 ? "bottom" : "top"]: `${Math.min(spot.y, area.height - spot.y) + 12}px`,
            }}
          >
            {shown.tip}
          </div>
        </a>
      )}
    </div>
  );
}
