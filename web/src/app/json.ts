// JSON as shoal speaks it: with NaN and Infinity, and with integers of 64 bits.

/** An integer is a bigint only if a number cannot hold it. */
export type Value = null | boolean | number | bigint | string | Value[] | { [key: string]: Value };

const UNUSUAL = /NaN|Infinity|(?:^|[:,[\s-])\d{16}/;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|NaN|-?Infinity|-?\d[\d.eE+-]*/g;
/** Carries such a token through JSON.parse inside a string. No user's text can guess it. */
const MARK = `#${Math.random()}${Math.random()}#`.replaceAll(".", "");

const isWord = (token: string) => /^(NaN|-?Infinity)$/.test(token);
const isWide = (token: string) => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));

export function readJson(text: string): Value {
  if (!UNUSUAL.test(text)) return JSON.parse(text) as Value;
  const marked = text.replace(TOKEN, (token) => (isWord(token) || isWide(token) ? `"${MARK}${token}"` : token));
  return JSON.parse(marked, (_, value: unknown) => {
    if (typeof value !== "string" || !value.startsWith(MARK)) return value;
    const token = value.slice(MARK.length);
    return isWord(token) ? Number(token) : BigInt(token);
  }) as Value;
}

export function writeJson(value: unknown, indent?: number): string {
  const mark = (_: string, item: unknown) => {
    if (typeof item === "bigint" || (typeof item === "number" && !Number.isFinite(item))) return MARK + String(item);
    // Written in full, a large float would be read back as an integer.
    const isLargeFloat = typeof item === "number" && Math.abs(item) > Number.MAX_SAFE_INTEGER;
    return isLargeFloat ? MARK + item.toExponential() : item;
  };
  return JSON.stringify(value, mark, indent).replace(new RegExp(`"${MARK}([^"]*)"`, "g"), "$1");
}

/** A value with all its digits; text has no quotes. */
export const textOf = (value: Value | undefined) =>
  value === undefined ? "" : typeof value === "string" ? value : writeJson(value);
