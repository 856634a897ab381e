// What the tests of the application share.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";

import type { Browser, Page } from "playwright-core";

const PATIENCE_MS = 60_000;

/** Repeats a check until it passes, for what a page or the server shows a moment after a deed. */
export async function eventually(check: () => unknown) {
  for (const end = Date.now() + PATIENCE_MS; ; await pause(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

/** Waits until the page has drawn what it knows, and run its effects. */
export const nextFrame = (page: Page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));

/** A page that notes each exception, pop-up, breach of its policy and request to another site. */
export async function watchedPage(browser: Browser) {
  const page = await (await browser.newContext({ viewport: { width: 1280, height: 900 } })).newPage();
  const incidents: string[] = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => incidents.push(error.message));
  page.on("dialog", (dialog) => void (incidents.push(dialog.message()), dialog.dismiss()));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && incidents.push(message.text()));
  page.on(
    "request",
    (request) => !/^(http:\/\/127\.0\.0\.1:|data:|blob:)/.test(request.url()) && incidents.push(request.url()),
  );
  return { page, assertCalm: () => assert.deepEqual(incidents, []) };
}

/** Finds things as a user does, by their labels, and within the dialog if one is open. */
export function handsOn(page: Page) {
  const front = page.locator("dialog[open], body:not(:has(dialog[open]))").last();
  const button = (name: string) => front.getByRole("button", { name, exact: true });
  const link = (name: string) => front.getByRole("link", { name, exact: true }).first();
  const field = (label: string) =>
    front.getByLabel(label, { exact: true }).and(page.locator("input, select, textarea")).last();
  return {
    button,
    link,
    field,
    press: (name: string) => button(name).first().click(),
    /** Waits for the dialog, which may open only after a reply. `press` would take the namesake behind it, and hang. */
    confirm: (name: string) => page.locator("dialog[open]").last().getByRole("button", { name, exact: true }).click(),
    /** The old page stays for a moment after the click, and the next step must not find its controls. */
    async follow(name: string) {
      await link(name).click();
      await nextFrame(page);
    },
    see: (text: string | RegExp) => page.getByText(text).locator("visible=true").first().waitFor(),
    async fill(values: Record<string, string>) {
      for (const [label, value] of Object.entries(values)) await field(label).fill(value);
    },
    async download(start: () => Promise<unknown>) {
      const [file] = await Promise.all([page.waitForEvent("download"), start()]);
      return readFileSync(await file.path());
    },
  };
}
