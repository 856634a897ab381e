import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, it } from "node:test";

import { launchChromium } from "../../scripts/chromium.js";
import { Workspace } from "../../scripts/server.js";
import { handsOn, watchedPage } from "./app";

const FORMULA = "=1+1";
const workspace = new Workspace();
const write = (name: string, text: string) => writeFileSync(join(workspace.folder, name), text);

// Its runs fail at a = 4 and b = 2, and leave no y at a = 8 and b = 2.
write(
  "sim.sh",
  `[ "$1 $2" = "4 2" ] && exit 1
   [ "$1 $2" = "8 2" ] && name=other || name=y
   echo "{\\"$name\\": $(( 100 * $1 * $2 + \${#3} * 10 + $4 % 37 ))}" > _output.json
   echo "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 9'><circle r='$1'/></svg>" > figure.svg`,
);
const definitions = { a: ["Integer", 1], b: ["Integer", 1], mode: ["String", FORMULA] };
write(
  "sim.json",
  JSON.stringify({
    name: "sim",
    command: `bash ${workspace.folder}/sim.sh`,
    support_input_json: false,
    print_version_command: `cat ${workspace.folder}/version`,
    parameter_definitions: Object.entries(definitions).map(([key, [type, value]]) => ({ key, type, default: value })),
  }),
);
write(
  "twice.json",
  JSON.stringify({ name: "twice", simulator: "sim", type: "on_run", command: `echo '{"z": 2}' > _output.json` }),
);
const server = await workspace.serve();
workspace.shell(`shoal simulator add sim.json; shoal analyzer add twice.json
  echo v1 > version; shoal sweep sim a=1,2,4,8 b=1,2 --runs 3 || true
  echo v2 > version; shoal sweep sim a=1,2,4,8 b=1 mode=slow --runs 2; shoal analyze twice --where b=1`);

interface Run {
  set_id: string;
  parameters: { a: number; b: number; mode: string };
  result: { y?: number } | null;
}
const runs = (JSON.parse(workspace.shell("shoal run list --json")) as { items: Run[] }).items;
const at = (wanted: Partial<Run["parameters"]>) =>
  runs.filter(({ parameters }) => Object.entries(wanted).every(([key, value]) => parameters[key as "a"] === value));
const ysAt = (wanted: Partial<Run["parameters"]>) => at(wanted).flatMap(({ result }) => result?.y ?? []);
const meanOf = (ys: number[]) => ys.reduce((a, b) => a + b) / ys.length;
const errorOf = (ys: number[]) => Math.sqrt(meanOf(ys.map((y) => (y - meanOf(ys)) ** 2)) / (ys.length - 1));
const near = (actual: number, expected: number, tolerance = 1e-9) =>
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not ${expected}`);

const browser = await launchChromium();
const { page, assertCalm } = await watchedPage(browser);
const { see, press, confirm, field, download } = handsOn(page);
const area = page.getByRole("application");

async function open(query: string, place = "simulators/sim") {
  await page.goto(`${server.url}#/nowhere`);
  await see("No such page");
  await page.goto(`${server.url}#/${place}/plots?${query}`);
  await area.waitFor();
}

async function csv(): Promise<Record<string, string>[]> {
  const [head, ...rows] = String(await download(() => press("CSV")))
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(row.map((cell, column) => [head[column], cell])));
}

/** The page's place of shares of the plot's area, from its top left. */
async function spot(across: number, down: number): Promise<[number, number]> {
  const box = await area.boundingBox();
  assert.ok(box);
  return [box.x + across * box.width, box.y + down * box.height];
}

async function drag(from: [number, number], to: [number, number]) {
  await page.mouse.move(...(await spot(...from)));
  await page.mouse.down();
  await page.mouse.move(...(await spot(...to)), { steps: 2 });
  await page.mouse.up();
}

