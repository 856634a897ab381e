// Saves a picture of every page of the application, at two widths and in both themes.
import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";

import { launchChromium } from "./chromium.js";
import { Workspace } from "./server.js";

const [out, only = ""] = process.argv.slice(2);
if (out === undefined) {
  process.stderr.write("usage: npm run tour -- <folder> [pattern of the pages' names]\n");
  process.exit(2);
}
const folder = resolve(process.env.INIT_CWD ?? ".", out);
mkdirSync(folder, { recursive: true });

const SCREENS = { laptop: { width: 1280, height: 800 }, narrow: { width: 390, height: 800 } };

const CAMPAIGN = `
  shoal example traffic
  shoal simulator add traffic/simulator.json
  shoal analyzer add traffic/jams.json
  shoal analyzer add traffic/gaps.json
  shoal host add cluster --ssh me@login.example.org --scheduler slurm --status disabled
  shoal group add anywhere --host localhost --host cluster
  shoal sweep traffic density=0.05:0.4:0.05 top_speed=2,5 steps=100 --runs 2
  shoal simulator add decay --parameter rate:Float=0.5 --parameter n:Integer=10 \\
    --description 'Counts the **atoms** that are left. Some runs fail, and one goes on.' \\
    --command 'echo "step 1 of 2"; grep -q "n.: *30" _input.json && { echo "out of memory" >&2; exit 3; }
      grep -q "n.: *40" _input.json && sleep 600; echo "{\\"left\\": $RANDOM}" > _output.json'
  shoal sweep decay rate=0.1:0.4:0.1 n=10,20,30 --runs 3 || true
  shoal sweep decay rate=0.1:0.4:0.1 n=40 --runs 3 --jobs 1 --detach`;

const STUDIES = `
  shoal example cooling
  sed -i "s|~/|$PWD/cooling/|" cooling/simulator.json
  sed -i '/^host/d; s/^servers = 128/servers = 4/' cooling/problem.toml
  shoal simulator add cooling/simulator.json
  shoal infer cooling/problem.toml --out infer
  shoal sensitivity cooling/problem.toml --out sensitivity --samples 64 || true
  shoal propagate cooling/problem.toml --out propagate --samples 256 || true
  shoal optimize cooling/problem.toml --out optimize --budget 30`;

const workspace = new Workspace();
const browser = await launchChromium();
try {
  const { url } = await workspace.serve();
  const page = await browser.newPage();
  page.on("pageerror", (error) => process.stderr.write(`${error.stack}\n`));

  async function visit(name, hash, prepare) {
    if (!new RegExp(only).test(name)) return;
    await page.setViewportSize(SCREENS.laptop);
    await page.goto(`${url}#/nowhere`);
    await page.goto(`${url}#/${hash}`);
    await prepare?.();
    await page.waitForTimeout(400);
    await page.locator("[aria-busy=true]").first().waitFor({ state: "detached" });
    for (const [screen, size] of Object.entries(SCREENS)) {
      await page.setViewportSize(size);
      for (const colorScheme of ["light", "dark"]) {
        await page.emulateMedia({ colorScheme });
        await page.waitForTimeout(50);
        const fullPage = (await page.locator("dialog").count()) === 0;
        await page.screenshot({ path: join(folder, `${name}-${screen}-${colorScheme}.png`), fullPage });
      }
    }
    const excess = await page.locator("html").evaluate((root) => root.scrollWidth - root.clientWidth);
    if (excess > 0) process.stderr.write(`${name} is ${excess} pixels too wide for a narrow screen\n`);
  }

  await visit("welcome", "");
  await visit("new-simulator", "new/simulator");
  workspace.shell(CAMPAIGN);
  const first = (what) => JSON.parse(workspace.shell(`shoal ${what} --json`)).items[0];
  const run = first("run list traffic --where density=0.2 --where top_speed=5");
  const press = (name) => () => page.getByRole("button", { name, exact: true }).last().click();
  const sweep = async () => {
    await page.getByLabel("density").fill("0.05:0.5:0.05");
    await page.getByLabel("top_speed").fill("2,5");
    await page.getByLabel("Runs in each set").fill("3");
  };

  await visit("simulators", "simulators");
  await visit("sets", "simulators/traffic?sort=-r.flow");
  await visit("runs", "simulators/decay/runs?where=p.rate<0.35", () => page.getByRole("checkbox").nth(2).check());
  await visit("export", "simulators/traffic", press("Export"));
  await visit("columns", "simulators/traffic/runs", press("Columns"));
  await visit("retry", "simulators/decay", press("Retry all failed"));
  await visit("analyses", "simulators/traffic/analyses");
  await visit("analyze", "simulators/traffic/analyses?analyzer=gaps", press("Analyze all runs"));
  await visit("progress", "simulators/decay/progress");
  for (const plot of ["line", "surface", "figures", "histogram", "parallel"]) {
    await visit(`plot-${plot}`, `simulators/traffic/plots?plot=${plot}`);
  }
  await visit("definition", "simulators/traffic/definition");
  await visit("sweep", "simulators/traffic/sweep", sweep);
  await visit("edit-simulator", "edit/simulator/traffic", () => page.locator("summary").click());
  await visit("new-analyzer", "new/analyzer?simulator=traffic");
  for (const tab of ["runs", "analyses", "neighbours", "files"]) await visit(`set-${tab}`, `sets/${run.set_id}/${tab}`);
  await visit("run", `runs/${run.id}`);
  await visit("run-failed", `runs/${first("run list decay --status failed").id}`);
  await visit("run-live", `runs/${first("run list decay --status running --status submitted").id}`);
  await visit("analysis", `analyses/${first("analysis list jams").id}`);
  await visit("host-check", "hosts", () =>
    page
      .getByRole("row", { name: /^localhost/ })
      .getByText("Check")
      .click(),
  );
  await visit("edit-host", "edit/host/cluster");
  await visit("new-group", "new/group");
  for (const name of ["jobs", "hosts", "activities", "notifications", "log", "settings"]) await visit(name, name);

  workspace.shell(`shoal cancel decay; ${STUDIES}`);
  await visit("studies", "activities");
  const { items } = await (await page.request.get(`${url}api/activities`)).json();
  for (const { id, kind } of items) await visit(`study-${kind}`, `activities/${id}`);
} finally {
  await browser.close();
  await workspace.close();
}
