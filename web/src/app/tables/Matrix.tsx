import { counted, formatCount } from "../../plot/format";
import { useQuery } from "../api";
import { Select } from "../controls/inputs";
import { Empty, Loaded, Notice } from "../controls/layout";
import { Bar, countsText } from "../controls/states";
import { textOf, type Value } from "../json";
import { href } from "../router";
import { type Columns, type Counts, pendingIn, type SetGroups } from "../types";
import { equalTo } from "../values";
import { Filters } from "./Filters";
import { useView, type View } from "./listing";
import { Pager } from "./Table";

type Parameter = Columns["parameters"][number];

const [COLUMNS, ROWS] = [20, 40];

/** A window on a parameter's values, and the conditions that pick it. */
function useAxis(simulator: string, parameter: Parameter | undefined, size: number, key: string, view: View) {
  const where = view.query.getAll("where");
  const offset = Math.max(Number(view.query.get(key)) || 0, 0);
  // The list of columns has only the first values, and knows nothing of conditions.
  const needsAll =
    parameter && (where.length > 0 || parameter.values.length < Math.min(offset + size, parameter.distinct));
  const asked = useQuery<SetGroups>(needsAll ? "api/aggregates" : null, { simulator, where, by: parameter?.name });
  const all = needsAll ? (asked.data?.groups.map(({ at }) => at[0]) ?? []) : (parameter?.values ?? []);
  const values = all.slice(offset, offset + size);
  const total = needsAll ? all.length : (parameter?.distinct ?? 0);
  const isPart = parameter?.numeric && values.length > 0 && total > size;
  return {
    values,
    loading: asked.loading,
    where: isPart ? [`${parameter.name}>=${textOf(values[0])}`, `${parameter.name}<=${textOf(values.at(-1))}`] : [],
    paging: {
      total,
      offset,
      size,
      noun: `values of ${parameter?.key}`,
      onMove: (to: number) => view.change({ [key]: to || null }),
    },
  };
}

const toneOf = (counts: Counts) =>
  counts.failed > 0 ? "failed" : pendingIn(counts) > 0 ? "running" : counts.finished > 0 ? "finished" : "created";

/** Finished against all runs, over two parameters. */
export function Matrix({ simulator, columns }: { simulator: string; columns: Columns }) {
  const view = useView(true);
  const where = view.query.getAll("where");
  const byVariety = [...columns.parameters].sort((a, b) => b.distinct - a.distinct);
  const named = (key: string) => byVariety.find(({ name }) => name === view.query.get(key));
  const down = named("down") ?? byVariety[0];
  const across = [named("across"), ...byVariety].find((one) => one && one !== down);
  const rows = useAxis(simulator, down, ROWS, "row", view);
  const heads = useAxis(simulator, across, COLUMNS, "column", view);
  const by = across ? [down.name, across.name] : [down.name];
  const isReady = !rows.loading && !heads.loading;
  const answer = useQuery<SetGroups>(isReady ? "api/aggregates" : null, {
    simulator,
    by,
    where: [...where, ...rows.where, ...heads.where],
  });
  const options = columns.parameters.map(({ name, key }) => [name, key] as const);
  const keyOf = (at: Value[]) => textOf(at.slice(0, by.length));

  const cell = (group: SetGroups["groups"][number] | undefined) => {
    if (!group) return null;
    const { at, counts, sets, set } = group;
    const to =
      sets === 1
        ? href(["sets", set])
        : href(["simulators", simulator, "sets"], { where: [...where, ...by.map((name, i) => equalTo(name, at[i]))] });
    return (
      <a class={`state-${toneOf(counts)}`} href={to} title={`${counted(sets, "set")}: ${countsText(counts)}`}>
        {formatCount(counts.finished)} / {formatCount(counts.total)}
        <Bar counts={counts} />
      </a>
    );
  };

  const table = ({ groups, total_groups }: SetGroups) => {
    if (groups.length === 0) return <Empty title="No set matches">Remove a condition to see more.</Empty>;
    const groupAt = new Map(groups.map((group) => [keyOf(group.at), group]));
    const tops = across ? heads.values : [""];
    return (
      <>
        {total_groups > groups.length && (
          <Notice tone="plain">There are too many cells to load, so some are left blank. Add a condition.</Notice>
        )}
        <div class="data-scroller" role="region" aria-label="Progress" tabIndex={0}>
          <table class="matrix">
            <tr>
              <th scope="col">{across ? `${down.key} \\ ${across.key}` : down.key}</th>
              {tops.map((top) => (
                <th scope="col">{textOf(top)}</th>
              ))}
            </tr>
            {rows.values.map((side) => (
              <tr>
                <th scope="row">{textOf(side)}</th>
                {tops.map((top) => (
                  <td>{cell(groupAt.get(keyOf([side, top])))}</td>
                ))}
              </tr>
            ))}
          </table>
        </div>
      </>
    );
  };

  return (
    <>
      <div class="table-tools">
        <Filters
          simulator={simulator}
          columns={{ ...columns, results: [] }}
          view={{ ...view, change: (changes) => view.change({ ...changes, row: null, column: null }) }}
        />
        <div class="row inline">
          <Select
            label="Rows"
            options={options}
            value={down.name}
            onChange={(name) => view.change({ down: name, row: null, column: null })}
          />
          {across && (
            <Select
              label="Columns"
              options={options.filter(([name]) => name !== down.name)}
              value={across.name}
              onChange={(name) => view.change({ across: name, column: null })}
            />
          )}
        </div>
      </div>
      <Loaded answer={answer}>{table}</Loaded>
      <Pager {...rows.paging} />
      <Pager {...heads.paging} />
      <small class="table-note">
        A cell shows the finished runs against all, over every value of the other parameters.
      </small>
    </>
  );
}
