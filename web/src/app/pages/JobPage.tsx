import { useState } from "preact/hooks";

import { formatCount, formatDuration } from "../../plot/format";
import { apiPath, exported, url, useMay, useQuery } from "../api";
import { Card, Details, type Link, Loaded, Notice, Page, sentence } from "../controls/layout";
import { Output } from "../controls/Output";
import { Badge, Time } from "../controls/states";
import { CancelJobs, MoveJobs, RedoJobs, RemoveJobs, RetryJobs } from "../forms/deeds";
import { Analyze, useAnalyzers } from "../forms/work";
import { textOf } from "../json";
import { href, navigate } from "../router";
import { idLink } from "../tables/SetTable";
import { type Analyzer, type Job, type JobFile, type JobKind, kindOf, type List, PENDING, type Values } from "../types";
import { briefText, leavesOf, namedLeaves, pointText, shortId } from "../values";
import { FileDialog, Figures, figuresIn, FileTree } from "./files";
import { trailTo } from "./SimulatorPage";

const LOG_BYTES = 100_000;
const LOG_EVERY_MS = 2000;
const FIRST_VALUES = 40;

function ValueList({ values, isNested }: { values: Values; isNested?: boolean }) {
  const [isWhole, setWhole] = useState(false);
  const rows = isNested ? namedLeaves(values) : Object.entries(values);
  return (
    <>
      <Details
        rows={rows
          .slice(0, isWhole ? undefined : FIRST_VALUES)
          .map(([name, value]) => [name, <span class="value">{textOf(value)}</span>])}
      />
      {!isWhole && rows.length > FIRST_VALUES && (
        <button onClick={() => setWhole(true)}>Show all {formatCount(rows.length)}</button>
      )}
    </>
  );
}

function Provenance({ job }: { job: Job }) {
  const code = (text?: string | null) => text && <pre>{text}</pre>;
  const time = (at: string | null) => at && <Time at={at} />;
  const lasting = (seconds: number | null) => seconds !== null && formatDuration(seconds);
  const asked = Object.fromEntries(Object.entries(job.host_parameters ?? {}).filter(([, value]) => value));
  return (
    <Details
      rows={[
        ["Id", <code>{job.id}</code>],
        ["Of the run", job.run_id && idLink("runs", job.run_id)],
        ["Seed", textOf(job.seed ?? "")],
        ["Command", code(job.command)],
        ["Local script", code(job.local_pre_process_script)],
        ["Script on the host", code(job.pre_process_script)],
        ["Version", code(job.version)],
        ["Host", [job.host, job.hostname && `on ${job.hostname}`].filter(Boolean).join(", ")],
        ["Scheduler's job", job.job_id],
        ["Scheduler's parameters", pointText(asked)],
        ["MPI processes", (job.mpi_procs ?? 1) > 1 && job.mpi_procs],
        ["OpenMP threads", (job.omp_threads ?? 1) > 1 && job.omp_threads],
        ["Priority", ["high", "", "low"][job.priority]],
        ["Time limit", lasting(job.time_limit)],
        ["Created", time(job.created_at)],
        ["Submitted", time(job.submitted_at)],
        ["Started", time(job.started_at)],
        ["Ended", time(job.finished_at)],
        ["Time", job.real_time !== null && `${lasting(job.real_time)}, ${formatDuration(job.cpu_time)} of CPU`],
        ["Exit code", job.exit_code],
        ["Folder", code(job.directory)],
        ["Earlier attempts", code(job.earlier_attempts?.join("\n"))],
      ]}
    />
  );
}

function Log({ job }: { job: Job }) {
  const isOut = job.status === "running" || job.status === "submitted";
  const answer = useQuery<Record<"stdout" | "stderr", string>>(
    apiPath(kindOf(job), job.id, "log"),
    { bytes: LOG_BYTES },
    { on: "never", everyMs: isOut ? LOG_EVERY_MS : undefined },
  );
  return (
    <Card title="Log" actions={isOut && <span class="badge state-running">live</span>}>
      <Loaded answer={answer}>
        {(log) => (
          <div class="stack">
            {(["stdout", "stderr"] as const).map(
              (stream) =>
                log[stream] && (
                  <div key={stream}>
                    <small>{stream}</small>
                    <Output label={stream} text={log[stream]} />
                  </div>
                ),
            )}
            {!log.stdout && !log.stderr && (
              <p class="muted">It has printed nothing{PENDING.includes(job.status) && " yet"}.</p>
            )}
          </div>
        )}
      </Loaded>
    </Card>
  );
}

