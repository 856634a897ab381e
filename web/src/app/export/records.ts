// The records of a static export, and the choice among them that a request makes. The server's tests hold both to one answer.
import { textOf, type Value, writeJson } from "../json";
import { type Counts, type Job, type ParameterSet, STATES } from "../types";
import { byColumn } from "../values";

export class Missing extends Error {}

/** A simulator or an analyzer, as data.json has it. */
export interface Part {
  record: { id: string; name: string; simulator?: string; versions?: unknown };
  columns: { parameters: { name: string; key: string }[]; results: { name: string }[] };
  jobs: Job[];
  sets?: ParameterSet[];
  filters?: { items: { name: string; where: string[] }[] };
}

export interface Data {
  replies: Record<string, unknown>;
  simulators: Part[];
  analyzers: Part[];
}

export function found<T>(item: T | undefined, what: string): T {
  if (item === undefined) throw new Missing(`This export has no ${what}.`);
  return item;
}

export const isNumber = (value: Value | undefined): value is number | bigint =>
  typeof value === "number" || typeof value === "bigint";

/** Numbers come before the rest. */
export function compare(a: Value | undefined, b: Value | undefined): number {
  if (isNumber(a) !== isNumber(b)) return isNumber(a) ? -1 : 1;
  const [one, other] = isNumber(a) && isNumber(b) ? [a, b] : [textOf(a), textOf(b)];
  return one < other ? -1 : one > other ? 1 : 0;
}

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

export function countsOf(jobs: readonly Job[]): Counts {
  const counts = Object.fromEntries(STATES.map((state) => [state, 0])) as Counts;
  for (const { status } of jobs) counts[status] += 1;
  return { ...counts, total: jobs.length };
}

export interface Subject {
  isOfSets: boolean;
  /** Only a parameter can be read from a set. */
  of: (record: Job | ParameterSet) => Value | undefined;
}

function numberIn(text: string): number | bigint | undefined {
  if (/^[+-]?\d{16,}$/.test(text)) return BigInt(text);
  if (/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text)) return Number(text);
  if (/^-?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  return /^-?nan$/i.test(text) ? NaN : undefined;
}

function asJson(text: string): Value | undefined {
  try {
    return JSON.parse(text) as Value;
  } catch {
    return undefined;
  }
}

/** Also across bigint and number. */
const areEqual = (a: number | bigint, b: number | bigint) => a >= b && a <= b;

function testOf(sign: string, operand: string): (value: Value | undefined) => boolean {
  if (sign === "~") {
    const pattern = new RegExp(operand);
    return (value) => value !== undefined && !isNumber(value) && pattern.test(textOf(value));
  }
  const numbers = operand.split(",").map((item) => numberIn(item.trim()));
  const json = asJson(operand);
  const isEqual = (value: Value) =>
    isNumber(value)
      ? numbers.some(
          (listed) =>
            (listed !== undefined && areEqual(listed, value)) || (Number.isNaN(listed) && Number.isNaN(value)),
        )
      : typeof value === "string"
        ? value === (typeof json === "string" ? json : operand)
        : writeJson(value) === writeJson(json);
  if (!/[<>]/.test(sign)) return (value) => value !== undefined && isEqual(value) === (sign !== "!=");
  const [bound] = numbers;
  if (bound === undefined || numbers.length > 1) throw new Error(`"${operand}" is not a number.`);
  return (value) =>
    isNumber(value) &&
    ((sign[0] === "<" ? value < bound : value > bound) || (sign[1] === "=" && areEqual(value, bound)));
}

const results = new WeakMap<Job, Map<string, Value>>();

/** What the keys of a selection choose. */
export class Choice {
  readonly simulator: Part;
  /** The analyzer, or else the simulator. */
  readonly part: Part;
  readonly sets: ParameterSet[];
  readonly jobs: Job[];
  readonly jobConditions: { subject: Subject; holds: (value: Value | undefined) => boolean }[];
  private readonly subjects = new Map<string, Subject>();

