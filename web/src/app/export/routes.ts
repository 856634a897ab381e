// Answers the API's reading routes from the files that `shoal export` has written.
import { readJson } from "../json";
import { aggregate, histogram, listJobs, listSets } from "./queries";
import { Choice, type Data, found, Missing, type Part } from "./records";

const LOG_BYTES = 1 << 20;

/** The name says nothing that a web server could act on: it is the path's FNV-1a hash, as a picture or as text. */
export function storedFile(job: string, path: string): string {
  const step = (hash: bigint, byte: number) => BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  const hash = new TextEncoder().encode(path).reduce(step, 0xcbf29ce484222325n);
  const ending = /\.(png|jpe?g|gif|bmp|webp|avif|svg)$/i.exec(path)?.[0].toLowerCase() ?? ".txt";
  return `files/${encodeURIComponent(job)}/${hash.toString(16)}${ending}`;
}

export class Export {
  private loading?: Promise<Data>;
  private data?: Data;

  /** `load` gives the file at a relative address, or nothing. */
  constructor(private readonly load: (address: string) => Promise<Blob | undefined>) {}

  /** Where the table of all runs or analyses lies. It is known once anything has been answered. */
  table(selection: { simulator: string; analyzer?: string }): string | undefined {
    const query = new URLSearchParams({ simulator: selection.simulator, analyzer: selection.analyzer ?? "" });
    return this.data && `tables/${new Choice(this.data, query).part.record.id}.csv`;
  }

  async answer(address: string): Promise<unknown> {
    const data = (this.data = await (this.loading ??= this.json("data.json") as Promise<Data>));
    const { pathname, searchParams: query } = new URL(address, "http://export");
    const [topic = "", name = "", detail = ""] = pathname.split("/").slice(2).map(decodeURIComponent);
    const recordsOf = (parts: Part[]) =>
      parts
        .map(({ record }) => record)
        .filter(({ simulator }) => [simulator, null].includes(query.get("simulator")) || !simulator);

    if (topic === "") return { access: "read" };
    if (topic === "simulators" || topic === "analyzers") {
      const items = recordsOf(data[topic]);
      return name
        ? found(
            items.find((record) => [record.name, record.id].includes(name)),
            name,
          )
        : { items };
    }
    if (topic === "runs" || topic === "analyses") return name ? this.job(data, name, detail) : listJobs(data, query);
    if (topic === "sets") return name ? showSet(data, name) : listSets(data, query);
    if (topic === "aggregates") return aggregate(data, query);
    if (topic === "histogram") return histogram(data, query);
    if (topic === "columns") return new Choice(data, query).part.columns;
    if (topic === "filters") return new Choice(data, query).simulator.filters;
    if (topic === "activities" && name) return this.json(`activities/${encodeURIComponent(name)}.json`);
    const reply = found(data.replies[topic], topic) as { items?: { name: string }[] };
    return name
      ? found(
          reply.items?.find((item) => item.name === name),
          name,
        )
      : reply;
  }

  private async job(data: Data, id: string, detail: string): Promise<unknown> {
    if (detail === "files") return this.json(`files/${encodeURIComponent(id)}/index.json`);
    if (detail === "log") {
      const output = await this.load(storedFile(id, "_stdout.txt"));
      return { stdout: (await output?.slice(-LOG_BYTES).text()) ?? "", stderr: "" };
    }
    const jobs = [...data.simulators, ...data.analyzers].flatMap((part) => part.jobs);
    return found(
      jobs.find((job) => job.id === id),
      `run or analysis ${id}`,
    );
  }

  private async json(address: string): Promise<unknown> {
    const file = await this.load(address);
    if (!file) throw new Missing(`This export lacks ${address}.`);
    return readJson(await file.text());
  }
}

function showSet(data: Data, id: string) {
  const set = data.simulators.flatMap((part) => part.sets ?? []).find((each) => each.id === id);
  const idsIn = (parts: Part[]) =>
    parts.flatMap(({ jobs }) => jobs.filter((job) => job.set_id === id).map((job) => job.id));
  return { ...found(set, `set ${id}`), runs: idsIn(data.simulators), analyses: idsIn(data.analyzers) };
}
