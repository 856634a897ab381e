import { formatCount } from "../../plot/format";
import { useMay, useQuery } from "../api";
import { Command } from "../controls/inputs";
import { Card, Empty, Loaded, Page } from "../controls/layout";
import { Summary } from "../controls/Markdown";
import { Progress, Time } from "../controls/states";
import { NewLink } from "../forms/DefinitionForm";
import { href, setQuery, usePlace } from "../router";
import { type Column, Table } from "../tables/Table";
import type { List, Simulator } from "../types";

const ORDERS: Record<string, (a: Simulator, b: Simulator) => number> = {
  name: (a, b) => a.name.localeCompare(b.name),
  sets: (a, b) => a.sets - b.sets,
  runs: (a, b) => a.counts.total - b.counts.total,
  edited: (a, b) => a.updated_at.localeCompare(b.updated_at),
};

const COLUMNS: Column<Simulator>[] = [
  {
    name: "name",
    title: "Simulator",
    kind: "prose",
    sortable: true,
    cell: ({ name, description }) => (
      <>
        <a class="name" href={href(["simulators", name])}>
          {name}
        </a>
        <div class="muted">
          <Summary text={description} />
        </div>
      </>
    ),
  },
  { name: "runs", title: "Runs", sortable: true, cell: ({ counts }) => <Progress counts={counts} /> },
  { name: "sets", title: "Sets", kind: "number", sortable: true, cell: ({ sets }) => formatCount(sets) },
  { name: "edited", title: "Edited", sortable: true, cell: ({ updated_at }) => <Time at={updated_at} /> },
];

function Welcome() {
  return (
    <>
      <Card title="Run your first campaign">
        <ol class="steps">
          <li>
            <b>Choose where it runs</b>
            <p>This machine is ready, as localhost. A workstation or a cluster needs only SSH.</p>
            <NewLink kind="host" />
          </li>
          <li>
            <b>Register a simulator</b>
            <p>Any command that reads its parameters and writes files into the current folder.</p>
            <NewLink kind="simulator" primary />
          </li>
          <li>
            <b>Sweep and plot</b>
            <p>Give ranges of parameters. Every run is kept with how it was made.</p>
          </li>
        </ol>
      </Card>
      <Card title="Or try the example">
        <div class="stack">
          <p class="muted">
            In a terminal, in the folder where this server was started. The simulator then appears here.
          </p>
          <Command
            text={
              "shoal example traffic\nshoal simulator add traffic/simulator.json\nshoal analyzer add traffic/jams.json"
            }
          />
        </div>
      </Card>
    </>
  );
}

export function Simulators() {
  const answer = useQuery<List<Simulator>>("api/simulators");
  const mayManage = useMay("manage");
  const sort = usePlace().query.get("sort") ?? "name";
  const order = ORDERS[sort.replace("-", "")] ?? ORDERS.name;
  const sorted = (items: Simulator[]) => [...items].sort((a, b) => (sort.startsWith("-") ? order(b, a) : order(a, b)));
  return (
    <Page title="Simulators" actions={mayManage && !!answer.data?.items.length && <NewLink kind="simulator" primary />}>
      <Loaded answer={answer}>
        {({ items }) =>
          items.length === 0 && mayManage ? (
            <Welcome />
          ) : (
            <Card>
              {items.length === 0 ? (
                <Empty title="No simulators yet">Those that the workspace's owner adds will appear here.</Empty>
              ) : (
                <Table
                  label="Simulators"
                  columns={COLUMNS}
                  rows={sorted(items)}
                  idOf={({ id }) => id}
                  sort={sort}
                  onSort={(by) => setQuery({ sort: by })}
                />
              )}
            </Card>
          )
        }
      </Loaded>
    </Page>
  );
}
