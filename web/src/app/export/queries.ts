// The lists and the plots' data, as the server computes them.
import { type Value, writeJson } from "../json";
import type { Job, ParameterSet } from "../types";
import { Choice, compare, countsOf, type Data, found, groupBy, isNumber, type Subject } from "./records";

const STORED_ORDER = ["created", "submitted", "running", "finished", "failed", "cancelled"];
const finishedOf = (jobs: readonly Job[]) => jobs.filter(({ status }) => status === "finished");
const newestOf = (jobs: readonly Job[]) =>
  jobs.reduce<Job | undefined>((newest, job) => (newest && newest.id > job.id ? newest : job), undefined);
const numbersOf = (jobs: readonly Job[], subject: Subject) =>
  finishedOf(jobs).map(subject.of).filter(isNumber).map(Number);

/** Sums around the first value, so that a large mean does not swallow a small spread. */
function momentsOf(values: number[], finished: number) {
  const [n, origin] = [values.length, Number.isFinite(values[0]) ? values[0] : 0];
  const sum = values.reduce((total, value) => total + (value - origin), 0);
  const squares = values.reduce((total, value) => total + (value - origin) ** 2, 0);
  const variance = Math.abs(squares - (sum * sum) / n) / (n - 1);
  const [se, sd] = n > 1 ? [Math.sqrt(variance / n), Math.sqrt(variance)] : [null, null];
  return { mean: n > 0 ? origin + sum / n : null, se, sd, n, missing: finished - n };
}

/** What has no value comes last, in either direction. */
function pageOf<T>(items: T[], query: URLSearchParams, keyFor: (name: string) => (item: T) => Value | undefined) {
  const sort = query.get("sort") ?? "";
  const [keyOf, direction] = [sort ? keyFor(sort.replace(/^-/, "")) : () => 0, sort.startsWith("-") ? -1 : 1];
  const keyed = items.map((item) => ({ item, key: keyOf(item) }));
  const hasRank = ({ key }: { key?: Value }) => key !== undefined && !Number.isNaN(key);
  const ranked = keyed.filter(hasRank).sort((a, b) => direction * compare(a.key, b.key));
  const offset = Number(query.get("after") ?? query.get("offset"));
  const end = offset + Number(query.get("limit") ?? 100);
  const page = [...ranked, ...keyed.filter((each) => !hasRank(each))].slice(offset, end).map(({ item }) => item);
  return { items: page, next: end < items.length ? String(end) : null, total: items.length };
}

export function listJobs(data: Data, query: URLSearchParams) {
  const choice = new Choice(data, query);
  return pageOf(choice.jobs, query, (name) => {
    if (name === "status") return (job) => STORED_ORDER.indexOf(job.status);
    return name === "id" || name === "finished_at" ? (job) => job[name] ?? undefined : choice.subject(name).of;
  });
}

export function listSets(data: Data, query: URLSearchParams) {
  const choice = new Choice(data, new URLSearchParams([...query].map(([k, v]) => [k === "ids" ? "sets" : k, v])));
  const runs = groupBy(choice.part.jobs, (job) => job.set_id);
  const averaged = ({ id, counts }: ParameterSet, subject: Subject) =>
    momentsOf(numbersOf(runs.get(id) ?? [], subject), counts.finished);
  const meanOf = (subject: Subject) => (set: ParameterSet) => averaged(set, subject).mean ?? undefined;
  const sets = choice.sets.filter((set) =>
    choice.jobConditions.every(({ subject, holds }) => holds(meanOf(subject)(set))),
  );
  const page = pageOf(sets, query, (name) => {
    if (name === "id" || name === "runs") return (set) => (name === "id" ? set.id : set.counts.total);
    const subject = choice.subject(name);
    return subject.isOfSets ? subject.of : meanOf(subject);
  });
  const names = query.getAll("means");
  const means = (set: ParameterSet) => Object.fromEntries(names.map((n) => [n, averaged(set, choice.subject(n))]));
  return names.length === 0 ? page : { ...page, items: page.items.map((set) => ({ ...set, means: means(set) })) };
}

/** The sets and jobs of a plot, and its notes on them. */
function plotted(choice: Choice, query: URLSearchParams, axes: Subject[], values: string[]) {
  const through = query.get("through");
  const centre =
    through &&
    found(
      choice.simulator.sets?.find(({ id }) => id === through),
      `set ${through}`,
    );
  const free = [...axes, ...query.getAll("ignore").map((name) => choice.subject(name))];
  const fixed = choice.part.columns.parameters.map(({ name }) => choice.subject(name)).filter((s) => !free.includes(s));
  const sets = choice.sets.filter((set) => !centre || fixed.every(({ of }) => compare(of(set), of(centre)) === 0));
  const ids = new Set(sets.map(({ id }) => id));
  const all = choice.jobs.filter((job) => ids.has(job.set_id) && !job.superseded);
  // Analyses with other parameters of their own measure something else, and must not share a mean.
  const kept = (newestOf(finishedOf(all)) ?? newestOf(all))?.analysis_parameters ?? {};
  const jobs = all.filter((job) => writeJson(job.analysis_parameters ?? {}) === writeJson(kept));
  const finished = finishedOf(jobs);
  const missing = (name: string) =>
    finished.length - numbersOf(finished, choice.subject(name)).filter(Number.isFinite).length;
  const notes = {
    ...(choice.part === choice.simulator
      ? {}
      : { analysis_parameters: kept, other_analyses: all.length - jobs.length }),
    counts: countsOf(jobs),
    missing: Object.fromEntries(values.map((name) => [name, missing(name)])),
    versions: [...groupBy(finished, (job) => job.version ?? "")]
      .map(([version, like]) => ({ version: version || null, count: like.length }))
      .sort((a, b) => b.count - a.count),
  };
  return { sets, jobs, notes };
}

