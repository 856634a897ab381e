import { useMemo } from "preact/hooks";

import { extent, extremesPerColumn, padded } from "../stats/sample";
import { seriesColour } from "./colours";
import { linePath, Plot } from "./Plot";
import { integerTicks } from "./ticks";

interface TracePlotProps {
  name: string;
  chains: readonly (readonly number[])[];
  /** Draws from one listed value to the next. */
  thinning: number;
}

export function TracePlot({ name, chains, thinning }: TracePlotProps) {
  const range = useMemo(() => padded(extent(chains.flatMap(extent)), 0.05), [chains]);
  const longest = Math.max(...chains.map((chain) => chain.length), 1);
  return (
    <Plot
      description={`Trace of ${name} in each chain`}
      x={{ domain: [0, longest * thinning], ticks: integerTicks }}
      y={{ domain: range }}
      height={150}
      margin={{ left: 62 }}
    >
      {(area) =>
        chains.map((chain, index) => {
          const kept = extremesPerColumn(chain, Math.ceil(area.width / 2));
          const points = kept.map((draw) => [draw * thinning, chain[draw]] as const);
          return <path key={index} class="trace" style={{ color: seriesColour(index) }} d={linePath(area, points)} />;
        })
      }
    </Plot>
  );
}
