import { Checks, TextField } from "../controls/inputs";
import { textOf, type Value, writeJson } from "../json";
import type { Parameter } from "../types";

const escaped = (text: string) => text.replaceAll(",", "\\,");

/** One value as an item of a list. */
export const itemText = ({ type }: Parameter, value: Value) =>
  type === "Object" ? writeJson(value) : escaped(textOf(value));

interface Props {
  parameters: Parameter[];
  /** A list or range for each key, as on the command line. */
  ranges: Record<string, string>;
  onChange: (ranges: Record<string, string>) => void;
}

export function ValueFields({ parameters, ranges, onChange }: Props) {
  const field = (parameter: Parameter) => {
    const { key, type, description, default: usual = null } = parameter;
    const text = Object.hasOwn(ranges, key) ? ranges[key] : "";
    const set = (value: string) => onChange({ ...ranges, [key]: value });
    if (type !== "Selection") {
      const hint = [type, description].filter(Boolean).join(" · ");
      return (
        <TextField
          key={key}
          code
          label={key}
          hint={hint}
          value={text}
          onChange={set}
          required={usual === null}
          placeholder={usual === null ? "" : textOf(usual)}
        />
      );
    }
    const options = parameter.options?.map(textOf) ?? [];
    const items = text.match(/(?:\\,|[^,])+/g) ?? [escaped(options[0])];
    const chosen = options.filter((option) => items.includes(escaped(option)));
    return (
      <Checks
        key={key}
        label={key}
        hint={description}
        options={options}
        value={chosen}
        onChange={(values) => set(values.map(escaped).join(","))}
      />
    );
  };
  return <div class="fields">{parameters.map(field)}</div>;
}
