import { useState } from "preact/hooks";

import { SERIES_COLOURS, seriesColour } from "../plot/colours";
import { counted } from "../plot/format";
import { Legend, type LegendEntry } from "../plot/Legend";
import { RankPlot } from "../plot/RankPlot";
import { TracePlot } from "../plot/TracePlot";
import { Panel, Section } from "./layout";
import { formatEss, formatRHat, type Parameter, worstFirst } from "./parameters";

const SHOWN_AT_FIRST = 6;

function diagnosis({ chains, r_hat, ess_bulk }: Parameter): string {
  const stuck = chains.filter((chain) => chain.length > 1 && chain.every((value) => value === chain[0])).length;
  return `R-hat ${formatRHat(r_hat)} · bulk ESS ${formatEss(ess_bulk)}${stuck > 0 ? ` · ${counted(stuck, "chain")} never moved` : ""}`;
}

export function Traces({ parameters, thinning }: { parameters: readonly Parameter[]; thinning: number }) {
  const [expanded, setExpanded] = useState(false);
  const { chains, draws } = parameters[0];
  if (draws.length === 0) return null;
  const partial = !expanded && parameters.length > SHOWN_AT_FIRST;
  const entries = chains.map((_, chain): LegendEntry => ({
    label: `Chain ${chain}`,
    mark: "whisker",
    shape: "line",
    colour: seriesColour(chain),
  }));
  const lead = (
    <>
      Each chain's value against the number of the draw, after warm-up. Chains that mix well overlap and show no trend.
      {chains.length > 1 &&
        " Beside them is where each chain's draws rank among all, in percent: every row should be flat."}
      {partial && ` These are the ${SHOWN_AT_FIRST} parameters with the largest R-hat.`}
    </>
  );
  return (
    <Section title="Traces and ranks" lead={lead}>
      {(partial ? worstFirst(parameters).slice(0, SHOWN_AT_FIRST) : parameters).map((parameter) => (
        <Panel key={parameter.index} title={parameter.name} detail={diagnosis(parameter)}>
          <div class={chains.length > 1 ? "mixing" : undefined}>
            <TracePlot name={parameter.name} chains={parameter.chains} thinning={thinning} />
            {chains.length > 1 && <RankPlot name={parameter.name} chains={parameter.chains} />}
          </div>
        </Panel>
      ))}
      {chains.length <= SERIES_COLOURS && <Legend entries={entries} />}
      {partial && (
        <button type="button" class="more" onClick={() => setExpanded(true)}>
          Show all {counted(parameters.length, "parameter")}
        </button>
      )}
    </Section>
  );
}
