export type Cell = string | number | bigint | null;

/** An apostrophe goes before text that a spreadsheet would run as a formula, as in `shoal results`. */
function cellText(cell: Cell): string {
  if (typeof cell !== "string") return cell === null ? "" : String(cell);
  const text = /^[=+\-@\t\r]/.test(cell) ? `'${cell}` : cell;
  return text !== cell || /[,;"\t\r\n]|^ | $/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export const csvText = (rows: readonly (readonly Cell[])[]) =>
  rows.map((row) => `${row.map(cellText).join(",")}\n`).join("");