/** The analyses of a run by one analyzer. */
function AnalysesOf({ run, analyzer }: { run: Job; analyzer: Analyzer }) {
  const query = { simulator: run.simulator, analyzer: analyzer.name, sets: run.set_id, run: run.id, limit: 10_000 };
  const own = useQuery<List<Job>>("api/analyses", query).data?.items ?? [];
  const results = ({ result }: Job) =>
    leavesOf(result ?? {})
      .slice(0, 3)
      .map(([path, value]) => `${path.join(".")} = ${briefText(value).slice(0, 30)}`);
  return own.map((job) => (
    <li key={job.id} class="row">
      <a href={href(["analyses", job.id])}>
        {[analyzer.name, pointText(job.analysis_parameters ?? {})].filter(Boolean).join(" with ")}
      </a>
      <Badge state={job.status} />
      <span class="muted">{results(job).join(", ")}</span>
    </li>
  ));
}

function Analyses({ run }: { run: Job }) {
  const analyzers = useAnalyzers(run.simulator).data?.items.filter(({ type }) => type === "on_run") ?? [];
  if (analyzers.length === 0 || run.status !== "finished") return null;
  return (
    <Card title="Analyses">
      <ul class="plain-list" data-empty="This run has none.">
        {analyzers.map((analyzer) => (
          <AnalysesOf key={analyzer.id} run={run} analyzer={analyzer} />
        ))}
      </ul>
    </Card>
  );
}

function Actions({ job }: { job: Job }) {
  const selection = { simulator: job.simulator, analyzer: job.analyzer, ids: [job.id] };
  const leaving = { selection, onDone: () => navigate(href(["sets", job.set_id])) }; // The id is gone afterwards.
  const isPending = PENDING.includes(job.status);
  return (
    <>
      {job.status === "finished" && !job.analyzer && <Analyze selection={selection} />}
      {job.status === "created" && <MoveJobs selection={selection} />}
      {isPending && <CancelJobs selection={selection} />}
      {!isPending && job.status !== "finished" && <RetryJobs {...leaving} />}
      {!isPending && <RedoJobs {...leaving} />}
      <RemoveJobs {...leaving} />
    </>
  );
}

function Contents({ job }: { job: Job }) {
  const [kind, { id }] = [kindOf(job), job];
  const listed = useQuery<List<JobFile>>(job.status === "created" ? null : apiPath(kind, id, "files")).data;
  const files = listed?.items ?? [];
  const [open, setOpen] = useState<string>();
  const archive = (
    <a class="button" href={url(apiPath(kind, id, "archive"))} download>
      Download all
    </a>
  );
  return (
    <div class="two-columns">
      <div>
        {job.result && (
          <Card title="Result">
            <ValueList values={job.result} isNested />
          </Card>
        )}
        {figuresIn(files).length > 0 && (
          <Card title="Figures">
            <Figures kind={kind} id={id} files={files} onOpen={setOpen} />
          </Card>
        )}
        {!job.analyzer && <Analyses run={job} />}
        <Log key={job.status} job={job} />
        <Card title="Files" actions={files.length > 0 && !exported && archive}>
          {files.length > 0 ? (
            <FileTree files={files} onOpen={setOpen} />
          ) : (
            <p class="muted">{PENDING.includes(job.status) ? "They come when it has ended." : "There are none."}</p>
          )}
          {listed?.next && <small>These are the first {formatCount(files.length)}. The download has them all.</small>}
        </Card>
      </div>
      <div>
        <Card title="Parameters">
          <ValueList values={job.parameters} />
        </Card>
        {Object.keys(job.analysis_parameters ?? {}).length > 0 && (
          <Card title={`Parameters of ${job.analyzer}`}>
            <ValueList values={job.analysis_parameters ?? {}} />
          </Card>
        )}
        <Card title="How it was made">
          <Provenance job={job} />
        </Card>
      </div>
      {open && <FileDialog kind={kind} id={id} path={open} onClose={() => setOpen(undefined)} />}
    </div>
  );
}

/** A run, or an analysis. */
export function JobPage({ kind, id }: { kind: JobKind; id: string }) {
  const answer = useQuery<Job>(apiPath(kind, id));
  const mayRun = useMay("run");
  const job = answer.data;
  const trail: Link[] = job
    ? [...trailTo(job.simulator), [`Set ${shortId(job.set_id)}`, href(["sets", job.set_id])]]
    : [];
  const title = `${kind === "runs" ? "Run" : "Analysis"} ${shortId(id)}${job?.analyzer ? ` by ${job.analyzer}` : ""}`;
  return (
    <Page
      title={title}
      trail={trail}
      badge={job && <Badge state={job.status} />}
      actions={job && mayRun && <Actions job={job} />}
    >
      {job?.error && <Notice>{sentence(job.error)}</Notice>}
      {job?.stale && (
        <Notice tone="plain">
          The set's finished runs have changed since this analysis. Analyze the set again to renew it.
        </Notice>
      )}
      <Loaded answer={answer}>{(job) => <Contents job={job} />}</Loaded>
    </Page>
  );
}
