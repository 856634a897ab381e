import { useMemo, useState } from "preact/hooks";

import { formatDuration, formatPercent } from "../plot/format";
import { Legend } from "../plot/Legend";
import { Panel, Section } from "../report/layout";
import type { Frame, TsunamiData } from "./data";
import { ColourBar, MapPlot } from "./MapPlot";
import { arrivalShading, heightShadings, LAND, LIMITED, LIMITED_LAND, type Shading } from "./shading";

/** As shares of the run: the wave near its source, in the open, and far away. */
const FIRST_SHOWN = [0.05, 0.2, 0.45];

const limitedColour = (code: number, dry: boolean) => (code === 0 ? null : dry ? LIMITED_LAND : LIMITED);

function Moment({ data, shading, first }: { data: TsunamiData; shading: Shading; first: number }) {
  const { frames } = data.maps;
  const [shown, setShown] = useState(first);
  const frame: Frame = frames[shown];
  const when = formatDuration(frame.time);
  return (
    <div class="moment">
      <label>
        <b>{when}</b>
        <input
          type="range"
          max={frames.length - 1}
          value={shown}
          aria-label="Time of the snapshot"
          aria-valuetext={when}
          onInput={(event) => setShown(event.currentTarget.valueAsNumber)}
        />
      </label>
      <MapPlot
        description={`Sea surface at ${when}`}
        data={data}
        runs={frame.surface}
        sea={frame.surface}
        {...shading}
      />
      {data.tsunami.degree > 0 && (
        <Panel title="Limiter" detail={`${formatPercent(frame.limited_share)} of the cells`}>
          <MapPlot
            description={`Cells of the limiter at ${when}`}
            data={data}
            runs={frame.limited}
            sea={frame.surface}
            colour={limitedColour}
          />
        </Panel>
      )}
    </div>
  );
}

export function Maps({ data }: { data: TsunamiData }) {
  const { maps, tsunami: run } = data;
  const { surface, highest } = useMemo(() => heightShadings(maps), [maps]);
  const arrival = useMemo(() => arrivalShading(maps, run.end_time), [maps]);
  const last = maps.frames.length - 1;
  const firstShown = FIRST_SHOWN.map((share, column) => Math.min(Math.max(Math.round(share * last), column), last));
  const key = [
    { label: "Land", colour: LAND },
    ...(run.degree > 0
      ? [
          { label: "Limited sea", colour: LIMITED },
          { label: "Limited land", colour: LIMITED_LAND },
        ]
      : []),
  ];
  return (
    <>
      <Section title="The wave" lead="Drag a slider to see another time, and point at a map to read it.">
        <div class="panels moments">
          {[...new Set(firstShown)].map((first) => (
            <Moment key={first} data={data} shading={surface} first={first} />
          ))}
        </div>
        <div class="map-key">
          <ColourBar shading={surface} />
          <Legend
            entries={key.map(({ label, colour }) => ({
              label,
              mark: "solid",
              shape: "box",
              colour: `rgb(${colour.join()})`,
            }))}
          />
        </div>
      </Section>
      <Section title="Over the whole run">
        <div class="panels wide">
          <Panel title="Maximum height" detail="above the sea at rest">
            <MapPlot
              description="Highest surface"
              data={data}
              runs={maps.max_height}
              sea={maps.max_height}
              {...highest}
            />
            <ColourBar shading={highest} />
          </Panel>
          <Panel title="Arrival time" detail={`when the water first moved by ${maps.arrival_height} m`}>
            <MapPlot description="Arrival time" data={data} runs={maps.arrival} sea={maps.max_height} {...arrival} />
            <ColourBar shading={arrival} />
          </Panel>
        </div>
      </Section>
    </>
  );
}
