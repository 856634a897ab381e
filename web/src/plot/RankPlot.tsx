import { useMemo } from "preact/hooks";

import { rankShares } from "../stats/ranks";
import { seriesColour } from "./colours";
import { stepsPath } from "./HistogramPlot";
import { Plot } from "./Plot";
import { integerTicks } from "./ticks";

const MOST_CHAINS = 16;
/** A row leaves at least this much room, as a multiple of the even share. */
const HEADROOM = 1.7;

/** A row for each chain: a histogram of where its draws rank among all. */
export function RankPlot({ name, chains }: { name: string; chains: readonly (readonly number[])[] }) {
  const bins = chains[0].length < 400 ? 10 : 20;
  const rows = useMemo(() => rankShares(chains, bins).slice(0, MOST_CHAINS), [chains, bins]);
  const rowHeight = 0.9 / Math.max(HEADROOM / bins, ...rows.flat());
  return (
    <Plot
      description={`Ranks of each chain's draws of ${name}`}
      x={{ domain: [0, 100] }}
      y={{ domain: [-0.5, rows.length - 0.5], ticks: integerTicks, downwards: true }}
      height={Math.max(150, 20 * rows.length)}
    >
      {(area) =>
        rows.map((counts, chain) => {
          const y = (share: number) => area.y(chain + 0.5 - rowHeight * share);
          return (
            <g key={chain} style={{ color: seriesColour(chain) }}>
              <path class="bars" d={stepsPath({ ...area, y }, { start: 0, binWidth: 100 / bins, counts }, 1)} />
              <path class="mean" d={`M0 ${y(1 / bins)}H${area.width}`} />
            </g>
          );
        })
      }
    </Plot>
  );
}
