// The forms and dialogs that the tutorial leaves out. Each test builds on the last.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, describe, it } from "node:test";

import { launchChromium } from "../../scripts/chromium.js";
import { Workspace } from "../../scripts/server.js";
import { eventually, handsOn, nextFrame, watchedPage } from "./app";

const workspace = new Workspace();
const server = await workspace.serve();
const read = (words: string) => JSON.parse(workspace.shell(`shoal ${words} --json`));
const add = (kind: string, definition: object) =>
  workspace.shell(`shoal ${kind} add - <<'END'\n${JSON.stringify(definition)}\nEND`);

for (const name of ["desk", "shelf"]) add("host", { name, ssh: "" });
add("simulator", {
  name: "sim",
  command: `f() { echo "{\\"y\\": $(($2 % 1000))}" > _output.json; }; f`,
  support_input_json: false,
  parameter_definitions: [{ key: "x", type: "Integer", default: 1 }],
});
add("analyzer", {
  name: "double",
  simulator: "sim",
  type: "on_run",
  command: `f() { echo "{\\"z\\": $((2 * $1))}" > _output.json; }; f`,
  support_input_json: false,
  parameter_definitions: [{ key: "k", type: "Integer", default: 1 }],
});

const posted: string[] = [];
const webhook = createServer((request, reply) => {
  void text(request).then((body) => (posted.push(body), reply.end()));
}).listen(0, "127.0.0.1");
await once(webhook, "listening");
const webhookUrl = `http://127.0.0.1:${(webhook.address() as AddressInfo).port}/hook`;

const browser = await launchChromium();
const { page, assertCalm } = await watchedPage(browser);
const { field, press, confirm, follow, see, fill } = handsOn(page);
const row = (name: string) => page.getByRole("row", { name: new RegExp(`^${name} `) });
const hostSwitch = (name: string) => page.getByRole("switch", { name: `${name} takes jobs` });

async function open(hash: string, { url } = server) {
  await page.goto(`${url}#/${hash}`);
  await nextFrame(page);
}

async function showsQueue() {
  await row("desk").getByRole("button", { name: "Queue" }).click();
  await page
    .getByRole("dialog", { name: "Queue of desk" })
    .getByText(/PID.*\bshoal\b/s)
    .waitFor();
  await confirm("Close");
}

/** Those of the names that a button or a link has. */
async function offered(...names: string[]) {
  const labels = await page.locator("a, button").allTextContents();
  return names.filter((name) => labels.some((label) => label.trim() === name));
}