/** Where the dots of the first series lie, read off the axes' own labels as a reader would. */
const dotsAsRead = (isLog: boolean) =>
  page.locator(".chart .plot > svg").evaluate((svg, isLog) => {
    const reader = (selector: string, attribute: string, offset: number) => {
      const [[p, u], [q, v]] = [...svg.querySelectorAll(selector)]
        .map((text) => {
          const value = Number(text.textContent.replaceAll(",", ""));
          return [Number(text.getAttribute(attribute)) - offset, isLog ? Math.log(value) : value];
        })
        .slice(1);
      const place = (pixel: number) => u + ((pixel - p) * (v - u)) / (q - p);
      return (pixel: number) => (isLog ? Math.exp(place(pixel)) : place(pixel));
    };
    const [x, y] = [reader("text[y='18']", "x", 0), reader("text[x='-8']", "y", 4)];
    const dots = svg.querySelector("path.point")?.getAttribute("d") ?? "";
    return [...dots.matchAll(/M(\S+) (\S+?)h0/g)].map((dot) => [x(Number(dot[1])), y(Number(dot[2]))]);
  }, isLog);

describe("the plots", () => {
  after(async () => {
    await browser.close();
    await workspace.close();
    assertCalm();
  });

  it("open on the means of a slice, on either scale, and say what is left out", async () => {
    await open("value=r.y");
    await see(`At mode = ${FORMULA}.`);
    await see("Left out: 3 failed, 3 finished without a finite y.");
    await see("One simulator version: v1.");
    for (const isLog of [false, true]) {
      for (const axis of ["a", "y"]) await field(axis).setChecked(isLog);
      const dots = await dotsAsRead(isLog);
      assert.equal(dots.length, 4);
      [1, 2, 4, 8].forEach((a, index) => {
        near(dots[index][0], a, 0.01);
        near(dots[index][1], meanOf(ysAt({ a, b: 1, mode: FORMULA })), 1);
      });
    }
    const rows = await csv();
    assert.equal(rows.length, 8);
    for (const row of rows) {
      const ys = ysAt({ a: Number(row["p.a"]), b: Number(row["p.b"]), mode: FORMULA });
      assert.equal(Number(row["r.y.n"]), ys.length);
      if (ys.length === 0) assert.equal(row["r.y.mean"], "");
      else near(Number(row["r.y.mean"]), meanOf(ys));
      if (ys.length > 0) near(Number(row["r.y.se"]), errorOf(ys));
    }
  });

  it("pool a parameter, say so, and warn of mixed versions", async () => {
    await open("value=r.y");
    await field("At mode").selectOption({ label: "all, pooled" });
    await see("Pooled over all values of mode");
    await see("Mixed simulator versions: v1 (21), v2 (8).");
    near(Number((await csv())[0]["r.y.mean"]), meanOf(ysAt({ a: 1, b: 1 })));
    await field("At mode").selectOption({ label: "slow" });
    await see('At mode = "slow".');
    near(Number((await csv())[0]["r.y.mean"]), meanOf(ysAt({ a: 1, b: 1, mode: "slow" })));
  });

  it("slice through the set whose page they are on, with text as an axis that no spreadsheet runs", async () => {
    await open("value=r.y&x=p.mode&y=none", `sets/${at({ a: 2, mode: "slow" })[0].set_id}`);
    await see("At a = 2, b = 1.");
    assert.deepEqual(
      (await csv()).map((row) => row["p.mode"]),
      [`"'${FORMULA}"`, "slow"],
    );
  });

  it("keep a zoom in their address, and lead to a set by the keyboard", async () => {
    await open("value=r.y");
    await drag([0.3, 0.5], [0.6, 0.5]);
    const zoomed = await dotsAsRead(false);
    assert.match(page.url(), /zoom=2\.9\d*%2C5\.2\d*%2Cp\.a/);
    await page.reload();
    await area.waitFor();
    assert.deepEqual(await dotsAsRead(false), zoomed);
    await area.press("ArrowRight");
    await page.locator(".tip").waitFor();
    await area.press("Enter");
    await page.waitForURL(`**/sets/${at({ a: 4, b: 1, mode: FORMULA })[0].set_id}`);
  });

  it("colour a grid by its means within a chosen range, and lead to a set by a click", async () => {
    await open("plot=surface&value=r.y");
    const cells = page.locator(".chart svg svg path.cells");
    await see("No value at 2 points.");
    assert.ok((await cells.count()) >= 4);
    await field("Highest colour").fill("9000");
    await field("Highest colour").press("Enter");
    await field("Lowest colour").fill("1000");
    await field("Lowest colour").press("Enter");
    await cells.nth(1).waitFor({ state: "detached" });
    await page.mouse.move(...(await spot(0.15, 0.25)));
    await page.locator(".tip").waitFor();
    await page.mouse.click(...(await spot(0.15, 0.25)));
    await page.waitForURL(`**/sets/${at({ a: 2, b: 2 })[0].set_id}`);
  });

  it("count replicates into bins, which lead to their runs", async () => {
    await open("plot=histogram&value=r.y&ignore=p.a&bins=10");
    const ys = ysAt({ b: 1, mode: FORMULA });
    const bins = await csv();
    assert.deepEqual(
      bins.map(({ count }) => Number(count)),
      bins.map(({ from, to }, bin) => ys.filter((y) => y >= Number(from) && (y < Number(to) || bin === 9)).length),
    );
    await area.press("ArrowRight");
    await page.locator(".tip").waitFor();
    await area.press("Enter");
    await page.locator("table.data").waitFor();
    assert.equal(await page.locator("table.data tbody tr").count(), Number(bins[0].count));
  });

  it("keep the sets within a range that is dragged along a parallel axis", async () => {
    await open("plot=parallel&value=r.y&axis=p.a&axis=p.mode");
    assert.equal((await csv()).length, 12);
    await drag([0.17, 0.7], [0.17, 0.3]);
    await see("The zoomed axes keep 3 of 12 sets.");
    assert.deepEqual(
      (await csv()).map((row) => row["p.a"]),
      ["4", "4", "4"],
    );
  });

  it("save figures as one SVG file that needs nothing else", async () => {
    await open("plot=figures");
    const text = String(await download(() => press("SVG")));
    const found = await page.evaluate((text) => {
      const file = new DOMParser().parseFromString(text, "image/svg+xml");
      const images = [...file.querySelectorAll("image")].map((image) => atob(image.href.baseVal.split(",")[1]));
      return { faults: file.querySelectorAll("parsererror, [class], [style]").length, images };
    }, text);
    assert.equal(found.faults, 0);
    assert.deepEqual(found.images.map((image) => /r='(\d)'/.exec(image)?.[1]).join(""), "1122488");
    assert.match(text, /3\s+failed/);
    assert.doesNotMatch(text, /var\(|currentcolor|\/t\//i);
  });

  it("warn that a condition on a result leaves out single runs, which an export of sets does not", async () => {
    // The limit falls among the runs of one set, unless all three are equal.
    const limit = meanOf(ysAt({ a: 2, b: 1, mode: FORMULA })) - 0.01;
    await open(`value=r.y&where=r.y>${limit}`);
    await see("Each run is tested alone");

    await page.goto(`${server.url}#/simulators/sim/sets?where=r.y>${limit}`);
    await see("Results are the mean");
    const shown = await page
      .locator("tbody a.id")
      .evaluateAll((links) => links.map((link) => link.getAttribute("title")));
    await press("Export");
    await see("--whole-sets");
    await field("Format").selectOption("json");
    const text = String(await download(() => page.getByRole("link", { name: "Download" }).click()));
    const rows = JSON.parse(text) as { set_id: string; runs: number }[];
    assert.deepEqual(
      rows.map((row) => [row.set_id, row.runs]),
      shown.map((id) => [id, runs.filter((run) => run.set_id === id).length]),
    );
    await confirm("Close");
  });

  it("take values from an analyzer, and still tell of the runs behind it", async () => {
    await open("analyzer=twice");
    await see("12 analyses finished");
    await see("21 runs finished. Left out: 3 failed.");
    assert.equal((await csv())[0]["r.z.mean"], "2");
  });
});
