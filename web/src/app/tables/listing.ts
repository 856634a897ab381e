// What a table shows: its order, page, conditions, columns and selected rows.
import { useEffect, useMemo, useState } from "preact/hooks";

import { remembered, useStore } from "../../store";
import { useQuery } from "../api";
import { changed, type Query, queryText, setQuery, usePlace } from "../router";
import type { Columns, List } from "../types";
import { PAGE_SIZES } from "./Table";

export interface View {
  query: URLSearchParams;
  change: (changes: Query) => void;
}

/** A page's main table keeps its state in the URL, and any other to itself. */
export function useView(isInUrl: boolean): View {
  const [own, setOwn] = useState(new URLSearchParams());
  const { query } = usePlace();
  if (isInUrl) return { query, change: setQuery };
  return { query: own, change: (changes) => setOwn(new URLSearchParams(queryText(changed(own, changes)))) };
}

export const useColumns = (simulator: string, analyzer?: string) =>
  useQuery<Columns>("api/columns", { simulator, analyzer });

export function useListing<T>(path: string | null, request: Query, view: View, usualSort: string) {
  const sort = view.query.get("sort") ?? usualSort;
  const size = PAGE_SIZES.find((rows) => String(rows) === view.query.get("rows")) ?? PAGE_SIZES[0];
  const offset = Math.max(Math.floor(Number(view.query.get("offset"))) || 0, 0);
  const answer = useQuery<List<T>>(path, { ...request, sort, offset, limit: size }, { keep: true });
  const total = answer.data?.total ?? 0;
  const onMove = (to: number) => view.change({ offset: to || null });
  const isPastEnd = answer.data !== undefined && !answer.loading && offset > 0 && offset >= total;
  useEffect(() => {
    if (isPastEnd) onMove(Math.floor(Math.max(total - 1, 0) / size) * size);
  }, [isPastEnd]);
  return {
    answer,
    total,
    sorting: { sort, onSort: (by: string) => view.change({ sort: by, offset: null }), loading: answer.loading },
    paging: { total, offset, size, onMove, onResize: (rows: number) => view.change({ rows, offset: null }) },
  };
}

const USUAL_PARAMETERS = 8;
const USUAL_RESULTS = 5;

/** The parameters that vary come before those that do not, if there is no room for all. */
export function usualColumns({ parameters, results }: Columns): string[] {
  const varied = parameters.filter(({ distinct }) => distinct > 1);
  const kept = new Set([...new Set([...varied, ...parameters])].slice(0, USUAL_PARAMETERS));
  return [...parameters.filter((one) => kept.has(one)), ...results.slice(0, USUAL_RESULTS)].map(({ name }) => name);
}

/** The columns that this browser chose for a table, or else the usual ones. */
export function useShown(table: string, usual: string[]) {
  const store = useMemo(() => remembered<string[] | null>(`columns.${table}`, null), [table]);
  return [useStore(store) ?? usual, (names: string[] | null) => store.set(names)] as const;
}

/** The selected rows. They are forgotten when `scope` changes, so that no deed reaches rows that a filter hides. */
export function useChoice(scope: string) {
  const none = { scope, ids: new Set<string>(), isAll: false };
  const [held, hold] = useState(none);
  useEffect(() => hold((old) => (old.scope === scope ? old : none)), [scope]);
  const { ids, isAll } = held.scope === scope ? held : none;
  return {
    ids: [...ids],
    isAll,
    isChosen: (id: string) => isAll || ids.has(id),
    onChoose(some: string[], isIn: boolean) {
      const next = new Set(ids);
      for (const id of some) next[isIn ? "add" : "delete"](id);
      hold({ scope, ids: next, isAll: false });
    },
    chooseAll: () => hold({ scope, ids, isAll: true }),
    clear: () => hold(none),
  };
}
