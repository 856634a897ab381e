import { useMemo } from "preact/hooks";

import { formatDuration, MISSING } from "../../plot/format";
import { useMay } from "../api";
import { Select } from "../controls/inputs";
import { Empty, Loaded } from "../controls/layout";
import { Badge, Time } from "../controls/states";
import { CancelJobs, MoveJobs, RedoJobs, RemoveJobs, RetryJobs } from "../forms/deeds";
import { Analyze } from "../forms/work";
import { textOf, type Value } from "../json";
import { type Columns, type Job, kindOf, PENDING, type Selection, STATES } from "../types";
import { bareName, briefText, byColumn, pointText } from "../values";
import { Filters } from "./Filters";
import { useChoice, useColumns, useListing, useShown, usualColumns, useView } from "./listing";
import { idLink, parameterColumns } from "./SetTable";
import { type Column, Pager, Table } from "./Table";
import { Chosen, ColumnChoice, Export } from "./tools";

type Row = Job & { cells: Map<string, Value> };

const STATE_CHOICES = [["", "Any state"], "pending", ...STATES] as const;
export const statesFor = (choice: string | null) => (choice === "pending" ? PENDING : choice ? [choice] : []);

const FACTS: Column<Job>[] = [
  { name: "seed", title: "Seed", kind: "number", sortable: true, cell: ({ seed }) => textOf(seed ?? MISSING) },
  { name: "host", title: "Host", cell: ({ host }) => host || MISSING },
  { name: "version", title: "Version", cell: ({ version }) => version ?? MISSING },
  { name: "real_time", title: "Time", kind: "number", sortable: true, cell: (job) => formatDuration(job.real_time) },
  { name: "cpu_time", title: "CPU time", kind: "number", sortable: true, cell: (job) => formatDuration(job.cpu_time) },
  {
    name: "finished_at",
    title: "Ended",
    sortable: true,
    cell: ({ finished_at: at }) => (at ? <Time at={at} /> : MISSING),
  },
  { name: "error", title: "Error", cell: ({ error }) => <span title={error ?? undefined}>{error}</span> },
];

function columnsFor(scope: Selection, columns: Columns, shown: string[], rows: Row[]): Column<Row>[] {
  const isShown = ({ name }: { name: string }) => shown.includes(name);
  const hasOwn = rows.some((job) => Object.keys(job.analysis_parameters ?? {}).length > 0);
  const own: Column<Row> = { name: "own", title: "With", cell: (job) => pointText(job.analysis_parameters ?? {}) };
  return [
    {
      name: "id",
      title: scope.analyzer ? "Analysis" : "Run",
      sortable: true,
      cell: ({ id }) => idLink(kindOf(scope), id),
    },
    {
      name: "status",
      title: "State",
      sortable: true,
      cell: (job) => (
        <>
          <Badge state={job.status} /> {job.stale && <span class="badge">stale</span>}
        </>
      ),
    },
    ...parameterColumns(columns).filter(isShown),
    ...(hasOwn ? [own] : []),
    ...columns.results.filter(isShown).map(({ name }): Column<Row> => ({
      name,
      title: bareName(name),
      kind: "result",
      sortable: true,
      cell: ({ cells }) => briefText(cells.get(name)),
    })),
    ...FACTS.filter(isShown).filter(({ name }) => name !== "error" || rows.some(({ error }) => error)),
  ];
}

interface Props {
  /** The jobs that it may show. */
  scope: Selection;
  /** A page's main table has filters, and keeps its state in the URL. */
  isMain?: boolean;
}

function Jobs({ scope, isMain = false, columns }: Props & { columns: Columns }) {
  const view = useView(isMain);
  const mayRun = useMay("run");
  const kind = kindOf(scope);
  const state = view.query.get("status");
  const matching = { ...scope, where: view.query.getAll("where"), status: scope.status ?? statesFor(state) };
  const isOfOneSet = scope.sets !== undefined || scope.ids !== undefined;
  const usual = [
    ...usualColumns(isOfOneSet ? { ...columns, parameters: [] } : columns),
    ...(isOfOneSet && !scope.analyzer ? ["seed"] : []),
    "host",
    "real_time",
    "error",
  ];
  const [shown, setShown] = useShown(`${scope.simulator}.${scope.analyzer ?? ""}.${isOfOneSet ? "set" : "all"}`, usual);
  const { answer, total, sorting, paging } = useListing<Job>(`api/${kind}`, matching, view, isOfOneSet ? "id" : "-id");
  const rows = useMemo(() => {
    const names = new Set(columns.results.map(({ name }) => name));
    return answer.data?.items.map((job) => ({ ...job, cells: byColumn(job.result, names) })) ?? [];
  }, [answer.data, columns]);
  const choice = useChoice(JSON.stringify(matching));
  const deed = {
    selection: choice.isAll ? matching : { simulator: scope.simulator, analyzer: scope.analyzer, ids: choice.ids },
    onDone: choice.clear,
  };
  return (
    <>
      {isMain && (
        <div class="table-tools">
          <Filters
            simulator={scope.simulator}
            columns={columns}
            others={scope.analyzer ? ["real_time"] : ["seed", "real_time", "cpu_time"]}
            view={view}
          />
          <div class="row">
            <Select
              bare
              label="State"
              options={STATE_CHOICES}
              value={state ?? ""}
              onChange={(status) => view.change({ status, offset: null })}
            />
            <ColumnChoice
              names={[...parameterColumns(columns), ...columns.results, ...FACTS].map(({ name }) => name)}
              shown={shown}
              onChange={setShown}
            />
            <Export selection={matching} />
          </div>
        </div>
      )}
      <Loaded answer={answer}>
        {() =>
          rows.length === 0 ? (
            <Empty title={`No ${kind} here`}>
              {state || matching.where.length > 0
                ? "Remove a condition, or choose another state."
                : mayRun &&
                  (scope.analyzer ? "Use Analyze, above, to make some." : "Add runs to a set, or start a sweep.")}
            </Empty>
          ) : (
            <Table
              label={scope.analyzer ? `Analyses by ${scope.analyzer}` : `Runs of ${scope.simulator}`}
              columns={columnsFor(scope, columns, shown, rows)}
              rows={rows}
              idOf={({ id }) => id}
              isChosen={choice.isChosen}
              onChoose={mayRun ? choice.onChoose : undefined}
              {...sorting}
            />
          )
        }
      </Loaded>
      <Pager noun={kind} {...paging} />
      {choice.ids.length > 0 && (
        <Chosen
          count={choice.isAll ? total : choice.ids.length}
          total={total}
          onAll={choice.chooseAll}
          onClear={choice.clear}
        >
          {!scope.analyzer && <Analyze {...deed} />}
          <MoveJobs {...deed} />
          <CancelJobs {...deed} />
          <RetryJobs {...deed} />
          <RedoJobs {...deed} />
          <RemoveJobs {...deed} />
        </Chosen>
      )}
    </>
  );
}

/** Runs, or the analyses of one analyzer. */
export function JobTable(props: Props) {
  const { simulator, analyzer } = props.scope;
  return (
    <Loaded answer={useColumns(simulator, analyzer)}>
      {(columns) => <Jobs key={`${simulator}.${analyzer}`} {...props} columns={columns} />}
    </Loaded>
  );
}
