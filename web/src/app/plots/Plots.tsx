// The plots of a simulator's results. On a set's page they are slices through that set.
import "./plots.css";

import { useMemo } from "preact/hooks";

import { type Answer, apiPath, useQuery } from "../api";
import { Card, Empty, Loaded } from "../controls/layout";
import { href, hrefWith, usePlace } from "../router";
import type { Analyzer, Columns, Job, List, ParameterSet, Simulator } from "../types";
import { ALL, choose, type Choices, NONE, sliceOf } from "./choices";
import { Controls, KindPicker } from "./Controls";
import type { Aggregates } from "./data";
import { useFigureFiles } from "./figures";
import { FigureViewer } from "./FigureViewer";
import { LinePlot } from "./LinePlot";
import { ParallelPlot } from "./ParallelPlot";
import { ReplicatePlot } from "./ReplicatePlot";
import { SurfacePlot } from "./SurfacePlot";

const MOST_PANELS = 24;
/** More lines only fill the picture, and take seconds to draw. */
const MOST_THREADS = 2000;

function valuesOf({ kind, value, results, axes }: Choices): string[] {
  if (kind === "parallel") return axes.filter((name) => !name.startsWith("p."));
  return kind === "figures" ? [] : value === ALL ? results.slice(0, MOST_PANELS) : [value];
}

function Groups({ choices }: { choices: Choices }) {
  const { kind, x, y, file } = choices;
  const values = valuesOf(choices);
  const by = kind === "parallel" ? "set" : [x, y];
  const limit = kind === "parallel" ? MOST_THREADS : null;
  const answer = useQuery<Aggregates>("api/aggregates", { ...sliceOf(choices), by, values, limit });
  return (
    <Loaded answer={answer}>
      {(data) => {
        if (data.groups.length === 0) {
          return (
            <Empty title="No set lies in this slice">
              Choose other values above, pool a parameter, or remove a condition.
            </Empty>
          );
        }
        if (kind === "figures") return <FigureViewer {...{ choices, data }} file={file ?? ""} />;
        if (kind === "surface") return <SurfacePlot {...{ choices, data }} />;
        if (kind === "parallel") return <ParallelPlot {...{ choices, data }} />;
        return values.map((value, at) => <LinePlot key={at} {...{ choices, data, value }} />);
      }}
    </Loaded>
  );
}

function Drawn({ choices, isSeeking }: { choices: Choices; isSeeking: boolean }) {
  const { kind, x, y } = choices;
  if (kind === "histogram") return <ReplicatePlot choices={choices} />;
  if (kind !== "parallel" && (!x || (kind === "surface" && !y))) {
    return (
      <Empty title={`This plot needs ${kind === "surface" ? "two parameters that vary" : "a parameter"}`}>
        Sweep over more values, or see the <a href={hrefWith({ plot: "histogram" })}>histogram</a> of the replicates.
      </Empty>
    );
  }
  if (kind !== "figures" || choices.file) return <Groups choices={choices} />;
  return isSeeking ? null : (
    <Empty title="No figures yet">
      Let the simulator or an analyzer write a PNG, JPEG, GIF, BMP, WebP or SVG file. It then appears here, for each
      set.
    </Empty>
  );
}

interface WorkbenchProps {
  simulator: Simulator;
  /** Those that have results. */
  analyzers: readonly string[];
  runColumns: Columns;
  centre: Pick<ParameterSet, "id" | "parameters">;
}

function Workbench({ simulator: { name: simulator, sets }, analyzers, runColumns, centre }: WorkbenchProps) {
  const { query } = usePlace();
  const wantsFigure = query.get("plot") === "figures";
  const figures = useFigureFiles(simulator, analyzers, wantsFigure);
  const hasNumbers = runColumns.results.some(({ numeric }) => numeric);
  const source = query.get("analyzer") ?? (hasNumbers ? NONE : (analyzers[0] ?? NONE));
  const asked = source === NONE ? undefined : source;
  const file = query.get("file");
  const usualFigure = figures?.find(({ analyzer }) => analyzer === asked) ?? figures?.[0];
  const figure = !wantsFigure ? undefined : file ? { analyzer: asked, file } : usualFigure;
  const analyzer = figure ? figure.analyzer : asked;
  const own = useQuery<Columns>(analyzer ? "api/columns" : null, { simulator, analyzer });
  const columns = analyzer ? own.data : runColumns;
  const choices = useMemo(
    () => columns && { ...choose({ simulator, analyzer, columns, sets, centre }, query), file: figure?.file },
    [simulator, analyzer, columns, sets, centre, query, figure?.file],
  );
  return (
    <Loaded answer={{ ...own, data: choices }}>
      {(choices) => (
        <>
          <KindPicker kind={choices.kind} />
          <Controls {...{ choices, analyzers, figure }} figures={figures ?? []} />
          <div class="plot-stage">
            <Drawn choices={choices} isSeeking={!figures} />
          </div>
        </>
      )}
    </Loaded>
  );
}

/** The set that slices go through: the one that is asked for, or else that of the first finished run. */
function useCentre(simulator: string, id: string | undefined): Answer<WorkbenchProps["centre"] | null> {
  const set = useQuery<ParameterSet>(id ? apiPath("sets", id) : null, {}, { on: "never" });
  const runs = useQuery<List<Job>>("api/runs", { simulator, status: "finished", limit: 1 });
  const run = runs.data?.items[0];
  const usual = useMemo(() => (run ? { id: run.set_id, parameters: run.parameters } : null), [run?.set_id]);
  if (set.error) return set;
  // Once a choice is changed, the address names the usual set, which need not be waited for.
  const asked = id === undefined || id === usual?.id ? usual : set.data;
  return { ...runs, data: runs.data && (run ? asked : null) };
}

export function Plots({ simulator: name, set }: { simulator: string; set?: string }) {
  const simulator = useQuery<Simulator>(apiPath("simulators", name), { versions: false });
  const analyzers = useQuery<List<Analyzer>>("api/analyzers", { simulator: name });
  const columns = useQuery<Columns>("api/columns", { simulator: name });
  const through = usePlace().query.get("through");
  const centre = useCentre(name, set ?? through ?? undefined);
  const error = simulator.error ?? analyzers.error ?? columns.error ?? centre.error;
  const data =
    simulator.data && analyzers.data && columns.data && centre.data !== undefined
      ? {
          simulator: simulator.data,
          analyzers: analyzers.data.items.filter(({ counts }) => counts.finished > 0).map(({ name }) => name),
          runColumns: columns.data,
          centre: centre.data,
        }
      : undefined;
  return (
    <Card>
      <Loaded answer={{ data, error, loading: !data }}>
        {({ centre, ...rest }) =>
          centre ? (
            <Workbench {...rest} centre={centre} />
          ) : (
            <Empty title="Nothing to plot yet">
              Plots appear as soon as one of the <a href={href(["simulators", name, "runs"])}>runs</a> has finished.
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
