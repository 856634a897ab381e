import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";

import { clamp, type Interval } from "../stats/sample";
import { type Lane, type Solve, utilisation } from "../stats/schedule";
import { formatDuration, formatPercent, formatToError, timeUnit } from "./format";
import { BAR_SHARE, LaneCanvas } from "./LaneCanvas";
import { type Area, Plot } from "./Plot";
import { integerTicks } from "./ticks";
import { confined, panned, valueAt, zoomed } from "./zoom";

/** Shares of the area's width and height. */
interface Position {
  across: number;
  down: number;
}

interface GestureProps {
  view: Interval;
  onView: (view: Interval) => void;
  onPoint: (position?: Position) => void;
  children: ComponentChildren;
}

function positionOf(event: MouseEvent): Position {
  const box = (event.currentTarget as Element).getBoundingClientRect();
  return {
    across: clamp((event.clientX - box.left) / box.width, 0, 1),
    down: clamp((event.clientY - box.top) / box.height, 0, 0.9999),
  };
}

/** Dragging selects a period. The wheel zooms only with Ctrl, as a touchpad's pinch does, so the page still scrolls. */
function Gestures({ view, onView, onPoint, children }: GestureProps) {
  const [drag, setDrag] = useState<Interval>();
  const onPointerDown = (event: PointerEvent) => {
    if (event.button !== 0) return;
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    setDrag([positionOf(event).across, positionOf(event).across]);
    onPoint(positionOf(event));
  };
  const onPointerMove = (event: PointerEvent) => {
    const position = positionOf(event);
    setDrag((current) => current && [current[0], position.across]);
    onPoint(position);
  };
  const onPointerUp = (event: PointerEvent) => {
    const end = positionOf(event).across;
    if (drag && Math.abs(end - drag[0]) > 0.005) {
      onView([valueAt(view, Math.min(drag[0], end)), valueAt(view, Math.max(drag[0], end))]);
    }
    setDrag(undefined);
  };
  const onWheel = (event: WheelEvent) => {
    if (event.ctrlKey || event.metaKey) {
      onView(zoomed(view, Math.exp(clamp(event.deltaY, -40, 40) / 100), positionOf(event).across));
    } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      onView(panned(view, event.deltaX / 800));
    } else {
      return;
    }
    event.preventDefault();
  };
  return (
    <div
      class="gestures"
      {...{ onPointerDown, onPointerMove, onPointerUp, onWheel }}
      onPointerCancel={() => setDrag(undefined)}
      onPointerLeave={(event) => event.pointerType === "mouse" && onPoint(undefined)}
    >
      {children}
      {drag && (
        <div
          class="selection"
          style={{ left: `${100 * Math.min(...drag)}%`, right: `${100 - 100 * Math.max(...drag)}%` }}
        />
      )}
    </div>
  );
}

const BUSY_ROOM = 56;

/** Each server's utilisation in the right margin: as a number, or as a bar where lanes are too thin for text. */
function BusyColumn({ area, shares }: { area: Area; shares: readonly number[] }) {
  const pitch = area.height / shares.length;
  const length = BUSY_ROOM - 12;
  const bar = (share: number, server: number) => `M12 ${area.y(server)}h${length * share}`;
  return (
    <g transform={`translate(${area.width} 0)`} text-anchor="end">
      <text x={BUSY_ROOM} y={-6}>
        Busy
      </text>
      {pitch >= 13 ? (
        shares.map((share, server) => (
          <text key={server} class="callout" x={BUSY_ROOM} y={area.y(server) + 4}>
            {formatPercent(share)}
          </text>
        ))
      ) : (
        <g stroke-width={BAR_SHARE * pitch}>
          <path class="meter empty" d={shares.map((_, server) => bar(1, server)).join("")} />
          <path class="meter" d={shares.map(bar).join("")} />
        </g>
      )}
    </g>
  );
}

export interface TimelineWording {
  /** For screen readers. */
  description: string;
  /** What a lane is, such as "Server". */
  lane: string;
  /** What time counts from, such as "the study". */
  origin: string;
  laneName: (lane: number) => string;
  /** Followed by a duration. */
  barName: (bar: Solve) => string;
}

function describePosition({ lanes, wording }: TimelinePlotProps, view: Interval, { across, down }: Position): string {
  const lane = Math.floor(down * lanes.length);
  const time = valueAt(view, across);
  const bar = lanes[lane].find(({ start, end }) => start <= time && time <= end);
  const doing = bar ? `${wording.barName(bar)} ${formatDuration(bar.end - bar.start)}` : "idle";
  return `${wording.laneName(lane)} at ${formatToError(time, (view[1] - view[0]) / 1000)} s: ${doing}`;
}

interface TimelinePlotProps {
  lanes: readonly Lane[];
  /** In seconds. */
  period: Interval;
  /** A CSS colour for each level. */
  colours: readonly string[];
  wording: TimelineWording;
  /** The state of the period on view. Plots that share it zoom together. */
  zoom: readonly [Interval | undefined, (view: Interval) => void];
}

export function TimelinePlot(props: TimelinePlotProps) {
  const { lanes, period, colours, wording } = props;
  const [chosenView, setChosenView] = props.zoom;
  const [pointer, setPointer] = useState<Position>();
  const view = confined(chosenView ?? period, period);
  const whole = view[0] === period[0] && view[1] === period[1];
  const shares = useMemo(() => lanes.map((lane) => utilisation(lane, view)), [lanes, view[0], view[1]]);
  const unit = timeUnit(Math.max(period[1], 1));
  const button = (label: string, symbol: string, next: Interval, disabled: boolean) => (
    <button type="button" aria-label={label} title={label} disabled={disabled} onClick={() => setChosenView(next)}>
      {symbol}
    </button>
  );
  return (
    <div class="timeline">
      <div class="toolbar">
        <span class="readout">
          {pointer ? describePosition(props, view, pointer) : "Drag across the plot to zoom in."}
        </span>
        <span class="buttons">
          {button("Earlier", "←", panned(view, -0.5), whole)}
          {button("Later", "→", panned(view, 0.5), whole)}
          {button("Zoom out", "−", zoomed(view, 3), whole)}
          {button("Zoom in", "+", zoomed(view, 1 / 3), false)}
          {button("Reset the zoom", "Reset", period, whole)}
        </span>
      </div>
      <Plot
        description={wording.description}
        x={{
          domain: [view[0] / unit.seconds, view[1] / unit.seconds],
          title: `Time since ${wording.origin} began (${unit.name})`,
        }}
        y={{ domain: [-0.5, lanes.length - 0.5], title: wording.lane, ticks: integerTicks, downwards: true }}
        height={lanes.length * clamp(Math.floor(500 / lanes.length), 1, 44)}
        margin={{ top: 26, right: BUSY_ROOM }}
        overlay={(area) => (
          <Gestures view={view} onView={setChosenView} onPoint={setPointer}>
            <LaneCanvas area={area} lanes={lanes} view={view} colours={colours} />
          </Gestures>
        )}
      >
        {(area) => <BusyColumn area={area} shares={shares} />}
      </Plot>
    </div>
  );
}
