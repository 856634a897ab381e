// The place is the hash, as in #/simulators/ising/runs?sort=-r.energy, so that the page works under any prefix.
import { Store, useStore } from "../store";

type Item = string | number | bigint | boolean | null | undefined;

/** A list repeats its key. Null, undefined and empty text are left out. */
export type Query = Record<string, Item | readonly Item[]>;

export interface Place {
  path: string[];
  query: URLSearchParams;
}

export function queryText(query: Query = {}): string {
  const pairs = new URLSearchParams();
  for (const [key, value] of Object.entries(query)) {
    for (const item of [value].flat()) {
      if (item !== undefined && item !== null && item !== "") pairs.append(key, String(item));
    }
  }
  const text = pairs.toString().replaceAll("+", "%20");
  return text && `?${text}`;
}

export const pathText = (path: readonly string[]) => path.map(encodeURIComponent).join("/");

/** For example `href(["sets", id], { tab: "plots" })`. */
export const href = (path: readonly string[], query?: Query) => `#/${pathText(path)}${queryText(query)}`;

function currentPlace(): Place {
  const [, path, query] = /^#?([^?]*)(.*)$/.exec(location.hash) ?? [];
  const parts = path.split("/").filter(Boolean);
  try {
    return { path: parts.map(decodeURIComponent), query: new URLSearchParams(query) };
  } catch {
    return { path: parts, query: new URLSearchParams(query) };
  }
}

const place = new Store(currentPlace());
addEventListener("hashchange", () => place.set(currentPlace()));

export const usePlace = () => useStore(place);

export function navigate(to: string, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", to);
  place.set(currentPlace());
}

export const changed = (query: URLSearchParams, changes: Query): Query => ({
  ...Object.fromEntries([...query.keys()].map((key) => [key, query.getAll(key)])),
  ...changes,
});

/** The link to this page with some keys of its query changed. */
export const hrefWith = (changes: Query) => href(place.value.path, changed(place.value.query, changes));

/** Changes some keys of the query, with no new entry in the history. */
export const setQuery = (changes: Query) => navigate(hrefWith(changes), { replace: true });
