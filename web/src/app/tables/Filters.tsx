import { useState } from "preact/hooks";

import { post, useMay, useQuery } from "../api";
import { attempt, Dialog, Form, say } from "../controls/dialogs";
import { Select, TextField } from "../controls/inputs";
import type { Columns, List } from "../types";
import { bareName } from "../values";
import type { View } from "./listing";

const RELATIONS = ["=", ["!=", "≠"], "<", ["<=", "≤"], ">", [">=", "≥"], ["~", "matches"]] as const;
const MAX_CHOICES = 1000;

interface Filter {
  name: string;
  where: string[];
}

function SaveDialog({ simulator, where, onClose }: { simulator: string; where: string[]; onClose: () => void }) {
  const [name, setName] = useState("");
  return (
    <Dialog title="Save this filter" onClose={onClose}>
      <Form
        verb="Save"
        onCancel={onClose}
        onSubmit={() => post("api/filters", { simulator, name, where }).then(onClose)}
      >
        <TextField
          required
          label="Name"
          value={name}
          onChange={setName}
          hint="A filter of the same name is replaced."
        />
      </Form>
    </Dialog>
  );
}

function NewCondition({ names, onAdd }: { names: (readonly [string, string])[]; onAdd: (condition: string) => void }) {
  const [{ name = names[0][0], relation, value }, setDraft] = useState<{
    name?: string;
    relation: string;
    value: string;
  }>({ relation: "=", value: "" });
  const add = (event: Event) => {
    event.preventDefault();
    onAdd(name + relation + value.trim());
    setDraft({ name, relation, value: "" });
  };
  return (
    <form class="row condition" onSubmit={add}>
      <Select
        bare
        label="Filter by"
        options={names}
        value={name}
        onChange={(name) => setDraft({ name, relation, value })}
      />
      <Select
        bare
        label="Relation"
        options={RELATIONS}
        value={relation}
        onChange={(relation) => setDraft({ name, relation, value })}
      />
      <TextField
        bare
        required
        label="Value"
        placeholder="value"
        value={value}
        onChange={(value) => setDraft({ name, relation, value })}
      />
      <button>Filter</button>
    </form>
  );
}

interface Props {
  simulator: string;
  columns: Columns;
  /** More that a condition may test. */
  others?: string[];
  view: View;
}

/** Conditions that must all hold, and the saved lists of them. */
export function Filters({ simulator, columns, others = [], view }: Props) {
  const saved = useQuery<List<Filter>>("api/filters", { simulator }, { on: "never" }).data?.items ?? [];
  const [isSaving, setSaving] = useState(false);
  const mayRun = useMay("run");
  const where = view.query.getAll("where");
  const setWhere = (conditions: string[]) => view.change({ where: [...new Set(conditions)], offset: null });
  const current = saved.find((filter) => filter.where.join("\n") === where.join("\n"));
  const names = [
    ...columns.parameters.map(({ name }) => [name, bareName(name)] as const),
    ...columns.results.slice(0, MAX_CHOICES).map(({ name }) => [name, `${bareName(name)} (result)`] as const),
    ...others.map((name) => [name, name] as const),
  ];
  const forget = (name: string) =>
    attempt(() => post("api/filters/remove", { simulator, name }).then(() => say(`Forgot the filter ${name}.`)));
  return (
    <div class="row filters">
      <NewCondition names={names} onAdd={(condition) => setWhere([...where, condition])} />
      {saved.length > 0 && (
        <Select
          bare
          label="Saved filters"
          value={current?.name ?? ""}
          options={[["", "Saved filters"], ...saved.map(({ name }) => name)]}
          onChange={(name) => setWhere(saved.find((filter) => filter.name === name)?.where ?? [])}
        />
      )}
      {where.map((condition) => (
        <button
          key={condition}
          class="chip"
          aria-label={`Remove the condition ${condition}`}
          onClick={() => setWhere(where.filter((other) => other !== condition))}
        >
          <code>{condition}</code> ×
        </button>
      ))}
      {mayRun && where.length > 0 && (
        <button class="quiet link" onClick={current ? forget(current.name) : () => setSaving(true)}>
          {current ? "Forget filter" : "Save filter"}
        </button>
      )}
      {isSaving && <SaveDialog simulator={simulator} where={where} onClose={() => setSaving(false)} />}
    </div>
  );
}
