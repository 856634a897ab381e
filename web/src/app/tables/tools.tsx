// What stands around a table.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

import { formatCount } from "../../plot/format";
import { exported, url } from "../api";
import { commandLine, filled } from "../commands";
import { Dialog, Opener } from "../controls/dialogs";
import { Check, Checks, Command, Select, TextField } from "../controls/inputs";
import type { Query } from "../router";
import type { Selection } from "../types";
import { testsJobs } from "../values";

const MAX_CHOICES = 120;

function ColumnDialog({ names, shown, onChange, onClose }: ColumnProps & { onClose: () => void }) {
  const [search, setSearch] = useState("");
  const found = names.filter((name) => name.toLowerCase().includes(search.toLowerCase()));
  return (
    <Dialog title="Columns" onClose={onClose}>
      <div class="stack">
        {names.length > 20 && <TextField label="Search" value={search} onChange={setSearch} />}
        <Checks
          label="Show"
          options={found.slice(0, MAX_CHOICES)}
          value={shown}
          onChange={onChange}
          hint={
            found.length > MAX_CHOICES
              ? `Search to see the other ${formatCount(found.length - MAX_CHOICES)}.`
              : "p. is a parameter, and r. a result."
          }
        />
      </div>
      <div class="row form-end">
        <button class="primary" onClick={onClose}>
          Done
        </button>
        <button onClick={() => onChange(null)}>Reset</button>
      </div>
    </Dialog>
  );
}

interface ColumnProps {
  names: string[];
  shown: string[];
  onChange: (names: string[] | null) => void;
}

export const ColumnChoice = (props: ColumnProps) => (
  <Opener label="Columns">{(close) => <ColumnDialog {...props} onClose={close} />}</Opener>
);

interface ExportProps {
  selection: Selection;
  /** Whether the table is one of sets, whose conditions test means. It then starts with a row for each set. */
  means?: boolean;
}

function ExportDialog({ selection, means = false, onClose }: ExportProps & { onClose: () => void }) {
  const [choice, setChoice] = useState({ format: "csv", mean: means, provenance: false });
  const { simulator, ...rest } = selection;
  const whole_sets = means && selection.where?.some(testsJobs);
  const request = filled({ ...rest, ...choice, whole_sets, provenance: choice.provenance && !choice.mean });
  const rows = [
    ["", selection.analyzer ? "Each analysis" : "Each run"],
    ["mean", "Each set, with its means"],
  ] as const;
  return (
    <Dialog title="Export results" onClose={onClose}>
      <div class="stack">
        <div class="fields">
          <Select
            label="A row for"
            options={rows}
            value={choice.mean ? "mean" : ""}
            onChange={(row) => setChoice({ ...choice, mean: row === "mean" })}
          />
          <Select
            label="Format"
            options={[
              ["csv", "CSV"],
              ["json", "JSON"],
            ]}
            value={choice.format}
            onChange={(format) => setChoice({ ...choice, format })}
          />
        </div>
        {!choice.mean && (
          <Check
            label="With host, version, exit code and times"
            value={choice.provenance}
            onChange={(provenance) => setChoice({ ...choice, provenance })}
          />
        )}
        <Command text={commandLine(["results", simulator], request)} />
      </div>
      <div class="row form-end">
        <a
          class="button primary"
          href={url("api/results", { simulator, ...request } as Query)}
          download={`${selection.analyzer ?? simulator}.${choice.format}`}
        >
          Download
        </a>
        <button onClick={onClose}>Close</button>
      </div>
    </Dialog>
  );
}

export const Export = (props: ExportProps) =>
  exported ? (
    <a
      class="button"
      href={exported.table(props.selection)}
      download={`${props.selection.analyzer ?? props.selection.simulator}.csv`}
    >
      Download all as CSV
    </a>
  ) : (
    <Opener label="Export">{(close) => <ExportDialog {...props} onClose={close} />}</Opener>
  );

interface ChosenProps {
  count: number;
  total: number;
  /** Absent if there are too many. */
  onAll?: () => void;
  onClear: () => void;
  children: ComponentChildren;
}

/** Floats at the foot of the window, so that no row moves under the pointer. */
export function Chosen({ count, total, onAll, onClear, children }: ChosenProps) {
  return (
    <div class="row chosen-bar" role="group" aria-label="Selected rows">
      <b>{formatCount(count)} selected</b>
      {onAll && count < total && (
        <button class="quiet link" onClick={onAll}>
          Select all {formatCount(total)}
        </button>
      )}
      <button class="quiet link" onClick={onClear}>
        Clear
      </button>
      <div class="row apart">{children}</div>
    </div>
  );
}
