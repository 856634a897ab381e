import { counted } from "../../plot/format";
import { useStore } from "../../store";
import { apiPath, useMay, useQuery } from "../api";
import { Select } from "../controls/inputs";
import { Card, Empty, type Link, Loaded, Notice, Page, Tabs } from "../controls/layout";
import { Summary } from "../controls/Markdown";
import { Tally } from "../controls/states";
import { status } from "../events";
import { CancelJobs, RetryJobs } from "../forms/deeds";
import { NewLink } from "../forms/DefinitionForm";
import { SweepForm } from "../forms/SweepForm";
import { Analyze, useAnalyzers } from "../forms/work";
import { Plots } from "../plots/Plots";
import { href, navigate, usePlace } from "../router";
import { JobTable } from "../tables/JobTable";
import { useColumns } from "../tables/listing";
import { Matrix } from "../tables/Matrix";
import { SetTable } from "../tables/SetTable";
import { type ParameterSet, pendingIn, type Simulator } from "../types";
import { Definition } from "./Definition";

const TABS = {
  sets: "Sets",
  runs: "Runs",
  analyses: "Analyses",
  progress: "Progress",
  plots: "Plots",
  definition: "Definition",
};
type Tab = keyof typeof TABS;

export const trailTo = (simulator: string): Link[] => [
  ["Simulators", href(["simulators"])],
  [simulator, href(["simulators", simulator])],
];

const useSimulator = (name: string) => useQuery<Simulator>(apiPath("simulators", name), { versions: false });

function Analyses({ simulator }: { simulator: string }) {
  const asked = usePlace().query.get("analyzer");
  const [mayRun, mayManage] = [useMay("run"), useMay("manage")];
  return (
    <Loaded answer={useAnalyzers(simulator)}>
      {({ items }) => {
        const analyzer = (items.find(({ name }) => name === asked) ?? items[0])?.name;
        if (!analyzer) {
          return (
            <Empty
              title="No analyzers yet"
              action={mayManage && <NewLink kind="analyzer" simulator={simulator} primary />}
            >
              An analyzer is a command that reads a run, or all runs of a set, to draw a figure or derive more results.
            </Empty>
          );
        }
        return (
          <>
            <div class="table-tools inline">
              <Select
                label="Analyzer"
                options={items.map(({ name }) => name)}
                value={analyzer}
                onChange={(name) => navigate(href(["simulators", simulator, "analyses"], { analyzer: name }))}
              />
              {mayRun && <Analyze key={analyzer} label="Analyze all runs" selection={{ simulator, analyzer }} />}
            </div>
            <JobTable isMain scope={{ simulator, analyzer }} />
          </>
        );
      }}
    </Loaded>
  );
}

function OfSets({ simulator, as: View }: { simulator: string; as: typeof SetTable }) {
  return (
    <Loaded answer={useColumns(simulator)}>{(columns) => <View simulator={simulator} columns={columns} />}</Loaded>
  );
}

function TabContent({ name, tab }: { name: string; tab: Tab }) {
  if (tab === "plots") return <Plots simulator={name} />;
  return (
    <Card>
      {tab === "sets" && <OfSets simulator={name} as={SetTable} />}
      {tab === "progress" && <OfSets simulator={name} as={Matrix} />}
      {tab === "runs" && <JobTable isMain scope={{ simulator: name }} />}
      {tab === "analyses" && <Analyses simulator={name} />}
    </Card>
  );
}

export function SimulatorPage({ name, tab: asked = "sets" }: { name: string; tab?: string }) {
  const answer = useSimulator(name);
  const mayRun = useMay("run");
  const { query } = usePlace();
  const tab = (Object.hasOwn(TABS, asked) ? asked : "sets") as Tab;
  // The stream of events has newer counts than any reply.
  const counts = useStore(status)?.simulators.find((one) => one.name === name);
  const where = query
    .getAll("where")
    .filter((condition) => condition.startsWith("p.") || tab === "sets" || tab === "runs");
  const tabs = Object.entries(TABS).map(([key, label]): Link => {
    const kept =
      key === "sets" || key === "runs"
        ? where.filter((one) => /^[pr]\./.test(one))
        : where.filter((one) => one.startsWith("p."));
    return [label, href(["simulators", name, key], { where: kept })];
  });
  const sweep = mayRun && (
    <a class="button primary" href={href(["simulators", name, "sweep"])}>
      New sweep
    </a>
  );
  const selection = { simulator: name };
  const actions = mayRun && answer.data && (
    <>
      {counts && pendingIn(counts) > 0 && <CancelJobs label="Cancel all pending" selection={selection} />}
      {counts && counts.failed > 0 && (
        <RetryJobs label="Retry all failed" selection={{ ...selection, status: ["failed"] }} />
      )}
      {sweep}
    </>
  );
  if (answer.error) {
    return (
      <Page title={name} trail={trailTo(name).slice(0, 1)}>
        <Loaded answer={answer}>{() => null}</Loaded>
      </Page>
    );
  }
  const sets = Math.max(counts?.sets ?? 0, answer.data?.sets ?? 0);
  return (
    <Page
      title={name}
      trail={trailTo(name).slice(0, 1)}
      badge={sets > 0 && <span class="badge">{counted(sets, "set")}</span>}
      lead={answer.data?.description && <Summary text={answer.data.description} />}
      actions={actions}
    >
      {counts && <Tally counts={counts} link={(state) => href(["simulators", name, "runs"], { status: state })} />}
      <Tabs label="Views of the simulator" tabs={tabs} current={TABS[tab]} />
      {tab === "definition" ? (
        <Definition name={name} />
      ) : sets > 0 || tab === "analyses" ? (
        <TabContent key={tab} name={name} tab={tab} />
      ) : (
        <Loaded answer={answer}>
          {() => (
            <Card>
              <Empty title="Nothing has run yet" action={sweep}>
                A sweep makes a parameter set for each combination of the values that you give, and runs each with
                several seeds.
              </Empty>
            </Card>
          )}
        </Loaded>
      )}
    </Page>
  );
}

/** Its fields start from the set that the query names as `from`. */
export function SweepPage({ name }: { name: string }) {
  const from = usePlace().query.get("from");
  const set = useQuery<ParameterSet>(from && apiPath("sets", from), {}, { on: "never" });
  const answer = useSimulator(name);
  return (
    <Page title="New sweep" trail={trailTo(name)}>
      {set.error && <Notice>{set.error.message}</Notice>}
      {!set.loading && (
        <Loaded answer={answer}>
          {(simulator) => <SweepForm simulator={simulator} start={set.data?.parameters} />}
        </Loaded>
      )}
    </Page>
  );
}
