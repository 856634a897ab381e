import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, describe, it } from "node:test";

import type { Locator } from "playwright-core";

import { launchChromium } from "../../scripts/chromium.js";
import type { TsunamiData } from "../../src/tsunami/data";
import { LAND, LIMITED } from "../../src/tsunami/shading";

const series = { times: [0, 300, 600], heights: [0, 1, 0] };

/** Two by two pixels: land in the south-west, the limiter in the south-east, and a rising sea in the north. */
const data: TsunamiData = {
  title: "bay",
  version: "0",
  tsunami: {
    ...{ x: [0, 2e4], y: [0, 2e4], start_time: null, end_time: 600, shift: [0, 0], cells: [2, 2], degree: 4 },
    gauges: [{ xy: [1e4, 1e4], simulated: series, observed: null }],
  },
  summary: {
    gauges: [{ name: "a", peak_time_s: null, peak_height_m: null, flag: "no_wave" }],
    steps: 2,
    cpu_s: 1,
    level: 0,
    notes: [],
  },
  maps: {
    ...{ width: 2, height: 2, height_unit: 1, codes_per_unit: 8, arrival_step: 10, arrival_height: 0.02 },
    frames: [0, 1, 2].map((step) => ({
      time: 200 * step,
      surface: [null, 1, 0, 1, 8 * step, 2],
      limited: [0, 1, 1, 1, 0, 2],
      limited_share: 0.25,
    })),
    max_height: [null, 1, 0, 1, 16, 2],
    arrival: [null, 2, 20, 2],
  },
};

const southernPixels = (map: Locator) =>
  map.locator("image").evaluate(async (element: SVGImageElement) => {
    await element.decode();
    const copy = new OffscreenCanvas(2, 1).getContext("2d");
    copy?.drawImage(element, 0, -1, 2, 2);
    return [...(copy?.getImageData(0, 0, 2, 1).data ?? [])];
  });

const browser = await launchChromium();
const page = await browser.newPage();
await page.setContent(readFileSync("build/template.html", "utf8").replace("@REPORT_DATA@", JSON.stringify(data)));

describe("the tsunami page", () => {
  after(() => browser.close());

  it("draws land and the limiter's cells with north at the top", async () => {
    const map = page.getByRole("img", { name: /limiter/ }).first();
    assert.deepEqual(await southernPixels(map), [...LAND, 255, ...LIMITED, 255]);
  });

  it("reads out the height under the pointer at the time that a slider chose", async () => {
    const moment = page.locator(".moment").first();
    await moment.getByRole("slider").fill("2");
    assert.equal(await moment.locator("label b").textContent(), "400\u00a0s");
    const pointer = moment.locator(".map-pointer").first();
    await pointer.hover({ position: { x: 20, y: 20 } });
    assert.match((await pointer.locator("span").textContent()) ?? "", /^3\.6 m at/);
  });
});
