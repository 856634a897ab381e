import { counted } from "../../plot/format";
import { apiPath, useMay, useQuery } from "../api";
import { Card, Details, Empty, Loaded } from "../controls/layout";
import { Markdown } from "../controls/Markdown";
import { Progress } from "../controls/states";
import { RedoJobs } from "../forms/deeds";
import { DefinitionButtons, fieldText, NewLink } from "../forms/DefinitionForm";
import { FORMS } from "../forms/definitions";
import { useAnalyzers } from "../forms/work";
import { textOf } from "../json";
import { href } from "../router";
import { type Column, Table } from "../tables/Table";
import type { Analyzer, Executable, Parameter, Simulator } from "../types";

const PARAMETER_COLUMNS: Column<Parameter>[] = [
  { name: "key", title: "Parameter", cell: ({ key }) => <b>{key}</b> },
  { name: "type", title: "Type", cell: ({ type, options }) => (options ? `One of ${options.join(", ")}` : type) },
  { name: "default", title: "Default", cell: (parameter) => textOf(parameter.default ?? "") },
  { name: "description", title: "Meaning", kind: "prose", cell: ({ description }) => description },
];

/** What the form would edit, but for the fields that are empty. */
function Fields({ kind, record }: { kind: "simulator" | "analyzer"; record: Executable }) {
  const specs = FORMS[kind]
    .flatMap(({ fields }) => fields)
    .filter(({ key }) => !["name", "description", "parameter_definitions"].includes(key));
  const rows = specs.map(({ key, label, type, options }) => {
    const value = (record as unknown as Record<string, unknown>)[key];
    const text =
      type === "flag" ? value && "Yes" : (options?.find(([option]) => option === value)?.[1] ?? fieldText(value));
    return [
      label,
      text &&
        (type === "script" || type === "code" || type === "json" ? <pre>{text as string}</pre> : (text as string)),
    ] as const;
  });
  return (
    <div class="stack">
      {record.description && <Markdown text={record.description} />}
      <Details rows={rows as [string, string][]} />
      {record.parameter_definitions.length > 0 && (
        <Table
          label={`Parameters of ${record.name}`}
          columns={PARAMETER_COLUMNS}
          rows={record.parameter_definitions}
          idOf={({ key }) => key}
        />
      )}
    </div>
  );
}

function Versions({ simulator }: { simulator: string }) {
  const answer = useQuery<Pick<Simulator, "versions">>("api/aggregates", { simulator });
  const isMixed = (answer.data?.versions?.length ?? 0) > 1;
  const mayRun = useMay("run");
  return (
    <Card
      title="Versions"
      actions={mayRun && isMixed && <RedoJobs outdated label="Redo outdated runs" selection={{ simulator }} />}
    >
      <Loaded answer={answer}>
        {({ versions = [] }) =>
          versions.some(({ version }) => version !== null) ? (
            <Details
              rows={versions.map(({ version, count }) => [counted(count, "run"), <code>{version ?? "none"}</code>])}
            />
          ) : (
            <p class="muted">
              No finished run has a version. With a version command, each run records the version that made it.
            </p>
          )
        }
      </Loaded>
    </Card>
  );
}

function AnalyzerCard({ analyzer }: { analyzer: Analyzer }) {
  const { name, simulator, counts } = analyzer;
  return (
    <Card
      title={`Analyzer ${name}`}
      actions={useMay("manage") && <DefinitionButtons kind="analyzer" name={name} simulator={simulator} />}
    >
      <div class="stack">
        <Fields kind="analyzer" record={analyzer} />
        <div class="row">
          <a href={href(["simulators", simulator, "analyses"], { analyzer: name })}>Its analyses</a>
          <Progress counts={counts} />
        </div>
      </div>
    </Card>
  );
}

export function Definition({ name }: { name: string }) {
  const answer = useQuery<Simulator>(apiPath("simulators", name), { versions: false });
  const analyzers = useAnalyzers(name).data?.items;
  const mayManage = useMay("manage");
  return (
    <div class="two-columns">
      <div>
        <Card title="Simulator" actions={mayManage && <DefinitionButtons kind="simulator" name={name} />}>
          <Loaded answer={answer}>{(simulator) => <Fields kind="simulator" record={simulator} />}</Loaded>
        </Card>
        <Versions simulator={name} />
      </div>
      <div>
        {analyzers?.map((analyzer) => (
          <AnalyzerCard key={analyzer.id} analyzer={analyzer} />
        ))}
        {analyzers?.length === 0 ? (
          <Card>
            <Empty title="No analyzers yet" action={mayManage && <NewLink kind="analyzer" simulator={name} />}>
              An analyzer turns the files of runs into figures and further results.
            </Empty>
          </Card>
        ) : (
          analyzers && mayManage && <NewLink kind="analyzer" simulator={name} />
        )}
      </div>
    </div>
  );
}
