// The command lines that do what a form does.

/** As one word for a POSIX shell. */
export const quoted = (word: string) =>
  /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

type Setting = string | boolean | string[] | Record<string, string> | undefined;
export type Request = Record<string, Setting>;

/** The flags whose names are not the keys of the request. */
const FLAGS: Record<string, string> = { host_parameters: "host-parameter", sets: "in-set", ids: "run" };

const pairs = (values: Record<string, string>) => Object.entries(values).map(([key, value]) => `${key}=${value}`);

/** Leaves out what the user left empty. */
export function filled(request: Request): Request {
  const entries = Object.entries(request).map(([key, value]): [string, Setting] => [
    key,
    typeof value === "object" && !Array.isArray(value) ? (filled(value) as Record<string, string>) : value,
  ]);
  return Object.fromEntries(
    entries.filter(([, value]) => (typeof value === "object" ? Object.keys(value).length > 0 : value)),
  );
}

export function commandLine(words: string[], request: Request): string {
  const { ranges = {}, ...settings } = filled(request);
  const flags = Object.entries(settings).flatMap(([key, setting]) => {
    const flag = `--${FLAGS[key] ?? key.replaceAll("_", "-")}`;
    if (setting === true) return [flag];
    const values =
      typeof setting === "object" && !Array.isArray(setting) ? pairs(setting) : [setting as string | string[]].flat();
    return values.flatMap((value) => (value.startsWith("-") ? [`${flag}=${value}`] : [flag, value]));
  });
  return ["shoal", ...words, ...pairs(ranges as Record<string, string>), ...flags].map(quoted).join(" ");
}

/** About how many values a list such as `1,2,10:50:10` has. The server has the exact count. */
export function roughCount(list: string): number {
  const counts = list
    .replaceAll("\\,", "")
    .split(",")
    .map((item) => {
      const [start, stop, step = 1] = item.split(":").map(Number);
      const count = Math.floor((stop - start) / step + 1e-9) + 1;
      return Number.isFinite(count) && count > 0 ? count : 1;
    });
  return counts.reduce((sum, count) => sum + count);
}
