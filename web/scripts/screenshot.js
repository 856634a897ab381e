// Saves a report's posterior figure as a PNG, at twice the screen's resolution.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";

import { launchChromium } from "./chromium.js";

const MARGIN = 12;

function refuse(message) {
  process.stderr.write(`${message}\n`);
  process.exit(2);
}

// npm runs scripts in the package's folder, and says in INIT_CWD where it was called.
const [report, picture, ...extra] = process.argv.slice(2).map((path) => resolve(process.env.INIT_CWD ?? ".", path));
if (picture === undefined || extra.length > 0) refuse("usage: npm run screenshot -- <report.html> <picture.png>");
if (!existsSync(report)) refuse(`${report} does not exist`);

const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1100, height: 900 }, deviceScaleFactor: 2 });
await page.goto(pathToFileURL(report).href);
const figure = page.locator("#posterior");
const found = (await figure.count()) > 0;
if (found) {
  await figure.locator(".plot > svg").waitFor();
  await figure.evaluate((element, margin) => (element.style.padding = `${margin}px`), MARGIN);
  await figure.screenshot({ path: picture });
}
await browser.close();
if (!found) refuse(`${report} shows no posterior`);
