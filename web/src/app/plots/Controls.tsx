import { Checks, type Option, Select, toggled } from "../controls/inputs";
import { writeJson } from "../json";
import { hrefWith, type Query } from "../router";
import { Filters } from "../tables/Filters";
import { change } from "./changes";
import { ALL, type Choices, fixOf, isPooled, type Kind, KINDS, NONE, type Parameter } from "./choices";
import { labelOf, shortText } from "./data";
import type { FigureFile } from "./figures";
import { equation } from "./groups";

const BINS = ["10", "20", "40", "80", "160"];

/** An address may name what is no longer on offer. */
const optionsOf = (names: readonly string[], chosen?: string): Option[] =>
  [...new Set([...names, ...(chosen && chosen !== ALL ? [chosen] : [])])].map((name) => [name, labelOf(name)]);

export function KindPicker({ kind }: { kind: Kind }) {
  return (
    <nav class="plot-kinds" aria-label="Kind of plot">
      {Object.entries(KINDS).map(([plot, label]) => (
        <a
          key={plot}
          href={hrefWith({ plot, zoom: null, y: null, file: null, ...(kind === "figures" && { value: null }) })}
          aria-current={plot === kind ? "page" : undefined}
        >
          {label}
        </a>
      ))}
    </nav>
  );
}

function Axes({ choices }: { choices: Choices }) {
  const { kind, x, y } = choices;
  const names = choices.varied.map(({ name }) => name);
  const second = optionsOf(
    names.filter((name) => name !== x),
    y,
  );
  return (
    <>
      <Select
        label="Horizontal"
        value={x ?? ""}
        options={optionsOf(names, x)}
        onChange={(name) =>
          change(choices, { x: name, y: name === y ? (kind === "line" ? null : x) : (y ?? NONE), zoom: null })
        }
      />
      {second.length > 0 && (
        <Select
          label={kind === "line" ? "Series" : "Vertical"}
          value={y ?? NONE}
          options={kind === "surface" ? second : [[NONE, "(none)"], ...second]}
          onChange={(name) => change(choices, { y: name, zoom: null })}
        />
      )}
    </>
  );
}

/** Holds a parameter that is not plotted at one value, or pools all. */
function Held({ choices, parameter: { name, key, values } }: { choices: Choices; parameter: Parameter }) {
  const centre = choices.centre.parameters[key];
  const fixed = fixOf(choices, name);
  const offered = new Map([
    ...(fixed ? [[fixed, fixed.slice(name.length + 1)] as const] : []),
    ...[...values, centre].map((value) => [equation(name, value), shortText(value)] as const),
  ]);
  function hold(picked: string) {
    const ignore = toggled(choices.ignore, name, picked === ALL).filter((name) => name !== NONE);
    const fix = choices.fix.filter((condition) => condition !== fixed);
    const isOwn = picked !== ALL && picked !== equation(name, centre);
    change(choices, { ignore: ignore.length > 0 ? ignore : NONE, fix: isOwn ? [...fix, picked] : fix });
  }
  return (
    <Select
      label={`At ${key}`}
      value={isPooled(choices, name) ? ALL : (fixed ?? equation(name, centre))}
      options={[[ALL, "all, pooled"], ...offered]}
      onChange={hold}
    />
  );
}

interface ControlsProps {
  choices: Choices;
  analyzers: readonly string[];
  figures: readonly FigureFile[];
  figure?: FigureFile;
}

function Source({ choices, analyzers, figures, figure }: ControlsProps) {
  const { kind, value, results } = choices;
  if (kind === "figures") {
    const keyOf = ({ analyzer = NONE, file }: FigureFile) => writeJson([analyzer, file]);
    const offered = new Map([...figures, ...(figure ? [figure] : [])].map((one) => [keyOf(one), one]));
    const pick = (key: string) =>
      change(choices, { analyzer: offered.get(key)?.analyzer ?? NONE, file: offered.get(key)?.file });
    const options = [...offered].map(([key, { analyzer, file }]): Option => [
      key,
      analyzer ? `${analyzer}: ${file}` : file,
    ]);
    return figure ? <Select label="Figure" value={keyOf(figure)} options={options} onChange={pick} /> : null;
  }
  return (
    <>
      {analyzers.length > 0 && (
        <Select
          label="Values from"
          value={choices.analyzer ?? NONE}
          options={[[NONE, "runs"], ...analyzers.map((name): Option => [name, `analyzer ${name}`])]}
          onChange={(analyzer) => change(choices, { analyzer, value: null, axis: null, zoom: null })}
        />
      )}
      <Select
        label={kind === "parallel" ? "Colour" : "Result"}
        value={value}
        options={[...optionsOf(results, value), ...(kind === "line" ? [[ALL, "(every result)"] as const] : [])]}
        onChange={(value) => change(choices, { value })}
      />
    </>
  );
}

export function Controls(props: ControlsProps) {
  const { choices } = props;
  const { kind, others, axes } = choices;
  const offered = [...new Set([...choices.varied.map(({ name }) => name), ...choices.results, ...axes])];
  const view = { query: choices.query, change: (changes: Query) => change(choices, changes) };
  return (
    <div class="plot-controls">
      <div class="row">
        <Source {...props} />
        {kind !== "histogram" && kind !== "parallel" && choices.x && <Axes choices={choices} />}
        {kind === "histogram" && (
          <Select
            label="Bins"
            value={choices.query.get("bins") ?? ""}
            options={[["", "automatic"], ...BINS]}
            onChange={(bins) => change(choices, { bins })}
          />
        )}
      </div>
      {others.length > 0 && (
        <div class="row" role="group" aria-label="The other parameters">
          {others.map((parameter) => (
            <Held key={parameter.name} {...{ choices, parameter }} />
          ))}
        </div>
      )}
      <Filters simulator={choices.simulator} columns={choices.columns} others={["real_time", "cpu_time"]} view={view} />
      {kind === "parallel" && (
        <details>
          <summary>Choose the axes</summary>
          <Checks
            label="Axes"
            value={axes}
            options={offered}
            onChange={(picked) => change(choices, { axis: offered.filter((name) => picked.includes(name)) })}
          />
        </details>
      )}
    </div>
  );
}