  constructor(data: Data, query: URLSearchParams) {
    const [simulator, analyzer] = [query.get("simulator"), query.get("analyzer")];
    const [setIds, ids, states] = ["sets", "ids", "status"].map((key) => new Set(query.getAll(key)));
    const analyzing = data.analyzers.find(
      ({ record }) =>
        [record.name, record.id].includes(analyzer ?? "") && (!simulator || record.simulator === simulator),
    );
    const name = simulator ?? analyzing?.record.simulator;
    const isMeant = ({ record, sets }: Part) =>
      name ? [record.name, record.id].includes(name) : setIds.size === 0 || sets?.some(({ id }) => setIds.has(id));
    this.simulator = found(data.simulators.find(isMeant), `simulator ${name}`);
    this.part = analyzer ? found(analyzing, `analyzer ${analyzer}`) : this.simulator;
    this.nameSubjects();

    const filter = query.get("filter");
    const saved = this.simulator.filters?.items.find(({ name }) => name === filter)?.where;
    const texts = [...query.getAll("where"), ...(filter ? found(saved, `filter ${filter}`) : [])];
    const conditions = texts.map((text) => this.condition(text));
    this.jobConditions = conditions.filter(({ subject }) => !subject.isOfSets);
    this.sets = (this.simulator.sets ?? []).filter(
      (set) =>
        (setIds.size === 0 || setIds.has(set.id)) &&
        conditions.every(({ subject, holds }) => !subject.isOfSets || holds(subject.of(set))),
    );
    const chosen = new Set(this.sets.map(({ id }) => id));
    const [run, version, notVersion] = [query.get("run"), query.get("version"), query.get("not_version")];
    this.jobs = this.part.jobs.filter(
      (job) =>
        chosen.has(job.set_id) &&
        (ids.size === 0 || ids.has(job.id)) &&
        (run === null || job.run_id === run) &&
        (states.size === 0 || states.has(job.status)) &&
        (version === null || (job.version ?? "") === version) &&
        (job.version ?? "") !== notVersion &&
        this.jobConditions.every(({ subject, holds }) => holds(subject.of(job))),
    );
  }

  subject(name: string): Subject {
    return found(this.subjects.get(name), `key ${name}`);
  }

  /** The first to claim a name without its prefix has it. */
  private nameSubjects() {
    const bare: [string, Subject][] = [];
    const add = (prefix: string, key: string, of: (job: Job) => Value | undefined) => {
      const subject = { isOfSets: prefix === "p.", of: of as Subject["of"] };
      this.subjects.set(prefix + key, subject);
      bare.push([key, subject]);
    };
    for (const { key } of this.part.columns.parameters) add("p.", key, (job) => job.parameters[key]);
    for (const key of Object.keys(this.part.jobs[0]?.analysis_parameters ?? {})) {
      add("a.", key, (job) => job.analysis_parameters?.[key]);
    }
    for (const key of ["seed", "real_time", "cpu_time", "exit_code"] as const) {
      bare.push([key, { isOfSets: false, of: (job) => (job as Job)[key] ?? undefined }]);
    }
    const names = new Set(this.part.columns.results.map(({ name }) => name));
    for (const name of names) {
      add("r.", name.slice(2), (job) => {
        if (!results.has(job)) results.set(job, byColumn(job.result, names));
        return results.get(job)?.get(name);
      });
    }
    for (const [name, subject] of bare) if (!this.subjects.has(name)) this.subjects.set(name, subject);
  }

  /** A key may hold signs itself. */
  private condition(text: string) {
    for (let at = 0; at < text.length; at += 1) {
      const sign = /^(==|=|!=|<=|>=|<|>|~)/.exec(text.slice(at))?.[0];
      const subject = sign && this.subjects.get(text.slice(0, at).trim());
      if (subject) return { subject, holds: testOf(sign, text.slice(at + sign.length).trim()) };
    }
    throw new Error(`The condition "${text}" needs a known key, one of = != < <= > >= ~, and a value.`);
  }
}