describe("the forms", () => {
  after(async () => {
    await browser.close();
    webhook.close();
    await workspace.close();
    assertCalm();
  });

  it("add, edit, duplicate and remove a group", async () => {
    await open("hosts");
    await follow("New group");
    await fill({ Name: "office" });
    await press("Add the group");
    await page.locator("form .notice", { hasText: /host/ }).waitFor();
    await field("desk").check();
    await press("Add the group");
    await row("office").getByRole("link", { name: "Edit" }).click();
    await field("shelf").check();
    await press("Save");
    await row("office").getByText("desk, shelf").waitFor();
    await row("office").getByRole("link", { name: "Duplicate" }).click();
    await field("desk").uncheck();
    await press("Add the group");
    await see("Added the group office_copy.");
    assert.deepEqual(read("group show office").hosts, ["desk", "shelf"]);
    assert.deepEqual(read("group show office_copy").hosts, ["shelf"]);
    await row("office_copy").getByRole("button", { name: "Remove" }).click();
    await confirm("Remove");
    await row("office_copy").waitFor({ state: "detached" });
    assert.throws(() => read("group show office_copy"));
  });

  it("show a host's queue", showsQueue);

  it("hold a host's jobs back with its switch, move one, and let the other go", async () => {
    await hostSwitch("shelf").click();
    await eventually(() => assert.equal(read("host show shelf").status, "disabled"));
    await open("simulators/sim/sweep");
    await fill({ x: "1,2" });
    await field("Host").selectOption({ label: "shelf (disabled)" });
    await press("Start the sweep");
    await see("2 new sets and 2 new runs");
    await follow("Runs");
    await page.locator("tbody").getByRole("checkbox").first().check();
    await press("Move");
    await field("Host").selectOption("desk");
    await confirm("Move");
    await see("Moved 1 run.");
    await see("1 finished");
    const runs = () => read("run list").items.map(({ host, status }: Record<string, string>) => `${host} ${status}`);
    assert.deepEqual(runs(), ["shelf created", "desk finished"]);
    await follow("Hosts");
    await hostSwitch("shelf").click();
    await eventually(() => assert.deepEqual(runs(), ["shelf finished", "desk finished"]));
  });

  it("analyze the chosen rows, and then what is missing of all runs", async () => {
    await open("simulators/sim");
    await page.locator("tbody").getByRole("checkbox").first().check();
    await press("Analyze");
    await fill({ k: "3,4" });
    await confirm("Analyze");
    await see("Started 2 analyses.");
    await follow("Analyses");
    for (const outcome of ["Started 1 analysis.", "These analyses exist already."]) {
      await press("Analyze all runs");
      await fill({ k: "4" });
      await confirm("Analyze");
      await see(outcome);
    }
    const results = page.locator("tbody td.result");
    await eventually(async () => assert.deepEqual(await results.allInnerTexts(), ["8", "8", "6"]));
  });

  it("save the settings, try the webhook, and clear it", async () => {
    await follow("Settings");
    await fill({ Webhook: "nowhere" });
    await press("Save");
    await page.locator("form .notice", { hasText: /http/ }).waitFor();
    await field("Notify").selectOption({ label: "Never" });
    await fill({ Webhook: webhookUrl, "Address of these pages": "https://lab.example/shoal" });
    await press("Save");
    await press("Send the saved webhook a message");
    await see("The webhook took the message.");
    assert.equal(posted.filter((body) => body.includes("notifications will come here")).length, 1, posted.join());
    await page.reload();
    assert.equal(await field("Notify").inputValue(), "0");
    assert.equal(await field("Address of these pages").inputValue(), "https://lab.example/shoal");
    await fill({ Webhook: "" });
    await press("Save");
    await see("Saved the settings.");
    const { notification_level, webhook_url, public_url } = read("settings");
    assert.deepEqual([notification_level, webhook_url, public_url], [0, "", "https://lab.example/shoal"]);
  });

  it("make a backup that can be restored", async () => {
    await fill({ Folder: "copy" });
    await press("Back up");
    await page.locator("form .notice", { hasText: /absolute/ }).waitFor();
    await fill({ Folder: join(workspace.folder, "copy") });
    await press("Back up");
    await see("Backed up 5 jobs");
    const restored = workspace.shell(`shoal restore copy --workspace restored >&2; export SHOAL_WORKSPACE=restored
      trap 'shoal stop >&2' EXIT; shoal results sim`);
    assert.equal(restored, workspace.shell("shoal results sim"));
  });

  it("give a design its seed, and a target its budget", async () => {
    await open("simulators/sim/sweep");
    await field("Points").selectOption("random");
    await page.getByText("Seeds and precision").click();
    await fill({ x: "100:1000000", "Number of points": "2", "Seed of the design": "7", "Runs in each set": "3" });
    await fill({ Result: "y", "Standard error": "1e-9", Budget: "5" });
    await see("pass the budget of 5");
    await fill({ Budget: "8" });
    await see(/--design-seed 7 .*--budget 8/);
    await press("Start the sweep");
    await see("2 new sets");
    await see("10 finished");
    workspace.shell("shoal wait");
    assert.equal(read("status").finished, 2 + 8);
    const newSets = (seed: number) =>
      read(`sweep sim x=100:1000000 --design random --samples 2 --design-seed ${seed} --dry-run`).new_sets;
    assert.deepEqual([newSets(7), newSets(0)], [0, 2]);
  });

  it("put a host's switch back if the server did not take the change", async () => {
    await open("hosts");
    await hostSwitch("desk").waitFor();
    await page.route("**/api/hosts/desk", (route) => route.abort());
    await hostSwitch("desk").click();
    await see("The server does not answer.");
    await nextFrame(page);
    assert.ok(await hostSwitch("desk").isChecked());
  });

  it("offer work under --access run, and no change of a definition or a setting", async () => {
    await server.stop();
    const shared = await workspace.serve(["--access", "run"]);
    const edits = ["Edit", "Duplicate", "Remove", "Check", "Log", "Settings"];
    edits.push(...["simulator", "analyzer", "host", "group"].map((kind) => `New ${kind}`));
    for (const [hash, landmarks] of [
      ["simulators", ["Runs allowed, no edits", /^sim$/]],
      ["simulators/sim/definition", ["Analyzer double"]],
      ["hosts", ["Takes jobs", "desk, shelf"]],
    ] as const) {
      await open(hash, shared);
      for (const landmark of landmarks) await see(landmark);
      assert.deepEqual(await offered("Hosts", ...edits), ["Hosts"], hash);
    }
    assert.equal(await page.getByRole("switch").count(), 0);
    await showsQueue();
    for (const hash of ["settings", "log", "new/host", "edit/simulator/sim"]) {
      await open(hash, shared);
      await see("Not allowed");
    }

    await open("simulators/sim", shared);
    await follow("New sweep");
    await fill({ x: "3" });
    await field("Host").selectOption({ label: "office (group)" });
    await press("Start the sweep");
    await see("11 finished");
    await open("simulators/sim/runs?where=p.x=3", shared);
    await press("Save filter");
    await fill({ Name: "third" });
    await confirm("Save");
    await press("Forget filter");
    await see("Forgot the filter third.");
    await field("Select this page").check();
    await press("Analyze");
    await confirm("Analyze");
    await see("Started 1 analysis.");
    await eventually(() => assert.equal(read("status").analyses.finished, 4));
    await field("Select this page").check();
    await press("Remove");
    await confirm("Remove");
    await see("Removed 1 run.");
    assert.equal(read("status").finished, 10);
  });
});
