import { Fragment } from "preact";

import type { LevelSummary, Summary } from "../data";
import { levelColour } from "../plot/colours";
import { counted, formatCount, formatDuration, formatPercent } from "../plot/format";
import { sum } from "../stats/sample";
import { Section, Swatch, Table } from "./layout";
import { formatEstimate, type Parameter } from "./parameters";

const COLUMNS = ["Solves", "Failed", "Per solve", "Total time", "Accepted"];

const CORRECTIONS: Record<Summary["correction"], string> = {
  learned: "A correction from coarse to fine outputs was learned during warm-up, and then frozen.",
  adaptive: "The mean and covariance of the coarse outputs' errors were estimated during warm-up, and then frozen.",
  none: "Coarse outputs were used without correction.",
};

function Moments({ level, shown }: { level: LevelSummary; shown: readonly Parameter[] }) {
  if (level.skipped) {
    return (
      <td class="remark" colSpan={1 + 2 * shown.length}>
        skipped after warm-up
      </td>
    );
  }
  return (
    <>
      <td>{formatPercent(level.acceptance)}</td>
      {shown.map((parameter) => {
        const [mean, sd] = [level.mean[parameter.index] ?? null, level.sd[parameter.index] ?? null];
        return (
          <Fragment key={parameter.index}>
            <td>{formatEstimate(parameter, mean, sd)}</td>
            <td>{formatEstimate(parameter, sd, sd)}</td>
          </Fragment>
        );
      })}
    </>
  );
}

export function Levels({ summary, shown }: { summary: Summary; shown: readonly Parameter[] }) {
  const { levels } = summary;
  const [unused, gradients] = [sum(levels.map((level) => level.unused)), sum(levels.map((level) => level.gradients))];
  return (
    <Section title="Model hierarchy">
      <Table label="Cost and statistics of each level">
        <thead>
          <tr class="groups">
            <td colSpan={2 + COLUMNS.length} />
            {shown.map(({ index, name }) => (
              <th key={index} colSpan={2}>
                <span>{name}</span>
              </th>
            ))}
          </tr>
          <tr>
            <th class="text">Level</th>
            <th class="text">Model</th>
            {[...COLUMNS, ...shown.flatMap(() => ["Mean", "sd"])].map((column, index) => (
              <th key={index}>{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {levels.map((level, index) => (
            <tr key={index}>
              <th class="text level" scope="row">
                <Swatch colour={levelColour(index, levels.length)} />
                {index}
              </th>
              <td class="text">{level.description}</td>
              <td>{formatCount(level.evaluations)}</td>
              <td>{level.failures > 0 ? <mark>{formatCount(level.failures)}</mark> : 0}</td>
              <td>{formatDuration(level.seconds_per_solve)}</td>
              <td>{formatDuration(level.seconds_per_solve && level.seconds_per_solve * level.evaluations)}</td>
              <Moments level={level} shown={shown} />
            </tr>
          ))}
        </tbody>
      </Table>
      <p class="caption">
        Solves include warm-up and the training of surrogates; acceptance, mean and sd are those after warm-up.
        {summary.proposal !== "auto" && ` The proposal was ${summary.proposal}.`}
        {unused > 0 && ` Of the solves, ${formatCount(unused)} were made ahead and not needed.`}
        {gradients > 0 && ` There were also ${counted(gradients, "gradient")}.`}
        {levels.length > 1 && ` Only the last level defines the posterior. ${CORRECTIONS[summary.correction]}`}
      </p>
    </Section>
  );
}
