// What to plot: the query of the page's address, with sensible choices where it says nothing.
import { type Coordinate, type Dimension, dimensionOf, type DimensionOptions } from "../../plot/dimension";
import { type Interval, sum } from "../../stats/sample";
import type { Query } from "../router";
import type { Columns, ParameterSet } from "../types";
import { labelOf } from "./data";

export const KINDS = {
  line: "Line",
  surface: "Two parameters",
  figures: "Figures",
  histogram: "Histogram",
  parallel: "Parallel coordinates",
};
export type Kind = keyof typeof KINDS;

export type Parameter = Columns["parameters"][number];

/** Stands for every result, or for no parameter. */
export const [ALL, NONE] = ["all", "none"];
const MOST_USUAL_SERIES = 8;
const USUAL_AXES = { parameters: 8, results: 4 };

/** What there is to choose from. */
export interface Offer {
  simulator: string;
  analyzer?: string;
  columns: Columns;
  sets: number;
  /** The set that slices go through. */
  centre: Pick<ParameterSet, "id" | "parameters">;
}

export interface Choices extends Offer {
  kind: Kind;
  /** The parameters that have several values. */
  varied: Parameter[];
  results: string[];
  value: string;
  x?: string;
  /** The second parameter: that of the series, or the vertical one. */
  y?: string;
  /** Of parallel coordinates. */
  axes: string[];
  /** The varied parameters that are not plotted. */
  others: Parameter[];
  ignore: string[];
  /** Conditions that replace the centre's value of a parameter. */
  fix: string[];
  /** The figure viewer's. */
  file?: string;
  query: URLSearchParams;
}

/**
 * In a random or space-filling design a slice would hold one point. Such parameters have far more values than two sides
 * of a grid could. So have those that are varied one at a time, but each of their sets brings only one new value.
 */
function scatteredAmong(varied: readonly Parameter[], sets: number): Parameter[] {
  const scattered = varied.filter(({ distinct }) => distinct > 2 * Math.sqrt(sets));
  const isOneAtATime = sum(varied.map(({ distinct }) => distinct - 1)) + 1 === sets;
  return scattered.length >= 2 && !isOneAtATime ? scattered : [];
}

export function choose(offer: Offer, query: URLSearchParams): Choices {
  const { parameters } = offer.columns;
  const varied = parameters.filter(({ distinct }) => distinct > 1);
  const scattered = scatteredAmong(varied, offer.sets);
  const variety = (parameter: Parameter) => (scattered.includes(parameter) ? offer.sets : parameter.distinct);
  const ranked = [...varied].sort((a, b) => Number(b.numeric) - Number(a.numeric) || variety(b) - variety(a));
  const usualKind = scattered.length > 0 ? "surface" : varied.length > 0 ? "line" : "histogram";
  const kind = Object.keys(KINDS).includes(query.get("plot") ?? "") ? (query.get("plot") as Kind) : usualKind;

  // Many simulators repeat their parameters among their results.
  const isEcho = (name: string) => parameters.some(({ key }) => name === `r.${key}`);
  const numeric = offer.columns.results.filter((result) => result.numeric).map(({ name }) => name);
  const results = [...numeric.filter((name) => !isEcho(name)), ...numeric.filter(isEcho), "real_time", "cpu_time"];
  const asked = query.get("value");
  const value = asked && (asked !== ALL || kind === "line") ? asked : results[0];

  const x = query.get("x") ?? (ranked[0] ?? parameters[0])?.name;
  const usualY = ranked.find(({ name, distinct }) => name !== x && (kind !== "line" || distinct <= MOST_USUAL_SERIES));
  const askedY = query.get("y");
  const y =
    askedY === NONE && kind !== "surface"
      ? undefined
      : askedY && askedY !== NONE && askedY !== x
        ? askedY
        : usualY?.name;

  const usualAxes = [
    ...varied.slice(0, USUAL_AXES.parameters).map(({ name }) => name),
    ...results.filter((name) => name.startsWith("r.") && !isEcho(name)).slice(0, USUAL_AXES.results),
  ];
  const plotted = kind === "histogram" ? [] : [x, y];
  return {
    ...{ ...offer, kind, varied, results, value, x, y, query },
    axes: [...new Set([...(query.has("axis") ? query.getAll("axis") : usualAxes), value])].filter(
      (name) => name !== NONE,
    ),
    others: kind === "parallel" ? [] : varied.filter(({ name }) => !plotted.includes(name)),
    ignore: query.has("ignore") ? query.getAll("ignore") : scattered.map(({ name }) => name),
    fix: query.getAll("fix"),
  };
}

export const fixOf = ({ fix }: Choices, name: string) => fix.find((condition) => condition.startsWith(`${name}=`));

export const isPooled = (choices: Choices, name: string) => choices.ignore.includes(name) && !fixOf(choices, name);

/** The conditions that the user has set, beyond the slice. */
export const conditionsOf = ({ query }: Choices) => query.getAll("where");

/** The keys of a request for the sets of the slice. */
export function sliceOf(choices: Choices): Query {
  const { simulator, analyzer, others } = choices;
  const where = conditionsOf(choices);
  if (choices.kind === "parallel") return { simulator, analyzer, where };
  const names = others.map(({ name }) => name);
  return {
    simulator,
    analyzer,
    through: choices.centre.id,
    ignore: names.filter((name) => isPooled(choices, name) || fixOf(choices, name)),
    where: [...where, ...names.flatMap((name) => fixOf(choices, name) ?? [])],
  };
}

/** The choices in full, so that an address keeps its meaning when more runs would change the usual ones. */
export function permanent({ kind, analyzer, value, x, y, axes, ignore, centre, file }: Choices): Query {
  const shared = { plot: kind, analyzer: analyzer ?? NONE, value, file };
  if (kind === "parallel") return { ...shared, axis: axes };
  const plotted = kind === "histogram" ? {} : { x, y: y ?? NONE };
  return { ...shared, ...plotted, through: centre.id, ignore: ignore.length > 0 ? ignore : NONE };
}

/** Each is "low,high,name". */
export function zoomsIn(query: URLSearchParams): Map<string, Interval> {
  return new Map(
    query.getAll("zoom").map((text) => {
      const [low, high, ...name] = text.split(",");
      return [name.join(","), [parseFloat(low), parseFloat(high)]];
    }),
  );
}

/** The axis of a parameter or a result, with the scale and the zoom that the address gives it. */
export const axisOf = (
  { query }: Choices,
  name: string,
  values: readonly Coordinate[],
  options?: Partial<DimensionOptions>,
): Dimension =>
  dimensionOf({
    ...{ name, values, title: labelOf(name) },
    log: query.getAll("log").includes(name),
    zoom: zoomsIn(query).get(name),
    ...options,
  });
