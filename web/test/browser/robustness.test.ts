import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, it } from "node:test";

import type { Page } from "playwright-core";

import { launchChromium } from "../../scripts/chromium.js";
import { Workspace } from "../../scripts/server.js";
import { handsOn, watchedPage } from "./app";

const MARKUP = "<img src=x class=planted onerror=alert(1)>";
const WIDE = "9007199254740993";

const workspace = new Workspace();
const files = {
  "output.json": `{"${MARKUP}": 1, "text": "${MARKUP}", "wide": ${WIDE}, "odd": NaN, "a.b": 1, "a": {"b": 2}}`,
  "figure.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>alert(2)</script></svg>',
  "sim.json": JSON.stringify({
    name: "sim",
    description: `**Bold** &amp; ${MARKUP} [a](javascript:alert(3)) ![b](http://127.0.0.1:1/b.png)\n\n<script>alert(4)</script>`,
    command: `cp ${workspace.folder}/output.json _output.json; cp ${workspace.folder}/figure.svg '${MARKUP} #?%.svg'; echo '${MARKUP}'`,
    print_version_command: `echo '${MARKUP}'`,
    parameter_definitions: [
      { key: "label", type: "String", default: MARKUP, description: MARKUP },
      { key: "n", type: "Integer", default: WIDE },
    ],
  }),
};
for (const [name, text] of Object.entries(files)) writeFileSync(join(workspace.folder, name), text);
const server = await workspace.serve();
workspace.shell("shoal simulator add sim.json; shoal sweep sim");
const [run] = JSON.parse(workspace.shell("shoal run list --json").replace("NaN", "0")).items;

const browser = await launchChromium();
const { page, assertCalm } = await watchedPage(browser);
const { see, press, field, follow } = handsOn(page);
const open = (hash: string, on = page) => on.goto(`${server.url}#/${hash}`);

const setHidden = (page: Page, hidden: boolean) =>
  page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, hidden);

describe("the application", () => {
  after(async () => {
    await browser.close();
    await workspace.close();
  });

  it("shows names, values, logs and Markdown as text", async () => {
    const tabs = ["sets", "runs", "progress", "plots", "definition", "sweep"].map((tab) => `simulators/sim/${tab}`);
    for (const hash of ["simulators", ...tabs, `sets/${run.set_id}/files`, `runs/${run.id}`]) {
      await open("nowhere");
      await see("No such page");
      await open(hash);
      await see(MARKUP);
      await page.locator("[aria-busy=true]").first().waitFor({ state: "detached" });
      assert.equal(await page.locator(".planted, main script, [href^=javascript], img[src$='b.png']").count(), 0, hash);
    }
    await press(`Enlarge ${MARKUP} #?%.svg`);
    await page.locator("dialog img").evaluate((image: HTMLImageElement) => image.decode());
    await open("simulators");
    await see(`Bold & ${MARKUP} a b`);
    assert.equal(await page.locator(".markdown strong").innerText(), "Bold");
    assertCalm();
  });

  it("shows 64-bit integers and NaN exactly", async () => {
    await open("simulators/sim/runs");
    await see("NaN");
    assert.equal(await page.getByRole("cell", { name: WIDE, exact: true }).count(), 2);
  });

  it("tells results apart that have one dotted name", async () => {
    await open(`runs/${run.id}`);
    await see("How it was made");
    assert.deepEqual(await page.locator("dt", { hasText: /^(a\.b|\["a","b"\])$/ }).allInnerTexts(), [
      "a.b",
      '["a","b"]',
    ]);
  });

  it("brings a half-typed form back with Back, but not by a link", async () => {
    for (const [hash, label] of [
      ["new/simulator", "Command"],
      ["simulators/sim/sweep", "n"],
    ]) {
      await open(hash);
      await field(label).fill("1,2");
      await follow("Hosts");
      await see("The machines that run jobs");
      await page.goBack();
      assert.equal(await field(label).inputValue(), "1,2");
      await follow("Hosts");
      await see("The machines that run jobs");
      await open(hash);
      assert.equal(await field(label).inputValue(), "");
    }
  });

  it("keeps more pages live than a browser has connections", async () => {
    await open("simulators/sim/runs");
    const others: Page[] = [];
    for (let i = 0; i < 6; i++) others.push(await page.context().newPage());
    for (const other of others) await open("simulators/sim", other);
    await setHidden(page, true); // It held the stream, and hands it over.
    workspace.shell("shoal sweep sim n=2");
    for (const other of others) await handsOn(other).see("2 finished");
    for (const other of others) await other.close();
    await setHidden(page, false);
    await see("2 finished");
  });

  it("asks for nothing while it is hidden, and then catches up", async () => {
    const witness = await page.context().newPage();
    await open("simulators/sim/runs", witness);
    await setHidden(page, true);
    const requests: string[] = [];
    page.on("request", (request) => requests.push(request.url()));
    workspace.shell("shoal sweep sim n=3");
    await witness.locator("tbody tr").nth(2).waitFor();
    assert.deepEqual(requests, []);
    await witness.close();
    await setHidden(page, false);
    await page.locator("tbody tr").nth(2).waitFor();
  });

  it("says when the server is gone, and when its token is stale", async () => {
    await server.stop();
    await see("The server does not answer");
    assert.equal(await page.locator("tbody tr").count(), 3);
    await workspace.serve([], new URL(server.url).port);
    await see("This link is no longer valid");
    assertCalm();
  });
});
