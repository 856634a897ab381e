// What the plots of groups of sets share.
import type { ComponentChildren } from "preact";

import { counted } from "../../plot/format";
import type { Area } from "../../plot/Plot";
import type { Spot } from "../../plot/Pointing";
import { clamp } from "../../stats/sample";
import { countsText } from "../controls/states";
import { type Value, writeJson } from "../json";
import { href } from "../router";
import { type Choices, conditionsOf, fixOf, isPooled } from "./choices";
import { type Aggregates, type Group, labelOf, meanText, shortText } from "./data";

export interface GroupsProps {
  choices: Choices;
  data: Aggregates;
}

export interface GroupSpot extends Spot {
  group: Group;
}

export const plotHeight = (width: number) => clamp(0.5 * width, 260, 440);

export const isWithin = (area: Area, { x, y }: Spot) => x >= 0 && x <= area.width && y >= 0 && y <= area.height;

export const equation = (name: string, value: Value) => `${name}=${writeJson(value)}`;

/** A list of the sets or the runs of the slice that also meet these conditions. */
export function listLink(choices: Choices, list: "sets" | "runs", conditions: readonly string[]): string {
  const where = conditionsOf(choices);
  const slice = choices.others
    .filter(({ name }) => !isPooled(choices, name))
    .map(({ name, key }) => fixOf(choices, name) ?? equation(name, choices.centre.parameters[key]));
  // A list of sets or runs knows nothing of an analyzer's names.
  const kept = [...where, ...slice, ...conditions].filter((text) => !choices.analyzer || text.startsWith("p."));
  return href(["simulators", choices.simulator, list], { where: kept });
}

export function Tip({ rows, children }: { rows: readonly (readonly [string, string])[]; children: ComponentChildren }) {
  return (
    <>
      <dl>
        {rows.map(([name, text], at) => (
          <div key={at}>
            <dt>{name}</dt>
            <dd>{text}</dd>
          </div>
        ))}
      </dl>
      <small>{children}</small>
    </>
  );
}

/** A point leads to its set, or to the list of the sets that it pools. */
export function describeGroup({ choices, data: { by } }: GroupsProps, group: Group, values: readonly string[]) {
  const rows = [
    ...by.flatMap((name, at) =>
      choices.kind !== "parallel" || choices.axes.includes(name)
        ? [[labelOf(name), shortText(group.at[at])] as const]
        : [],
    ),
    ...values.map((name) => [labelOf(name), meanText(group.values[name])] as const),
  ];
  const place = by.map((name, at) => equation(name, group.at[at]));
  return {
    href: group.sets > 1 ? listLink(choices, "sets", place) : href(["sets", group.set]),
    tip: (
      <Tip rows={rows}>
        {countsText(group.counts)}
        {group.sets > 1 && `, pooled from ${counted(group.sets, "set")}`}
      </Tip>
    ),
  };
}

/** Appends each item's piece of a path to that of its key. Thousands of elements would be slow. */
export function joinedPaths<Item>(items: readonly Item[], keyOf: (item: Item) => number, draw: (item: Item) => string) {
  const paths = new Map<number, string>();
  for (const item of items) {
    const key = keyOf(item);
    paths.set(key, (paths.get(key) ?? "") + draw(item));
  }
  return [...paths].sort(([a], [b]) => a - b);
}
