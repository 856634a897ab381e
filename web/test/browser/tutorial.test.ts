// The steps of OACIS's tutorial, from an empty workspace and by the pages alone. Each builds on the last.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, describe, it } from "node:test";

import { launchChromium } from "../../scripts/chromium.js";
import { Workspace } from "../../scripts/server.js";
import { eventually, handsOn, watchedPage } from "./app";

const workspace = new Workspace();
const { url } = await workspace.serve();
const browser = await launchChromium();
const { page, assertCalm } = await watchedPage(browser);
const { button, link, field, press, confirm, follow, see, fill, download } = handsOn(page);

// Each run waits for a file, so that the test sees it running. Its area is side² + seed.
const SIMULATE = `square() {
  echo "measuring $1"
  until [ -e ${workspace.folder}/go ]; do sleep 0.1; done
  echo "{\\"area\\": $(($1 * $1 + $3))}" > _output.json
  echo '<svg xmlns="http://www.w3.org/2000/svg" width="'$1'0" height="10"/>' > square.svg
}; square`;

const rows = () => page.locator("table.data tbody tr");
const columnBecomes = (place: number, texts: string[]) =>
  eventually(async () => assert.deepEqual(await rows().locator(`td:nth-child(${place})`).allInnerTexts(), texts));
const statusText = () => workspace.shell("shoal status --json; shoal simulator list --json; shoal host list --json");

/** They only read, and are POSTs for the size of their requests. */
const QUESTIONS = ["find_sets", "await_sets"];

/** Sends each route that changes something or needs more than reading, and gives those that are not refused. */
async function unrefusedRoutes(base: string) {
  const index = await (await fetch(`${url}api`)).json();
  const routes: { name: string; method: string; path: string; privilege: string }[] = index.routes;
  const changing = routes.filter(
    ({ name, method, privilege }) => privilege !== "read" || (method !== "GET" && !QUESTIONS.includes(name)),
  );
  assert.ok(changing.length > 30);
  const statuses = new Map<string, number>();
  for (const { name, method, path } of changing) {
    const filled = path.replace("{name}", path.includes("hosts") ? "desk" : "square").replace(/\{.*?\}/g, "0");
    const send = async ([to, method]: string[]) =>
      (await fetch(to, { method, body: method === "GET" ? null : '{"confirmed": true}' })).status;
    statuses.set(name, await page.evaluate(send, [base + filled.slice(1), method]));
  }
  return [...statuses].filter(([, status]) => status !== 403);
}

