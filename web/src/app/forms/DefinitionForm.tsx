import { apiPath, post, useQuery } from "../api";
import { filled } from "../commands";
import { attempt, confirm, Form, postErasing, say } from "../controls/dialogs";
import { Check, Checks, Select, TextField } from "../controls/inputs";
import { Card, type Link, Loaded, Page } from "../controls/layout";
import { readJson, textOf, type Value, writeJson } from "../json";
import { href, navigate, usePlace } from "../router";
import type { Counts, Host, Parameter } from "../types";
import { BLANKS, type FieldSpec, FORMS, homeOf, type Kind } from "./definitions";
import { useDraft } from "./draft";
import { HostParameters, useGroups, useHosts } from "./Order";
import { ParameterRows } from "./ParameterRows";

/** A definition as the server gives it, under what has been typed. */
type Draft = Record<string, unknown>;

export const fieldText = (value: unknown) => (Array.isArray(value) ? value.join("\n") : textOf((value ?? "") as Value));

function Places({ spec, value, onChange }: { spec: FieldSpec; value: unknown; onChange: (value: unknown) => void }) {
  const [hosts, groups] = [useHosts(), useGroups()].map((list) => list.map(({ name }) => name));
  const field = { label: spec.label, hint: spec.hint, onChange };
  if (spec.type === "hosts") return <Checks {...field} options={hosts} value={(value ?? []) as string[]} />;
  return <Select {...field} options={[["", "The run's host"], ...hosts, ...groups]} value={fieldText(value)} />;
}

function Field({
  spec,
  draft,
  fixed,
  onChange,
}: {
  spec: FieldSpec;
  draft: Draft;
  fixed: number;
  onChange: (value: unknown) => void;
}) {
  const { key, type, options, ...labels } = spec;
  const value = draft[key];
  if (options) return <Select {...labels} options={options} value={fieldText(value)} onChange={onChange} />;
  if (type === "flag") return <Check {...labels} value={value === true} onChange={onChange} />;
  if (type === "hosts" || type === "place") return <Places spec={spec} value={value} onChange={onChange} />;
  if (type === "parameters")
    return <ParameterRows value={(value ?? []) as Parameter[]} fixed={fixed} onChange={onChange} />;
  if (type === "scheduler")
    return (
      <HostParameters
        host={draft as unknown as Host}
        values={(value ?? {}) as Record<string, string>}
        onChange={onChange}
      />
    );
  const text = type === "json" && value && typeof value === "object" ? writeJson(value, 2) : fieldText(value);
  const lines = type === "markdown" ? 3 : type === "script" || type === "json" ? 1 : undefined;
  return <TextField {...labels} code={type && type !== "markdown"} lines={lines} value={text} onChange={onChange} />;
}

/** An empty field is reset, but an empty `ssh` means this machine. */
function sendable({ key, type, label }: FieldSpec, typed: unknown): unknown {
  if (type === "scheduler") return filled(typed as Record<string, string>);
  if (typed === "") return key === "ssh" ? "" : null;
  try {
    return type === "json" ? readJson(typed as string) : typed;
  } catch (error) {
    throw new Error(`${label}: ${(error as Error).message}`, { cause: error });
  }
}

interface EditorProps {
  kind: Kind;
  start: Draft;
  /** The name of the definition that it changes, unless it adds one. */
  edits?: string;
  simulator?: string;
}