/** A hash picks them, since every n-th group of a grid would be stripes. */
function sampleOf<T>(items: T[], limit: number): T[] {
  const scramble = (i: number) => Math.imul(Math.imul(i, 0x9e3779b1) ^ (i >>> 7), 0x85ebca6b);
  const places = items.map((_, i) => i).sort((a, b) => scramble(a) - scramble(b));
  return places.slice(0, limit).map((i) => items[i]);
}

export function aggregate(data: Data, query: URLSearchParams) {
  const choice = new Choice(data, query);
  const [asked, names] = [query.getAll("by"), query.getAll("values")];
  const every = choice.part.columns.parameters.map(({ name }) => name);
  const isBySet = asked.join() === "set";
  const by = isBySet ? every : asked.map((name) => (every.includes(name) ? name : `p.${name}`));
  const axes = by.map((name) => choice.subject(name));
  const { sets, jobs, notes } = plotted(choice, query, isBySet ? [] : axes, names);
  const placeOf = (set: ParameterSet) => axes.map(({ of }) => of(set));
  const classes = [...groupBy(sets, (set) => writeJson(placeOf(set))).values()];
  const jobsOfSet = groupBy(jobs, (job) => job.set_id);
  const groups = sampleOf(classes, Number(query.get("limit") ?? 10_000)).map((members) => {
    const own = members.flatMap(({ id }) => jobsOfSet.get(id) ?? []);
    const counts = countsOf(own);
    const averaged = (name: string) =>
      momentsOf(numbersOf(own, choice.subject(name)).filter(Number.isFinite), counts.finished);
    return {
      at: placeOf(members[0]),
      set: members[0].id,
      sets: members.length,
      run: newestOf(finishedOf(own))?.id ?? null,
      counts,
      values: Object.fromEntries(names.map((name) => [name, averaged(name)])),
    };
  });
  groups.sort((a, b) => a.at.reduce((order: number, value, i) => order || compare(value, b.at[i]), 0));
  return { ...notes, by, total_groups: classes.length, groups };
}

function edgesBetween(low: number, high: number, bins: number, isLog: boolean): number[] {
  const [from, to] = isLog ? [Math.log(low), Math.log(high)] : [low, high];
  const inner = Array.from({ length: bins - 1 }, (_, i) => from + ((to - from) * (i + 1)) / bins);
  const edges = inner.map((edge) => (isLog ? Math.exp(edge) : edge)).filter((edge) => edge > low && edge < high);
  return [low, ...new Set(edges), high];
}

/** Whole numbers get bins that each hold equally many of them. */
function edgesFor(values: number[], query: URLSearchParams, isLog: boolean): number[] {
  const [asked, from, to] = ["bins", "low", "high"].map((key) => (query.has(key) ? Number(query.get(key)) : null));
  const usual = Math.min(Math.max(Math.round(2 * Math.cbrt(values.length)), 5), 60);
  const low = from ?? values.reduce((a, b) => Math.min(a, b));
  const high = to ?? values.reduce((a, b) => Math.max(a, b));
  if (low === high) return [-1, 1].map((side) => low + side * (low === 0 ? 0.5 : Math.abs(low) / 20));
  if (low > high) throw new Error("The low end must be less than the high one.");
  const areWhole = values.every((value) => Number.isInteger(value) && Math.abs(value) < 1e12);
  if ((asked ?? from ?? to) !== null || isLog || !areWhole) {
    return edgesBetween(low, high, Math.min(asked ?? usual, 1000), isLog);
  }
  const width = Math.ceil((high - low + 1) / usual);
  const bins = Math.ceil((high - low + 1) / width);
  return edgesBetween(low - 0.5, low - 0.5 + bins * width, bins, false);
}

export function histogram(data: Data, query: URLSearchParams) {
  const choice = new Choice(data, query);
  const [name, isLog] = [query.get("value") ?? "", query.get("log") === "true"];
  const { jobs, notes } = plotted(choice, query, [], [name]);
  const all = numbersOf(jobs, choice.subject(name)).filter(Number.isFinite);
  const values = all.filter((value) => !isLog || value > 0);
  const edges = values.length > 0 ? edgesFor(values, query, isLog) : [];
  const inside = values.filter((value) => value >= edges[0] && value <= edges[edges.length - 1]);
  const heights = edges.slice(1).map(() => 0);
  for (const value of inside) heights[edges.findIndex((edge, i) => edge > value || i === heights.length) - 1] += 1;
  const { n, mean, sd } = momentsOf(all, all.length);
  return { ...notes, edges, heights, outside: n - inside.length, n, mean, sd };
}
