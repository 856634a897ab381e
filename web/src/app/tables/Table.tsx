import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";

import { formatCount } from "../../plot/format";
import { Select } from "../controls/inputs";
import { shortId } from "../values";

export interface Column<T> {
  /** As the server sorts by it. */
  name: string;
  title: string;
  cell: (row: T) => ComponentChildren;
  kind?: "number" | "result" | "prose" | "buttons";
  sortable?: boolean;
}

interface Props<T> {
  label: string;
  columns: Column<T>[];
  rows: T[];
  idOf: (row: T) => string;
  /** A column's name, after a minus if it descends. */
  sort?: string;
  onSort?: (sort: string) => void;
  isChosen?: (id: string) => boolean;
  onChoose?: (ids: string[], isIn: boolean) => void;
  loading?: boolean;
}

function Heading<T>({ column, sort, onSort }: Pick<Props<T>, "sort" | "onSort"> & { column: Column<T> }) {
  const { name, title, kind, sortable } = column;
  const order = sort === name ? "ascending" : sort === `-${name}` ? "descending" : undefined;
  return (
    <th scope="col" class={kind} aria-sort={order}>
      {sortable && onSort ? (
        <button onClick={() => onSort(order === "ascending" ? `-${name}` : name)}>{title}</button>
      ) : (
        <span class={kind === "buttons" ? "unseen" : undefined}>{title}</span>
      )}
    </th>
  );
}

export function Table<T>({ label, columns, rows, idOf, isChosen, onChoose, loading, ...sorting }: Props<T>) {
  const ids = rows.map(idOf);
  const last = useRef("");
  const chosen = isChosen ? ids.filter(isChosen).length : 0;
  const choose = (id: string, isIn: boolean, isRange: boolean) => {
    const ends = [ids.indexOf(id), ids.indexOf(isRange && ids.includes(last.current) ? last.current : id)];
    onChoose?.(ids.slice(Math.min(...ends), Math.max(...ends) + 1), isIn);
    last.current = id;
  };
  return (
    <div class="data-scroller" role="region" aria-label={label} aria-busy={loading} tabIndex={0}>
      <table class="data">
        <thead>
          <tr>
            {onChoose && (
              <td class="pick">
                <input
                  type="checkbox"
                  aria-label="Select this page"
                  checked={chosen === ids.length}
                  indeterminate={chosen > 0 && chosen < ids.length}
                  onClick={() => onChoose(ids, chosen < ids.length)}
                />
              </td>
            )}
            {columns.map((column) => (
              <Heading key={column.name} column={column} {...sorting} />
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, i) => (
            <tr key={ids[i]} class={isChosen?.(ids[i]) ? "chosen" : undefined}>
              {onChoose && (
                <td class="pick">
                  <input
                    type="checkbox"
                    aria-label={`Select ${shortId(ids[i])}`}
                    checked={isChosen?.(ids[i])}
                    onClick={(event) => choose(ids[i], event.currentTarget.checked, event.shiftKey)}
                  />
                </td>
              )}
              {columns.map(({ name, kind, cell }) => (
                <td key={name} class={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export const PAGE_SIZES = [25, 100, 500];

interface PagerProps {
  noun: string;
  total: number;
  offset: number;
  size: number;
  onMove: (offset: number) => void;
  onResize?: (size: number) => void;
}

export function Pager({ noun, total, offset, size, onMove, onResize }: PagerProps) {
  if (total <= (onResize ? Math.min(size, PAGE_SIZES[0]) : size)) return null;
  const lastOffset = Math.floor((total - 1) / size) * size;
  const step = (label: string, sign: string, to: number) => (
    <button aria-label={`${label} ${noun}`} title={label} disabled={to === offset} onClick={() => onMove(to)}>
      {sign}
    </button>
  );
  return (
    <div class="row pager">
      <span class="muted">
        {formatCount(offset + 1)}–{formatCount(Math.min(offset + size, total))} of {formatCount(total)} {noun}
      </span>
      <div class="row apart">
        {onResize && (
          <Select
            bare
            label="Rows on a page"
            value={String(size)}
            options={PAGE_SIZES.map((rows) => [String(rows), `${rows} rows`] as const)}
            onChange={(rows) => onResize(Number(rows))}
          />
        )}
        {step("First", "«", 0)}
        {step("Previous", "‹", Math.max(offset - size, 0))}
        {step("Next", "›", Math.min(offset + size, lastOffset))}
        {step("Last", "»", lastOffset)}
      </div>
    </div>
  );
}