function Editor({ kind, start, edits, simulator }: EditorProps) {
  const [typed, setTyped] = useDraft<Draft>("definition", {});
  // Another scheduler has other parameters, which the server names once it is saved.
  const isRescheduled = kind === "host" && (typed.scheduler ?? start.scheduler) !== start.scheduler;
  const draft: Draft = { ...start, ...typed, ...(isRescheduled && { host_parameter_definitions: [] }) };
  const hasResults = edits && (Number(start.sets) > 0 || (start.counts as Counts | undefined)?.total);
  const fixed = hasResults ? (start.parameter_definitions as Parameter[]).length : 0;
  const groups = FORMS[kind].filter(
    ({ fields }) => fields[0].type !== "scheduler" || (draft as unknown as Host).host_parameter_definitions?.length,
  );

  const save = async () => {
    const specs = FORMS[kind].flatMap(({ fields }) => fields).filter(({ key }) => key in typed);
    const changes = {
      ...Object.fromEntries(specs.map((spec) => [spec.key, sendable(spec, typed[spec.key])])),
      ...(isRescheduled && { host_parameters: {} }),
    };
    const { name } = await (edits
      ? post<{ name: string }>(apiPath(`${kind}s`, edits), { simulator, changes }, "PATCH")
      : post<{ name: string }>(`api/${kind}s`, { ...start, ...changes, simulator }));
    say(`${edits ? "Saved" : "Added"} the ${kind} ${name}.`);
    navigate(homeOf(kind, name, simulator));
  };

  return (
    <Form
      verb={edits ? "Save" : `Add the ${kind}`}
      onSubmit={save}
      onCancel={() => navigate(homeOf(kind, edits, simulator))}
    >
      {groups.map(({ title, fields, isRare }) => {
        const inputs = (
          <div class="fields">
            {fields.map((spec) => (
              <Field
                key={spec.key}
                spec={spec}
                draft={draft}
                fixed={fixed}
                onChange={(value) => setTyped((old) => ({ ...old, [spec.key]: value }))}
              />
            ))}
          </div>
        );
        return (
          <Card key={title} title={isRare ? undefined : title}>
            {isRare ? (
              <details>
                <summary>{title}</summary>
                {inputs}
              </details>
            ) : (
              inputs
            )}
          </Card>
        );
      })}
    </Form>
  );
}

/** Adds a definition, perhaps as a `copy` of another, or edits the one with this name. */
export function DefinitionPage({ kind, name }: { kind: Kind; name?: string }) {
  const { query } = usePlace();
  const [simulator, source] = [query.get("simulator") ?? undefined, name ?? query.get("copy")];
  const answer = useQuery<Draft>(
    source ? apiPath(`${kind}s`, source) : null,
    { simulator, versions: false },
    { on: "never" },
  );
  const trail: Link[] =
    kind === "host" || kind === "group" ? [["Hosts", href(["hosts"])]] : [["Simulators", href(["simulators"])]];
  if (simulator) trail.push([simulator, homeOf(kind, name, simulator)]);
  return (
    <div class="narrow">
      <Page title={name ? `Edit ${name}` : `New ${kind}`} trail={trail}>
        {source ? (
          <Loaded answer={answer}>
            {(record) => (
              <Editor
                kind={kind}
                start={name ? record : { ...record, name: `${source}_copy` }}
                edits={name}
                simulator={simulator}
              />
            )}
          </Loaded>
        ) : (
          <Editor kind={kind} start={BLANKS[kind]} simulator={simulator} />
        )}
      </Page>
    </div>
  );
}

export function NewLink({ kind, simulator, primary }: { kind: Kind; simulator?: string; primary?: boolean }) {
  return (
    <a class={primary ? "button primary" : "button"} href={href(["new", kind], { simulator })}>
      New {kind}
    </a>
  );
}

/** Edit, duplicate and remove. */
export function DefinitionButtons({ kind, name, simulator }: { kind: Kind; name: string; simulator?: string }) {
  const remove = async () => {
    const asked = { title: `Remove the ${kind} ${name}?`, verb: "Remove" };
    const text =
      kind === "host" || kind === "group"
        ? "Results that it made are kept."
        : "If it has results, you are asked about those next.";
    if (!(await confirm({ ...asked, text: `Its definition is lost. ${text}` }))) return;
    if (!(await postErasing(asked, apiPath(`${kind}s`, name), { simulator }, "DELETE"))) return;
    say(`Removed the ${kind} ${name}.`);
    navigate(homeOf(kind, undefined, simulator));
  };
  return (
    <>
      <a class="button" href={href(["edit", kind, name], { simulator })}>
        Edit
      </a>
      <a class="button" href={href(["new", kind], { copy: name, simulator })}>
        Duplicate
      </a>
      <button class="danger" onClick={attempt(remove)}>
        Remove
      </button>
    </>
  );
}
