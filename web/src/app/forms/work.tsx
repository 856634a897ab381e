// The buttons that order more work on what exists.
import { useState } from "preact/hooks";

import { counted } from "../../plot/format";
import { post, useQuery } from "../api";
import { filled } from "../commands";
import { Opener, say } from "../controls/dialogs";
import { Check, Select, TextField } from "../controls/inputs";
import type { Analyzer, List } from "../types";
import { countedJobs } from "../values";
import { type Deed, OrderDialog } from "./deeds";
import type { Order } from "./Order";
import { ValueFields } from "./ValueFields";

export const useAnalyzers = (simulator: string) => useQuery<List<Analyzer>>("api/analyzers", { simulator });

export function AddRuns({ simulator, sets }: { simulator: string; sets: string[] }) {
  const [runs, setRuns] = useState("");
  const add = async (order: Order) => {
    const reply = await post<{ new_runs: number }>("api/sweeps", filled({ simulator, sets, runs, ...order }));
    say(reply.new_runs > 0 ? `Added ${counted(reply.new_runs, "run")}.` : "Each set has that many runs already.");
  };
  return (
    <Opener label="Add runs">
      {(close) => (
        <OrderDialog
          title={`Add runs to ${counted(sets.length, "set")}`}
          verb="Add runs"
          of={{ simulator }}
          onSubmit={add}
          onClose={close}
        >
          <TextField
            required
            label="Runs in each set"
            hint="Those that a set has already count towards it."
            value={runs}
            onChange={setRuns}
          />
        </OrderDialog>
      )}
    </Opener>
  );
}

function AnalyzeDialog({
  selection,
  analyzers,
  onDone,
  onClose,
}: Deed & { analyzers: Analyzer[]; onClose: () => void }) {
  const [{ name, ranges, isFirstOnly }, setDraft] = useState({
    name: selection.analyzer,
    ranges: {},
    isFirstOnly: false,
  });
  const analyzer = analyzers.find((one) => one.name === name) ?? analyzers[0];
  const of = { simulator: selection.simulator, analyzer: analyzer.name };
  const analyze = async (order: Order) => {
    const reply = await post<{ analyses: number; new_analyses: number }>(
      "api/analyses",
      filled({ ...selection, ...of, ranges, first_run_only: isFirstOnly, ...order }),
    );
    say(
      reply.new_analyses > 0
        ? `Started ${countedJobs(reply.new_analyses, true)}.`
        : reply.analyses > 0
          ? "These analyses exist already."
          : "No finished run is there to analyze.",
    );
    onDone?.();
  };
  return (
    <OrderDialog
      key={analyzer.name}
      title="Run an analyzer"
      verb="Analyze"
      of={of}
      onSubmit={analyze}
      onClose={onClose}
    >
      <Select
        label="Analyzer"
        hint={
          analyzer.type === "on_run"
            ? "It reads each finished run."
            : "It reads the finished runs of each set together."
        }
        options={analyzers.map((one) => one.name)}
        value={analyzer.name}
        onChange={(name) => setDraft({ name, ranges: {}, isFirstOnly: false })}
      />
      {analyzer.parameter_definitions.length > 0 && (
        <ValueFields
          parameters={analyzer.parameter_definitions}
          ranges={ranges}
          onChange={(ranges) => setDraft({ name, ranges, isFirstOnly })}
        />
      )}
      {analyzer.type === "on_run" && (
        <Check
          label="Only one run of each set"
          value={isFirstOnly}
          onChange={(isFirstOnly) => setDraft({ name, ranges, isFirstOnly })}
        />
      )}
    </OrderDialog>
  );
}

/** Absent if the simulator has no analyzer. The selection's own `analyzer` is the first choice. */
export function Analyze(deed: Deed) {
  const analyzers = useAnalyzers(deed.selection.simulator).data?.items ?? [];
  if (analyzers.length === 0) return null;
  return (
    <Opener label={deed.label ?? "Analyze"}>
      {(close) => <AnalyzeDialog {...deed} analyzers={analyzers} onClose={close} />}
    </Opener>
  );
}