describe("the tutorial", () => {
  after(async () => {
    await browser.close();
    await workspace.close();
  });

  it("adds a host and checks it", async () => {
    await page.goto(url);
    await follow("New host");
    await fill({ Name: "desk", "Most jobs at a time": "2" });
    await press("Add the host");
    await page.getByRole("row", { name: /^desk/ }).getByRole("button", { name: "Check" }).click();
    await see("This host is ready for jobs.");
    await page.keyboard.press("Escape");
  });

  it("adds a simulator, after saying what is wrong with it", async () => {
    await follow("Simulators");
    await follow("New simulator");
    await fill({ Name: "a square", Command: SIMULATE, Key: "side", Default: "1" });
    await field("Type").selectOption("Integer");
    await press("Add a parameter");
    await fill({ Key: "colour", Default: "red" });
    await field("Type").selectOption("String");
    await page.getByLabel("Reads _input.json").uncheck();
    await press("Add the simulator");
    await see("cannot be a name");
    await fill({ Name: "square" });
    await press("Add the simulator");
    await see("Nothing has run yet");
  });

  it("adds an analyzer", async () => {
    await follow("Definition");
    await follow("New analyzer");
    await fill({ Name: "bytes", Command: 'echo "{\\"size\\": $(wc -c < _input/square.svg)}" > _output.json' });
    await field("Runs").selectOption("first_run_only");
    await press("Add the analyzer");
    await see("Analyzer bytes");
  });

  it("counts a sweep, and shows a command that does the same", async () => {
    await follow("New sweep");
    await fill({ side: "1:3", colour: "it's $red" });
    await page.getByText("Seeds and precision").click();
    await fill({ Seeds: "1,3" });
    await field("Host").selectOption("desk");
    await see("6 runs");
    const command = await page.locator(".command pre").innerText();
    await press("Start the sweep");
    await see("3 new sets and 6 new runs");
    const again = JSON.parse(workspace.shell(`${command} --dry-run --json`));
    assert.deepEqual([again.runs, again.new_runs], [6, 0]);
  });

  it("shows a live log, and the sweep's end with no reload", async () => {
    await page.getByRole("link", { name: /\d running/ }).click();
    await rows()
      .filter({ has: page.locator(".badge", { hasText: "running" }) })
      .first()
      .getByRole("link")
      .click();
    await see(/^measuring \d/);
    await follow("square");
    workspace.shell("touch go");
    await see("6 finished");
    await columnBecomes(6, ["3.0 ± 1.0", "6.0 ± 1.0", "11.0 ± 1.0"]);
    await page.getByRole("link", { name: /Notifications \d+ unread/ }).waitFor();
  });

  it("sorts, filters and saves the filter", async () => {
    await field("Filter by").selectOption("r.area");
    await field("Relation").selectOption(">");
    await fill({ Value: "4" });
    await press("Filter");
    await press("Save filter");
    await fill({ Name: "large" });
    await confirm("Save");
    await press("area");
    await page.locator("th[aria-sort=ascending]", { hasText: "area" }).waitFor();
    await press("area");
    await columnBecomes(4, ["3", "2"]);
    await field("Saved filters").selectOption("");
    await rows().nth(2).waitFor();
    await field("Saved filters").selectOption("large");
    await rows().nth(2).waitFor({ state: "detached" });
    await field("Saved filters").selectOption("");
    await rows().nth(2).waitFor();
  });

  it("plots the mean against a parameter", async () => {
    await follow("Plots");
    await page.locator(".chart svg").first().waitFor();
    const lines = String(await download(() => press("CSV")))
      .trim()
      .split(/\r?\n/);
    const mean = lines[0].split(",").findIndex((name) => /mean|^r\.area$/.test(name));
    assert.deepEqual(
      lines.slice(1).map((line) => Number(line.split(",")[mean])),
      [3, 6, 11],
    );
  });

  it("opens a run's figure, its analysis and its archive", async () => {
    await follow("Progress");
    await page.locator(".matrix a").last().click();
    await follow("Neighbours");
    await see("6.0 ± 1.0");
    await follow("Files");
    await page.locator(".gallery img").nth(1).waitFor();
    await follow("Analyses");
    await page.locator("tr", { hasText: "finished" }).getByRole("link").click();
    await page.locator(".details a.id").click();
    await see(/size = \d+/);
    await press("Enlarge square.svg");
    const width = await page
      .locator("dialog img")
      .evaluate((image: HTMLImageElement) => image.decode().then(() => image.naturalWidth));
    assert.equal(width, 30);
    await confirm("Close");
    assert.match(
      String(execFileSync("tar", ["-tz"], { input: await download(() => follow("Download all")) })),
      /square\.svg/,
    );
  });

  it("exports what the command line does", async () => {
    await follow("square");
    await press("Export");
    const table = String(await download(() => follow("Download")));
    assert.equal(table, workspace.shell("shoal results square --mean"));
    assert.equal(table.trim().split("\n").length, 4);
    await confirm("Close");
  });

  it("adds, cancels, retries and removes runs, and asks first", async () => {
    workspace.shell("rm go");
    await page.getByRole("checkbox").nth(1).check();
    await press("Add runs");
    await fill({ "Runs in each set": "3" });
    await confirm("Add runs");
    await press("Cancel all pending");
    await confirm("Cancel runs");
    await see("1 cancelled");
    workspace.shell("touch go");
    await press("Retry");
    await confirm("Retry");
    await see("7 finished");
    await press("Remove");
    await see(/erases the results and files of 3 runs/);
    await confirm("Go back");
    assert.equal(JSON.parse(workspace.shell("shoal status --json")).finished, 7);
    await press("Remove");
    await confirm("Remove");
    await see("4 finished");
    await follow("Runs");
    await page.getByRole("region", { name: "Runs of square" }).getByRole("checkbox").nth(1).check();
    await press("Redo");
    await confirm("Redo");
    await confirm("Erase and redo");
    await see("Redone 1 run.");
    workspace.shell("shoal wait");
  });

  it("edits, duplicates and removes a definition", async () => {
    const shown = (name: string) => JSON.parse(workspace.shell(`shoal simulator show ${name} --json`));
    await follow("Definition");
    await follow("Edit");
    await fill({ Description: "Measures *squares*." });
    await press("Save");
    await page.locator("em", { hasText: "squares" }).waitFor();
    await follow("Definition");
    await follow("Duplicate");
    await press("Add the simulator");
    await see("Nothing has run yet");
    for (const key of ["command", "description", "parameter_definitions", "support_input_json"]) {
      assert.deepEqual(shown("square_copy")[key], shown("square")[key]);
    }
    await follow("Definition");
    await press("Remove");
    await confirm("Remove");
    await link("square_copy").waitFor({ state: "detached" });
  });

  it("orders a design with a target precision, as its command would", async () => {
    await follow("square");
    await follow("New sweep");
    await field("Points").selectOption("lhs");
    await page.getByText("Seeds and precision").click();
    await fill({ side: "100:200", "Number of points": "2", "Runs in each set": "2", Result: "area" });
    await fill({ "Standard error": "1e-9", "Most runs in a set": "3" });
    await see("4 runs");
    const command = await page.locator(".command pre").innerText();
    await press("Start the sweep");
    await see("10 finished");
    workspace.shell("shoal wait");
    assert.equal(JSON.parse(workspace.shell(`${command} --dry-run --json`)).new_sets, 0);
  });

  it("refuses each changing route without the token", async () => {
    const before = statusText();
    assert.deepEqual(await unrefusedRoutes(new URL("/", url).href), []);
    assert.equal(statusText(), before);
  });

  it("refuses each changing route in read-only mode, and offers none", async () => {
    const before = statusText();
    const shared = await workspace.serve(["--read-only"]);
    await page.goto(`${shared.url}#/simulators/square`);
    await rows().nth(1).waitFor();
    await see("Read-only");
    assert.equal(await link("New sweep").or(link("Settings")).or(page.getByRole("checkbox")).count(), 0);
    await follow("Definition");
    await see("Analyzer bytes");
    assert.equal(await link("Edit").or(button("Remove")).or(page.getByText("measuring")).count(), 0);
    assert.deepEqual(await unrefusedRoutes(shared.url), []);
    assert.equal(statusText(), before);
    assertCalm();
  });
});
