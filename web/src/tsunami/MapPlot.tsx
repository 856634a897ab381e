import { useMemo, useState } from "preact/hooks";

import { formatSignificant } from "../plot/format";
import { type Area, dotsPath, Plot } from "../plot/Plot";
import { clamp, indices } from "../stats/sample";
import type { Runs, TsunamiData } from "./data";
import { CALM, type Colour, expanded, LAND, type Shading } from "./shading";

const MOST_LABELS = 12;
const BAR_PIXELS = 512;
const MARGIN = { left: 68 };

/** Rows count from the bottom. */
function picture(width: number, height: number, colourAt: (pixel: number) => Colour): string {
  const image = new ImageData(width, height);
  image.data.fill(255);
  for (let pixel = 0; pixel < width * height; pixel++) {
    image.data.set(colourAt(pixel), 4 * ((height - 1 - Math.floor(pixel / width)) * width + (pixel % width)));
  }
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas.toDataURL();
}

const Picture = ({ area, source }: { area: Area; source: string }) => (
  <image href={source} width={area.width} height={area.height} preserveAspectRatio="none" />
);

export function ColourBar({ shading }: { shading: Shading }) {
  const { domain, ticks, title } = shading;
  const source = useMemo(
    () => picture(BAR_PIXELS, 1, (pixel) => shading.colour(domain[0] + (pixel / BAR_PIXELS) * (domain[1] - domain[0]))),
    [shading],
  );
  return (
    <div class="colour-bar">
      <Plot description={`Colours of: ${title}`} x={{ domain, ticks, title }} height={10} margin={MARGIN}>
        {(area) => <Picture area={area} source={source} />}
      </Plot>
    </div>
  );
}

interface MapPlotProps {
  description: string;
  data: TsunamiData;
  runs: Runs;
  /** Pixels with no value are land where this has none either, and calm sea elsewhere. */
  sea: Runs;
  /** Null leaves a pixel as land or calm sea. */
  colour: (code: number, dry: boolean) => Colour | null;
  describe?: (code: number) => string;
}

export function MapPlot({ description, data, runs, sea, colour, describe }: MapPlotProps) {
  const { tsunami: run, maps, summary } = data;
  const { width, height } = maps;
  const codes = useMemo(() => expanded(runs, width * height), [runs]);
  const source = useMemo(() => {
    const wet = expanded(sea, width * height);
    const ground = (pixel: number) => (Number.isNaN(wet[pixel]) ? LAND : CALM);
    return picture(
      width,
      height,
      (pixel) => (Number.isNaN(codes[pixel]) ? null : colour(codes[pixel], Number.isNaN(wet[pixel]))) ?? ground(pixel),
    );
  }, [codes, sea, colour]);
  const [readout, setReadout] = useState("");

  const [across, up] = [run.x[1] - run.x[0], run.y[1] - run.y[0]];
  const [unit, metres] = Math.max(across, up) >= 1e4 ? ["km", 1e3] : ["m", 1];
  const inUnits = ([a, b]: readonly [number, number]) => [a / metres, b / metres] as const;
  const gauges = run.gauges.map((gauge) => inUnits(gauge.xy));

  const point = (event: PointerEvent) => {
    const box = (event.currentTarget as Element).getBoundingClientRect();
    const [east, north] = [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
    const cell = (share: number, count: number) => clamp(Math.floor(share * count), 0, count - 1);
    const code = codes[cell(north, height) * width + cell(east, width)];
    const place = inUnits([run.x[0] + east * across, run.y[0] + north * up]).map((at) => formatSignificant(at, 3));
    setReadout(describe && !Number.isNaN(code) ? `${describe(code)} at (${place.join(", ")})` : "");
  };
  return (
    <Plot
      description={description}
      x={{ domain: inUnits(run.x), title: `East (${unit})` }}
      y={{ domain: inUnits(run.y), title: `North (${unit})` }}
      height={(areaWidth) => areaWidth * clamp(up / across, 0.15, 2.5)}
      margin={MARGIN}
      overlay={() => (
        <div class="map-pointer" onPointerMove={point} onPointerLeave={() => setReadout("")}>
          {readout && <span>{readout}</span>}
        </div>
      )}
    >
      {(area) => (
        <g class="map">
          <Picture area={area} source={source} />
          <path class="gauge ring" d={dotsPath(area, gauges)} />
          <path class="gauge" d={dotsPath(area, gauges)} />
          {indices(gauges.length > MOST_LABELS ? 0 : gauges.length).map((index) => {
            const [x, y] = [area.x(gauges[index][0]), area.y(gauges[index][1])];
            const toLeft = x > area.width * 0.7;
            return (
              <text
                key={index}
                x={x + (toLeft ? -7 : 7)}
                y={Math.max(y + 4, 12)}
                text-anchor={toLeft ? "end" : "start"}
              >
                {[...summary.gauges[index].name].slice(0, 14).join("")}
              </text>
            );
          })}
        </g>
      )}
    </Plot>
  );
}
