import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { after, describe, it } from "node:test";
import { pathToFileURL } from "node:url";

import type { Page } from "playwright-core";

import { launchChromium } from "../../scripts/chromium.js";
import type { ReportData, TraceData } from "../../src/data";
import { filled, MARKUP, STUDIES, study, TRACE } from "../synthetic";
import { nextFrame } from "./app";

const template = readFileSync("build/template.html", "utf8");
const folder = mkdtempSync(join(tmpdir(), "shoal-report-"));
const report = join(folder, "report.html");
const browser = await launchChromium();

/** Opens the report, runs the checks, and fails on any console message, exception or request. */
async function withReport(data: ReportData | TraceData, check: (page: Page) => Promise<void>) {
  writeFileSync(report, filled(template, data));
  const url = pathToFileURL(report).href;
  const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
  const incidents: string[] = [];
  page.on("console", (message) => incidents.push(message.text()));
  page.on("pageerror", (error) => incidents.push(error.message));
  page.on("request", (request) => request.url() !== url && incidents.push(request.url()));
  try {
    await page.goto(url);
    await nextFrame(page);
    await check(page);
    assert.deepEqual(incidents, []);
  } finally {
    await page.close();
  }
}

const section = (page: Page, title: string) =>
  page.locator("section", { has: page.getByRole("heading", { name: title, exact: true }) });

/** The colour of the timeline at a share of its width and height. */
const timelinePixel = (page: Page, across: number, down: number) =>
  page.locator("canvas").evaluate(
    (canvas: HTMLCanvasElement, [x, y]) => {
      // Chromium logs a warning when one canvas is read twice.
      const copy = new OffscreenCanvas(1, 1).getContext("2d");
      copy?.drawImage(canvas, -Math.floor(x * canvas.width), -Math.floor(y * canvas.height));
      return [...(copy?.getImageData(0, 0, 1, 1).data ?? [])];
    },
    [across, down],
  );

const [BLUE, ORANGE, CLEAR] = [
  [0, 114, 178, 255],
  [230, 159, 0, 255],
  [0, 0, 0, 0],
];

const THREE_SOLVES: ReportData = {
  ...study(),
  timeline: { servers: 2, server: [0, 1, 0], level: [1, 2, 2], start: [0, 0, 6], end: [4, 10, 10], omitted: 0 },
};

