import { formatCount } from "../../plot/format";
import { apiPath, exported, fileUrl, url, useMay, useQuery } from "../api";
import { Select } from "../controls/inputs";
import { Card, Empty, type Link, Loaded, Page, Tabs } from "../controls/layout";
import { Progress, Tally } from "../controls/states";
import { AddRuns, Analyze, useAnalyzers } from "../forms/work";
import { textOf } from "../json";
import { Plots } from "../plots/Plots";
import { href, navigate, setQuery, usePlace } from "../router";
import { JobTable } from "../tables/JobTable";
import { useColumns, usualColumns } from "../tables/listing";
import { idLink, RemoveSets } from "../tables/SetTable";
import { type Column, Pager, Table } from "../tables/Table";
import type { Columns, Job, JobFile, List, ParameterSet, SetGroups } from "../types";
import { bareName, meanText, shortId } from "../values";
import { isImage, Preview } from "./files";
import { trailTo } from "./SimulatorPage";

const TABS = { runs: "Runs", analyses: "Analyses", neighbours: "Neighbours", files: "Files", plots: "Plots" };
const MAX_NEIGHBOURS = 500;
const FILES_ON_A_PAGE = 12;

function Neighbours({ set, columns }: { set: ParameterSet; columns: Columns }) {
  const asked = usePlace().query.get("along");
  const { parameters, results } = columns;
  const along =
    parameters.find(({ name }) => name === asked) ?? parameters.find(({ distinct }) => distinct > 1) ?? parameters[0];
  const values = usualColumns({ parameters: [], results: results.filter(({ numeric }) => numeric) });
  const answer = useQuery<SetGroups>("api/aggregates", {
    simulator: set.simulator,
    through: set.id,
    by: along.name,
    values,
    limit: MAX_NEIGHBOURS,
  });
  type Row = SetGroups["groups"][number];
  const table: Column<Row>[] = [
    { name: "id", title: "Set", cell: (row) => (row.set === set.id ? <b>This set</b> : idLink("sets", row.set)) },
    { name: "runs", title: "Runs", cell: ({ counts }) => <Progress counts={counts} /> },
    { name: along.name, title: along.key, kind: "number", cell: ({ at }) => textOf(at[0]) },
    ...values.map((name): Column<Row> => ({
      name,
      title: bareName(name),
      kind: "result",
      cell: (row) => meanText(row.values?.[name]),
    })),
  ];
  return (
    <>
      <div class="table-tools inline">
        <Select
          label="Sets that differ only in"
          options={parameters.map(({ name, key }) => [name, key] as const)}
          value={along.name}
          onChange={(name) => setQuery({ along: name })}
        />
      </div>
      <Loaded answer={answer}>
        {({ groups, total_groups }) => (
          <>
            <Table
              label="Neighbours"
              columns={table}
              rows={groups}
              idOf={(row) => row.set}
              isChosen={(id) => id === set.id}
            />
            {total_groups > groups.length && (
              <small class="table-note">These are an even sample of {formatCount(total_groups)} sets.</small>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}

/** One file of each finished run, side by side. */
function FileAcrossRuns({ set }: { set: ParameterSet }) {
  const { query } = usePlace();
  const offset = Math.max(Number(query.get("offset")) || 0, 0);
  const answer = useQuery<List<Job>>("api/runs", {
    simulator: set.simulator,
    sets: set.id,
    status: "finished",
    offset,
    limit: FILES_ON_A_PAGE,
  });
  const first = answer.data?.items[0];
  const listed = useQuery<List<JobFile>>(first ? apiPath("runs", first.id, "files") : null, {}, { on: "never" });
  // A folder that is named by an id is an analysis of that run alone.
  const paths =
    listed.data?.items
      .filter(({ path, directory }) => !directory && !/^[0-9a-f]{24}\//.test(path))
      .map(({ path }) => path) ?? [];
  const file = query.get("file") ?? paths.find(isImage) ?? paths.find((path) => !path.startsWith("_")) ?? paths[0];
  return (
    <Loaded answer={listed.loading ? { loading: true } : answer}>
      {({ items, total = 0 }) =>
        !first || !file ? (
          <Empty title="No files yet">When runs have finished, you can compare one of their files here.</Empty>
        ) : (
          <>
            <div class="table-tools inline">
              <Select
                label="File"
                options={[...new Set([...paths, file])]}
                value={file}
                onChange={(file) => setQuery({ file })}
              />
              {!exported && (
                <a class="button" href={url(apiPath("sets", set.id, "archive"), { file })} download>
                  Download it from every run
                </a>
              )}
            </div>
            <div class="gallery across">
              {items.map(({ id, seed }) => (
                <figure key={id}>
                  <figcaption>
                    {idLink("runs", id)} seed {textOf(seed)}
                  </figcaption>
                  <Preview address={fileUrl("runs", id, file)} path={file} bytes={4000} />
                </figure>
              ))}
            </div>
            <Pager
              noun="runs"
              total={total}
              offset={offset}
              size={FILES_ON_A_PAGE}
              onMove={(to) => setQuery({ offset: to || null })}
            />
          </>
        )
      }
    </Loaded>
  );
}

function Analyses({ set }: { set: ParameterSet }) {
  return (
    <Loaded answer={useAnalyzers(set.simulator)}>
      {({ items }) =>
        items.length === 0 ? (
          <Card>
            <Empty title="No analyzers yet">
              They belong to <a href={href(["simulators", set.simulator, "definition"])}>the simulator's definition</a>.
            </Empty>
          </Card>
        ) : (
          items.map(({ name }) => (
            <Card key={name} title={name}>
              <JobTable scope={{ simulator: set.simulator, analyzer: name, sets: [set.id] }} />
            </Card>
          ))
        )
      }
    </Loaded>
  );
}

function TabContent({ set, tab }: { set: ParameterSet; tab: string }) {
  const columns = useColumns(set.simulator);
  if (tab === "plots") return <Plots simulator={set.simulator} set={set.id} />;
  if (tab === "analyses") return <Analyses set={set} />;
  return (
    <Card>
      {tab === "runs" && <JobTable isMain scope={{ simulator: set.simulator, sets: [set.id] }} />}
      {tab === "neighbours" && (
        <Loaded answer={columns}>{(columns) => <Neighbours set={set} columns={columns} />}</Loaded>
      )}
      {tab === "files" && <FileAcrossRuns set={set} />}
    </Card>
  );
}

function Actions({ set: { id, simulator } }: { set: ParameterSet }) {
  return (
    <>
      <AddRuns simulator={simulator} sets={[id]} />
      <Analyze selection={{ simulator, sets: [id] }} />
      <a class="button" href={href(["simulators", simulator, "sweep"], { from: id })}>
        Sweep from here
      </a>
      <RemoveSets simulator={simulator} ids={[id]} onDone={() => navigate(href(["simulators", simulator]))} />
    </>
  );
}

export function SetPage({ id, tab: asked = "runs" }: { id: string; tab?: string }) {
  const answer = useQuery<ParameterSet>(apiPath("sets", id));
  const mayRun = useMay("run");
  const tab = (Object.hasOwn(TABS, asked) ? asked : "runs") as keyof typeof TABS;
  const tabs = Object.entries(TABS).map(([key, label]): Link => [label, href(["sets", id, key])]);
  return (
    <Page
      title={`Set ${shortId(id)}`}
      trail={answer.data && trailTo(answer.data.simulator)}
      actions={mayRun && answer.data && <Actions set={answer.data} />}
    >
      <Loaded answer={answer}>
        {(set) => (
          <>
            <dl class="point" aria-label="Parameters">
              {Object.entries(set.parameters).map(([key, value]) => (
                <div key={key}>
                  <dt>{key}</dt>
                  <dd class="value">{textOf(value)}</dd>
                </div>
              ))}
            </dl>
            <Tally counts={set.counts} link={(state) => href(["sets", id], { status: state })} />
            <Tabs label="Views of the set" tabs={tabs} current={TABS[tab]} />
            <TabContent set={set} tab={tab} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
