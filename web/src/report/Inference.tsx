import { useMemo, useState } from "preact/hooks";

import type { ReportData } from "../data";
import { counted } from "../plot/format";
import { StudyPage } from "./frame";
import { Levels } from "./Levels";
import { Misfit } from "./Misfit";
import { type Parameter, parametersOf } from "./parameters";
import { ParameterTable } from "./ParameterTable";
import { Posterior } from "./Posterior";
import { Predictive } from "./Predictive";
import { Proposals } from "./Proposals";
import { SeriesDraws } from "./SeriesDraws";
import { Servers } from "./Servers";
import { Traces } from "./Traces";
import { Verdict } from "./Verdict";

/** The sections that follow the reader's choice of two parameters. */
function Samples({ data, parameters }: { data: ReportData; parameters: readonly Parameter[] }) {
  const [pair, setPair] = useState([0, 1].slice(0, parameters.length));
  const shown = useMemo(() => pair.map((index) => parameters[index]), [pair, parameters]);
  const hasDraws = parameters[0].draws.length > 0;
  return (
    <>
      {hasDraws && <Posterior parameters={parameters} shown={shown} onPick={setPair} thinning={data.thinning} />}
      {hasDraws && <Proposals levels={data.summary.levels} proposals={data.proposals} shown={shown} />}
      <Levels summary={data.summary} shown={parameters.length <= 3 ? parameters : shown} />
    </>
  );
}

export function Inference({ data }: { data: ReportData }) {
  const { summary } = data;
  const parameters = useMemo(() => parametersOf(data), [data]);
  const facts = [
    `${counted(summary.chains, "chain")} of ${counted(summary.draws, "draw")} after warm-up`,
    counted(summary.levels.length, "level"),
  ];
  return (
    <StudyPage data={data} subject="inference" facts={facts} files=", draws.csv and posterior.nc">
      <Verdict summary={summary} parameters={parameters} />
      <ParameterTable parameters={parameters} multilevel={summary.levels.length > 1} />
      <Samples data={data} parameters={parameters} />
      <Misfit outputs={data.fit} leastChiSquare={data.least_chi_square} />
      <Predictive check={data.predictive} outputs={data.fit} pValue={summary.predictive_p_value} />
      {data.series.map((series, index) => (
        <SeriesDraws key={index} series={series} />
      ))}
      <Traces parameters={parameters} thinning={data.thinning} />
      <Servers timeline={data.timeline} summary={summary} />
    </StudyPage>
  );
}
