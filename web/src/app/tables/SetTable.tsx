import { counted } from "../../plot/format";
import { get, useMay } from "../api";
import { attempt, postErasing, say } from "../controls/dialogs";
import { Empty, Loaded } from "../controls/layout";
import { Progress } from "../controls/states";
import { AddRuns, Analyze } from "../forms/work";
import { CancelJobs, RetryJobs } from "../forms/deeds";
import { textOf } from "../json";
import { href } from "../router";
import type { Columns, List, ParameterSet } from "../types";
import { bareName, meanText, shortId } from "../values";
import { Filters } from "./Filters";
import { useChoice, useListing, useShown, usualColumns, useView } from "./listing";
import { type Column, Pager, Table } from "./Table";
import { Chosen, ColumnChoice, Export } from "./tools";

/** The most that one reply lists. */
const MAX_CHOSEN = 10_000;

export const idLink = (kind: string, id: string) => (
  <a class="id" href={href([kind, id])} title={id}>
    {shortId(id)}
  </a>
);

export const parameterColumns = (columns: Columns): Column<Pick<ParameterSet, "parameters">>[] =>
  columns.parameters
    .filter(({ name }) => name.startsWith("p."))
    .map(({ name, key, numeric }) => ({
      name,
      title: key,
      kind: numeric ? "number" : undefined,
      sortable: true,
      cell: ({ parameters }) => textOf(parameters[key]),
    }));

export function RemoveSets({ simulator, ids, onDone }: { simulator: string; ids: string[]; onDone: () => void }) {
  const remove = async () => {
    const asked = { title: `Remove ${counted(ids.length, "set")}?`, verb: "Remove" };
    const reply = await postErasing<{ removed: number }>(asked, "api/sets/remove", { simulator, ids });
    if (!reply) return;
    say(`Removed ${counted(reply.removed, "set")}.`);
    onDone();
  };
  return (
    <button class="danger" onClick={attempt(remove)}>
      Remove
    </button>
  );
}

export function SetTable({ simulator, columns }: { simulator: string; columns: Columns }) {
  const view = useView(true);
  const mayRun = useMay("run");
  const where = view.query.getAll("where");
  const known = { ...columns, results: columns.results.filter(({ numeric }) => numeric) };
  const [shown, setShown] = useShown(`${simulator}.sets`, usualColumns(known));
  const means = known.results.map(({ name }) => name).filter((name) => shown.includes(name));
  const { answer, total, sorting, paging } = useListing<ParameterSet>(
    "api/sets",
    { simulator, where, means },
    view,
    "id",
  );
  const choice = useChoice(where.join("\n"));
  const chooseAll = async () => {
    const { items } = await get<List<ParameterSet>>("api/sets", { simulator, where, count: true, limit: MAX_CHOSEN });
    choice.onChoose(
      items.map(({ id }) => id),
      true,
    );
  };
  const table: Column<ParameterSet>[] = [
    { name: "id", title: "Set", sortable: true, cell: ({ id }) => idLink("sets", id) },
    { name: "runs", title: "Runs", sortable: true, cell: ({ counts }) => <Progress counts={counts} /> },
    ...parameterColumns(columns).filter(({ name }) => shown.includes(name)),
    ...means.map((name): Column<ParameterSet> => ({
      name,
      title: bareName(name),
      kind: "result",
      sortable: true,
      cell: (set) => meanText(set.means?.[name]),
    })),
  ];
  const selection = { simulator, sets: choice.ids };
  return (
    <>
      <div class="table-tools">
        <Filters simulator={simulator} columns={known} view={view} />
        <div class="row">
          <ColumnChoice
            names={[...known.parameters, ...known.results].map(({ name }) => name)}
            shown={shown}
            onChange={setShown}
          />
          <Export selection={{ simulator, where }} means />
        </div>
      </div>
      <Loaded answer={answer}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty title="No set matches">Remove a condition to see more.</Empty>
          ) : (
            <Table
              label="Parameter sets"
              columns={table}
              rows={items}
              idOf={({ id }) => id}
              isChosen={choice.isChosen}
              onChoose={mayRun ? choice.onChoose : undefined}
              {...sorting}
            />
          )
        }
      </Loaded>
      <Pager noun="sets" {...paging} />
      {means.length > 0 && total > 0 && (
        <small class="table-note">Results are the mean ± standard error of a set's finished runs.</small>
      )}
      {choice.ids.length > 0 && (
        <Chosen
          count={choice.ids.length}
          total={total}
          onAll={total <= MAX_CHOSEN ? attempt(chooseAll) : undefined}
          onClear={choice.clear}
        >
          <AddRuns simulator={simulator} sets={choice.ids} />
          <Analyze selection={selection} />
          <CancelJobs selection={selection} />
          <RetryJobs selection={selection} />
          <RemoveSets simulator={simulator} ids={choice.ids} onDone={choice.clear} />
        </Chosen>
      )}
    </>
  );
}
