import { useMemo, useState } from "preact/hooks";

import { levelColour, seriesColour } from "../../plot/colours";
import { counted, formatCount, formatDuration, formatPercent, MISSING } from "../../plot/format";
import { Facts, Panel, Section, Swatch, Table } from "../../report/layout";
import { formatEss, formatRHat, GREATEST_R_HAT, LEAST_ESS, parametersOf } from "../../report/parameters";
import { Posterior } from "../../report/Posterior";
import { Traces } from "../../report/Traces";
import type { InferenceView } from "./data";
import { HistoryPlot } from "./HistoryPlot";

function Convergence({ view: { tests, draws_per_chain, thinning, parameters_omitted } }: { view: InferenceView }) {
  const [testedAt, ess, rHat] = tests.at(-1) ?? [];
  const shared = { along: "Draws per chain", xs: tests.map(([draws]) => draws), colour: seriesColour(0) };
  return (
    <Section title="Convergence" lead="Until both pass their dotted line, do not rely on the estimates below.">
      <Facts
        facts={[
          ["Draws per chain", formatCount(draws_per_chain)],
          ["Smallest bulk ESS", ess === undefined ? MISSING : formatEss(ess)],
          ["Largest R-hat", formatRHat(rHat ?? null)],
        ]}
      />
      {tests.length > 0 && (
        <div class="panels wide">
          <Panel title="Smallest bulk ESS" detail={`at least ${LEAST_ESS} is required`}>
            <HistoryPlot {...shared} title="Smallest bulk ESS" ys={tests.map(([, ess]) => ess)} goal={LEAST_ESS} />
          </Panel>
          <Panel title="Largest R-hat" detail={`at most ${GREATEST_R_HAT} is required`}>
            <HistoryPlot
              {...shared}
              title="Largest R-hat"
              ys={tests.map(([, , rHat]) => rHat)}
              spanning={[1]}
              goal={GREATEST_R_HAT}
            />
          </Panel>
        </div>
      )}
      <p class="caption">
        These are the sampler's own tests, of all draws and parameters.
        {testedAt !== undefined && ` The last was at ${counted(testedAt, "draw")}.`}
        {thinning > 1 && ` The plots and figures below use one draw in ${formatCount(thinning)}.`}
        {parameters_omitted > 0 &&
          ` They leave out the last ${counted(parameters_omitted, "parameter")}, which the report will have.`}
      </p>
    </Section>
  );
}

function LevelTable({ levels }: Pick<InferenceView, "levels">) {
  return (
    <Section title="Levels">
      <Table label="The solves of each level so far">
        <thead>
          <tr>
            <th class="text">Level</th>
            {["Solves", "Failed", "Per solve", "Accepted"].map((column) => (
              <th key={column}>{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {levels.map((level, at) => (
            <tr key={at}>
              <td class="text">
                <Swatch colour={levelColour(at, levels.length)} />
                {at}: {level.description}
              </td>
              <td>{formatCount(level.evaluations)}</td>
              <td>{formatCount(level.failures)}</td>
              <td>{formatDuration(level.seconds_per_solve)}</td>
              <td>{formatPercent(level.acceptance)}</td>
            </tr>
          ))}
        </tbody>
      </Table>
    </Section>
  );
}

export function LiveInference({ view }: { view: InferenceView }) {
  const parameters = useMemo(() => parametersOf({ ...view, summary: view }), [view]);
  const [pair, setPair] = useState([0, 1].slice(0, parameters.length));
  const shown = useMemo(() => pair.map((index) => parameters[index]), [pair, parameters]);
  return (
    <>
      {view.draws.length > 0 ? (
        <>
          <Convergence view={view} />
          <Posterior {...{ parameters, shown }} onPick={setPair} thinning={1} />
          <Traces parameters={parameters} thinning={view.thinning} />
        </>
      ) : (
        <Section title="Posterior">
          <p class="placeholder">Traces and the posterior appear with the first draws after warm-up.</p>
        </Section>
      )}
      <LevelTable levels={view.levels} />
    </>
  );
}
