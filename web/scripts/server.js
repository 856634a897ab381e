import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";

const program = resolve(process.env.SHOAL_PROGRAM ?? "../build/shoal");

/** A workspace in a temporary folder, with the real program. `close` ends all that it has started. */
export class Workspace {
  folder = mkdtempSync(join(tmpdir(), "shoal-"));
  #options = { cwd: this.folder, env: { ...process.env, SHOAL_WORKSPACE: join(this.folder, "shoal-data") } };
  #servers = [];

  /** Runs a line for bash, in which `shoal` is the program, and returns its stdout. */
  shell(line, { check = true } = {}) {
    // Its stdin is a socket, for which bash would read ~/.bashrc and so get another PATH than the server.
    const done = spawnSync("bash", ["--norc", "-ec", `shoal() { "$0" "$@"; }; ${line}`, program], this.#options);
    if (check && done.status !== 0) throw new Error(`${line} failed: ${done.stderr}`);
    return String(done.stdout);
  }

  /** Starts `shoal serve`, on a free port unless one is given. */
  async serve(flags = [], port = "0") {
    const child = spawn(program, ["serve", "--port", port, ...flags], this.#options);
    const ended = once(child, "close");
    const stop = async () => void (child.kill() && (await ended));
    this.#servers.push(stop);
    process.once("exit", () => child.kill());
    const [line] = await Promise.race([once(createInterface(child.stderr), "line"), ended]);
    const url = /http:\S+/.exec(line)?.[0];
    if (!url) throw new Error(`shoal serve did not start: ${line}`);
    return { url, stop };
  }

  async close() {
    const { simulators = [] } = JSON.parse(this.shell("shoal status --json", { check: false }) || "{}");
    for (const { name } of simulators) this.shell(`shoal cancel ${name}`, { check: false });
    for (const stop of this.#servers.reverse()) await stop();
    this.shell("shoal stop", { check: false });
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
