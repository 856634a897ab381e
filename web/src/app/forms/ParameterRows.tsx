import { Select, TextField } from "../controls/inputs";
import { textOf } from "../json";
import type { Parameter } from "../types";

const TYPES = ["Float", "Integer", "String", "Selection", "Object"];

interface Props {
  value: Parameter[];
  onChange: (value: Parameter[]) => void;
  /** So many keep their names and types, because stored values go by their place. */
  fixed: number;
}

export function ParameterRows({ value, onChange, fixed }: Props) {
  const row = (parameter: Parameter, place: number) => {
    const change = (changes: Partial<Parameter>) =>
      onChange(value.map((old, i) => (i === place ? { ...old, ...changes } : old)));
    const isFixed = place < fixed;
    return (
      <div key={place} class="parameter-row" role="group" aria-label={`Parameter ${place + 1}`}>
        <TextField
          code
          required
          label="Key"
          disabled={isFixed}
          value={parameter.key}
          onChange={(key) => change({ key })}
        />
        <Select
          label="Type"
          disabled={isFixed}
          options={TYPES}
          value={parameter.type}
          onChange={(type) => change({ type: type as Parameter["type"] })}
        />
        {parameter.type === "Selection" ? (
          <TextField
            code
            required
            lines={2}
            label="Options"
            hint="One on each line; the first is the default"
            value={parameter.options?.join("\n") ?? ""}
            onChange={(lines) => change({ options: lines.split("\n") })}
          />
        ) : (
          <TextField
            code
            label="Default"
            value={textOf(parameter.default ?? "")}
            onChange={(text) => change({ default: text })}
          />
        )}
        <TextField
          label="Meaning"
          value={parameter.description ?? ""}
          onChange={(description) => change({ description })}
        />
        <button
          type="button"
          class="quiet"
          disabled={isFixed}
          aria-label={`Remove parameter ${place + 1}`}
          onClick={() => onChange(value.filter((_, i) => i !== place))}
        >
          ×
        </button>
      </div>
    );
  };
  return (
    <div class="stack whole">
      {value.map(row)}
      <div class="row">
        <button type="button" onClick={() => onChange([...value, { key: "", type: "Float" }])}>
          Add a parameter
        </button>
        {fixed > 0 && <small>Results exist, so parameters can only be appended. A new one needs a default.</small>}
      </div>
    </div>
  );
}