describe("report.html", () => {
  after(async () => {
    await browser.close();
    rmSync(folder, { recursive: true });
  });

  it("the template has one marker, forbids the network and keeps Preact's licence", () => {
    assert.equal(template.split("@REPORT_DATA@").length, 2);
    assert.ok(template.includes('<script id="report-data" type="application/json">@REPORT_DATA@</script>'));
    assert.match(
      template,
      /content="default-src 'none'; script-src 'sha256-[^' ]+'; style-src 'sha256-[^' ]+'; img-src data:;/,
    );
    assert.ok(template.includes(readFileSync("node_modules/preact/LICENSE", "utf8")));
  });

  for (const [name, make] of Object.entries(STUDIES)) {
    it(`the study "${name}" draws every plot and fits a laptop and a phone`, () =>
      withReport(make(), async (page) => {
        for (const width of [1200, 360]) {
          await page.setViewportSize({ width, height: 900 });
          await nextFrame(page);
          await nextFrame(page);
          assert.doesNotMatch(await page.locator("main").innerHTML(), /NaN|Infinity|\bnull\b|(?<!is )undefined|∞/);
          assert.equal(await page.locator(".plot:empty").count(), 0);
          assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
        }
      }));
  }

  it("markup in names stays text", () =>
    withReport(STUDIES.markup(), async (page) => {
      assert.equal(await page.locator("img").count(), 0);
      assert.equal(await page.title(), `${MARKUP} · shoal`);
      for (const selector of ["h1", "#verdict li", "tbody th", "option", "#posterior dt", "#posterior text.title"]) {
        assert.equal(await page.locator(selector).first().textContent(), MARKUP, selector);
      }
    }));

  it("the table rounds to the Monte Carlo error and marks what fails", () => {
    const data = study();
    data.summary.converged = false;
    data.summary.parameters.y = {
      mean: 6437,
      sd: 13219,
      mcse: 663,
      ess_bulk: 399.7,
      ess_tail: null,
      r_hat: 1.0101,
      quantiles: [-19480, 6390, 32311],
      multilevel: { mean: 6512.3, mcse: 121 },
    };
    return withReport(data, async (page) => {
      const row = section(page, "Parameters").locator("tbody tr").nth(1);
      assert.deepEqual(await row.locator("td").allTextContents(), [
        "6,400",
        "13,200",
        "−19,500",
        "6,400",
        "32,300",
        "660",
        "399",
        "–",
        "1.011",
        "6,510 ± 120",
      ]);
      assert.deepEqual(await row.locator("mark").allTextContents(), ["399", "1.011"]);
      assert.match(await page.locator("#verdict").innerText(), /^Not converged.*1\.011.*399/s);
    });
  });

  it("only the finest level is called a posterior", () =>
    withReport(study({ levels: 4, skipped: 1 }), async (page) => {
      const titles = await section(page, "Proposals of the coarser levels").locator("figcaption b").allTextContents();
      assert.deepEqual(titles, ["Level 0: proposals", "Level 1: skipped", "Level 2: proposals", "Level 3: posterior"]);
    }));

  it("a chain that never moved is named at its trace", () =>
    withReport(study({ stuckChains: 1 }), async (page) => {
      assert.match(await section(page, "Traces and ranks").innerText(), /1 chain never moved/);
    }));

  it("a fit that noise cannot explain is called out, and no other", async () => {
    for (const [chiSquare, warnings] of [
      [6, 0],
      [60, 1],
    ]) {
      await withReport({ ...study(), least_chi_square: chiSquare }, async (page) => {
        assert.equal(await page.locator(".warning").count(), warnings);
      });
    }
  });

  it("the corner plot has every pair, or those of the chosen parameters and a few more", () =>
    withReport(study({ names: [..."abcdefgh"] }), async (page) => {
      const corner = page.getByRole("img", { name: "Corner plot" });
      assert.equal(await corner.locator("path.frame").count(), 21);
      await page.getByLabel("Vertical").selectOption("h");
      assert.deepEqual([...new Set(await corner.locator("text.title").allTextContents())].sort(), [..."abcdeh"]);
    }));

  it("data that the posterior cannot reproduce are called out", () => {
    const data = study();
    data.summary.predictive_p_value = 0.002;
    return withReport(data, async (page) => {
      assert.match(await section(page, "Posterior predictive check").innerText(), /in 0\.2% .*The model is wrong/s);
    });
  });

  it("a series shows prior and posterior draws under its record", () =>
    withReport(study(), async (page) => {
      assert.equal(await section(page, "A wave").locator(".plot path.curve").count(), 100);
      assert.equal(await section(page, "A wave").locator(".plot path.datum").count(), 2);
    }));

  it("the reader picks the pair, and the proposals follow", () =>
    withReport(study({ names: ["a", "b", "c"] }), async (page) => {
      await page.getByLabel("Vertical").selectOption("c");
      assert.equal(await page.getByRole("img", { name: "Joint density of a and c" }).count(), 4);
      await page.getByLabel("Horizontal").selectOption("c");
      assert.deepEqual(await page.locator("#posterior dt").allTextContents(), ["c", "a"]);
    }));

  it("the timeline paints each solve in its level's colour, in both themes", () =>
    withReport(THREE_SOLVES, async (page) => {
      assert.deepEqual(await timelinePixel(page, 0.2, 0.25), ORANGE);
      assert.deepEqual(await timelinePixel(page, 0.5, 0.25), CLEAR);
      assert.deepEqual(await timelinePixel(page, 0.5, 0.75), BLUE);
      assert.match(await section(page, "Servers").innerText(), /Utilisation\s+90%/);
      assert.match(await section(page, "Idle gaps").innerText(), /Median\s+2\.0\ss/);
      await page.emulateMedia({ colorScheme: "dark" });
      await nextFrame(page);
      await nextFrame(page);
      assert.deepEqual(await timelinePixel(page, 0.5, 0.75), [61, 159, 224, 255]);
    }));

  it("dragging zooms the timeline, and its buttons move and reset it", () =>
    withReport(THREE_SOLVES, async (page) => {
      const plot = page.locator(".gestures");
      const width = await plot.evaluate((element) => element.clientWidth);
      await plot.dragTo(plot, {
        sourcePosition: { x: 0.1 * width, y: 20 },
        targetPosition: { x: 0.38 * width, y: 20 },
      });
      assert.deepEqual(await timelinePixel(page, 0.9, 0.25), ORANGE);
      assert.match(await page.locator(".readout").innerText(), /^Server 0 at 2\.0\d+ s: a level 1 solve of 4\.00\ss$/);
      await page.getByLabel("Later").click();
      assert.deepEqual(await timelinePixel(page, 0.9, 0.25), CLEAR);
      await page.getByLabel("Reset the zoom").click();
      assert.deepEqual(await timelinePixel(page, 0.9, 0.25), BLUE);
    }));

  it("a resumed study says where its solves went", () =>
    withReport(study({ solves: 0 }), async (page) => {
      assert.match(await section(page, "Servers").innerText(), /1,583 solves taken from the log/);
    }));

  it("a trace shows each client's chain, zooms both timelines, and keeps names as text", () =>
    withReport(TRACE, async (page) => {
      const [servers, clients] = [section(page, "Servers"), section(page, "Clients")];
      const pointAt = async (across: number) => {
        const plot = clients.locator(".gestures");
        const box = await plot.boundingBox();
        await plot.hover({ position: { x: across * (box?.width ?? 0), y: 0.75 * (box?.height ?? 0) } });
        await nextFrame(page);
        return clients.locator(".readout").innerText();
      };
      assert.match(await pointAt(0.25), /^pid 8 at .* waiting in the queue for 4\.00\ss$/);
      assert.match(await pointAt(0.75), /^pid 8 at .* fine for 4\.00\ss$/);
      await servers.getByLabel("Zoom in").click();
      assert.ok(await clients.getByLabel("Zoom out").isEnabled());
      await servers.getByLabel("Colour by").selectOption("client");
      await nextFrame(page);
      assert.deepEqual(await servers.locator(".legend li").allInnerTexts(), [MARKUP, "pid 8"]);
      assert.match(await section(page, "CPU and memory").innerText(), /7\.50\ss\s+64\.0 MiB/);
    }));

  it("the screenshot script saves the posterior as a wide PNG", () => {
    writeFileSync(report, filled(template, study()));
    const picture = join(folder, "posterior.png");
    execFileSync(process.execPath, ["scripts/screenshot.js", report, picture]);
    const png = readFileSync(picture);
    const [width, height] = [png.readUInt32BE(16), png.readUInt32BE(20)];
    assert.ok(width > height && height > 1000, `${width} x ${height}`);
  });
});
