// Prints how long each page takes to become usable, for bench/web_pages.py. Usage: time-pages.js URL SET RUN
import process from "node:process";

import { launchChromium } from "./chromium.js";

const [url, set, run] = process.argv.slice(2);
const REPEATS = 3;
const [ROW, CHART] = ["table.data tbody tr", ".chart svg"];

/** Each page, and what shows that it is usable once nothing on it is loading. */
const PAGES = [
  ["simulators", ROW],
  ["simulators/sim", ROW],
  ["simulators/sim?sort=-r.energy", ROW],
  ["simulators/sim/runs", ROW],
  ["simulators/sim/runs?sort=r.heat&where=r.binder<0.3&offset=100000", ROW],
  ["simulators/sim/progress", ".matrix a"],
  ["simulators/sim/definition", ROW],
  ["simulators/sim/sweep", ".sweep-count b"],
  ...["line", "surface", "histogram", "parallel"].map((plot) => [`simulators/sim/plots?plot=${plot}`, CHART]),
  ["simulators/sim/plots?plot=figures", ".plot-stage > *"],
  [`sets/${set}`, ROW],
  [`sets/${set}/neighbours`, ROW],
  [`sets/${set}/plots`, CHART],
  [`runs/${run}`, ".details"],
  ["jobs", ROW],
  ["hosts", ROW],
];

/** Runs in the page. The time counts from the start of the navigation to the frame after. */
function usableAfter(selector) {
  const { document, performance, requestAnimationFrame, setTimeout } = globalThis;
  return new Promise((done, failed) => {
    const look = () => {
      const alert = document.querySelector("[role=alert]");
      if (alert || performance.now() > 60_000) failed(new Error(alert?.textContent ?? `${selector} never came`));
      else if (!document.querySelector(selector) || document.querySelector("[aria-busy=true]")) setTimeout(look, 10);
      else requestAnimationFrame(() => setTimeout(() => done(performance.now())));
    };
    look();
  });
}

const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.goto(`${url}#/hosts`);
  process.stdout.write(`  median  worst of ${REPEATS}, each a whole load of the page\n`);
  for (const [hash, selector] of PAGES) {
    const times = [];
    for (let i = 0; i < REPEATS; i++) {
      await page.goto(`${url}api/status`); // Going there from the application would only change the hash.
      await page.goto(`${url}#/${hash}`);
      times.push(await page.evaluate(usableAfter, selector));
    }
    times.sort((a, b) => a - b);
    const [median, worst] = [times[REPEATS >> 1], times.at(-1)].map((ms) => ms.toFixed(0).padStart(6));
    process.stdout.write(`  ${median} ${worst} ms  ${hash.replace(/[0-9a-f]{24}/, "ID")}\n`);
  }
} finally {
  await browser.close();
}
