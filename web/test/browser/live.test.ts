import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { after, describe, it } from "node:test";

import { launchChromium } from "../../scripts/chromium.js";
import { Workspace } from "../../scripts/server.js";
import { handsOn, watchedPage } from "./app";

const workspace = new Workspace();
const { folder } = workspace;
const SERVER = ["python3", resolve("../tests/e2e/ridge_server.py")];
const server = await workspace.serve();

interface Activity {
  id: string;
  state: string;
  url: string | null;
}

async function api<T = Activity>(path: string, body?: object): Promise<T> {
  const reply = await fetch(`${server.url}api/${path}`, body && { method: "POST", body: JSON.stringify(body) });
  assert.equal(reply.status, 200, await reply.clone().text());
  return (await reply.json()) as T;
}

async function until(id: string, holds: (activity: Activity) => unknown): Promise<Activity> {
  for (let attempt = 0; attempt < 600; attempt++) {
    const activity = await api(`activities/${id}?brief=true`);
    if (holds(activity)) return activity;
    await new Promise((later) => setTimeout(later, 100));
  }
  throw new Error("It never happened.");
}

const problem = (draws: number) => ({
  parameters: { x: { uniform: [-200, 200] }, y: { uniform: [-200, 200] } },
  model: { serve: SERVER.join(" "), name: "density", returns: "log_likelihood" },
  level: [{ config: { sleep: 0.002 } }],
  pool: { servers: 1 },
  sampler: { chains: 2, warmup: 30, draws },
});

const browser = await launchChromium();
const { page, assertCalm } = await watchedPage(browser);
const { see, press, confirm, follow } = handsOn(page);
const fact = (name: string, value: RegExp) =>
  page.locator(".facts > div", { hasText: name }).locator("dd", { hasText: value }).waitFor();

async function stop() {
  await press("Stop");
  await confirm("Stop");
  await page.locator(".page-head .badge", { hasText: "stopped" }).waitFor();
}

describe("the live views", () => {
  after(async () => {
    await browser.close();
    for (const { id } of (await api<{ items: Activity[] }>("activities")).items) {
      await api(`activities/${id}/stop`, {});
      await until(id, ({ state }) => state !== "running");
    }
    await workspace.close();
    assertCalm();
  });

  it("list a pool when it starts, follow its work, and stop it", async () => {
    await page.goto(`${server.url}#/activities`);
    await see("No pool or study has run here yet");
    const { id } = await api("pools", { folder, command: SERVER, options: { servers: 2 } });
    await page.locator(`a[href$="${id}"]`).click();
    await fact("Servers up", /^2 of 2$/);
    const { url } = await until(id, ({ url }) => url);
    for (const y of [1, 2, 3, 4, 99]) {
      const body = JSON.stringify({ name: "density", input: [[0], [y]], config: { fails_above: 50 } });
      await (await fetch(`${url}/Evaluate`, { method: "POST", body })).text();
    }
    await fact("Answered", /^4$/);
    await fact("Failed", /^1$/);
    await see("The last 5 requests.");
    await see("Idle gaps");
    await stop();
  });

  it("draw a study while it samples", async () => {
    const { id } = await api("studies", { method: "infer", folder, out: "long", problem: problem(1e6) });
    await page.goto(`${server.url}#/activities/${id}`);
    await page.getByRole("img", { name: "Trace of y in each chain" }).waitFor();
    await page.locator("#posterior svg").first().waitFor();
    const draws = await page.locator(".facts dd").first().innerText();
    await fact("Draws per chain", new RegExp(`^(?!${draws}$)`));
    await fact("Largest R-hat", /^\d\.\d/);
    await stop();
  });

  it("turn into the report when it ends, also for a reader who may change nothing", async () => {
    writeFileSync(join(folder, "short.json"), JSON.stringify(problem(20)));
    const { id } = await api("studies", { method: "infer", folder, out: "short", problem: "short.json" });
    await page.goto(`${server.url}#/activities/${id}`);
    await see("Not converged: do not rely on these estimates");
    assert.equal(JSON.parse(readFileSync(join(folder, "short/summary.json"), "utf8")).draws, 20);

    await page.goto(`${(await workspace.serve(["--read-only"])).url}#/activities`);
    await follow("short");
    await see("2 chains of 20 draws");
    assert.equal(await page.getByRole("button", { name: "Forget" }).count(), 0);
    assert.ok(!(await page.content()).includes(folder));
  });
});
