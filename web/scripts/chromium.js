import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import process from "node:process";

import { chromium } from "playwright-core";

/** Starts the `chromium` on PATH, headless and with its own network traffic switched off. */
export function launchChromium() {
  const executablePath = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
  if (!executablePath) throw new Error("There is no chromium on PATH; on Debian, install the package chromium.");
  return chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}
