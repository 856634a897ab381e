// A static export, on a file server that knows nothing of shoal.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { after, describe, it } from "node:test";

import { launchChromium } from "../../scripts/chromium.js";
import { Workspace } from "../../scripts/server.js";
import { Export, storedFile } from "../../src/app/export/routes";
import { readJson } from "../../src/app/json";

const workspace = new Workspace();
writeFileSync(
  join(workspace.folder, "simulate"),
  `[ "$1 $2 $3" != "3 a 2" ] || exit 1
  echo "measured $1"
  echo '{"y": '$(($1 * $1 + $3)).5', "deep": {"whole": '$(($1 * $3))'}, "odd": '$([ $1 = 2 ] && echo NaN || echo $3)'}' > _output.json
  echo '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="10"><script>alert(1)</script></svg>' > "é.svg"`,
);
const simulator = {
  name: "sim",
  command: `sh ${workspace.folder}/simulate`,
  support_input_json: false,
  sequential_seed: true,
  parameter_definitions: [
    { key: "x", type: "Integer", default: 1 },
    { key: "kind", type: "String", default: "a" },
  ],
};
const analyzer = {
  name: "ana",
  simulator: "sim",
  type: "on_run",
  command: "cp _input/_output.json .",
  parameter_definitions: [{ key: "k", type: "Integer", default: 1 }],
};
writeFileSync(join(workspace.folder, "sim.json"), JSON.stringify(simulator));
writeFileSync(join(workspace.folder, "ana.json"), JSON.stringify(analyzer));
workspace.shell(`shoal simulator add sim.json; shoal analyzer add ana.json
  shoal sweep sim x=3,1,10,2 kind=b,a --runs 3 || true
  shoal sweep sim x=7 --runs 0; shoal analyze ana k=1,2 --where 'x<3'; shoal export site`);
const { url } = await workspace.serve(["--read-only"]);
const live = async (address: string) => readJson(await (await fetch(url + address)).text());

const TYPES: Record<string, string> = { ".html": "text/html", ".svg": "image/svg+xml" };
const files = createServer(({ url = "" }, reply) => {
  const file = join(
    workspace.folder,
    url.replace("/some/where/", "site/").replace(/\?.*/, "").replace(/\/$/, "/index.html"),
  );
  reply.writeHead(existsSync(file) ? 200 : 404, { "Content-Type": TYPES[extname(file)] ?? "text/plain" });
  reply.end(existsSync(file) ? readFileSync(file) : "");
}).listen(0, "127.0.0.1");
await once(files, "listening");
const site = `http://127.0.0.1:${(files.address() as AddressInfo).port}/some/where/`;

/** Without what the two may rightly give otherwise: cursors, and a sum's last bits. */
const essence = (reply: unknown) =>
  JSON.parse(
    JSON.stringify(reply, (key, value) => {
      if (["next", "created_at"].includes(key)) return undefined;
      return typeof value === "number" ? value.toPrecision(12) : value;
    }),
  );

describe("a static export", () => {
  after(async () => {
    files.close();
    await workspace.close();
  });

  it("answers as the server does", async () => {
    const exported = new Export(async (address) => (await fetch(site + address)).blob());
    const firstOf = async (path: string) => ((await live(path)) as { items: { id: string }[] }).items[0].id;
    const [set, run] = [await firstOf("api/sets"), await firstOf("api/runs")];
    const addresses = ["status", "hosts", "columns", "simulators/sim", "analyzers/ana", `sets/${set}`];
    addresses.push(...["", "/files", "/log"].map((detail) => `runs/${run}${detail}`));
    const conditions = ["", "x>=2", "p.x=1,10", "kind!=a", "kind~^b", "r.y<6.5", "deep.whole>4", "odd=nan", "seed<=2"];
    for (const where of conditions.map((text) => `simulator=sim${text && `&where=${encodeURIComponent(text)}`}`)) {
      for (const sort of ["id", "-id", "p.x", "-p.kind", "-r.y", "r.odd"]) {
        addresses.push(
          `runs?${where}&sort=${sort}&offset=1&limit=20`,
          `sets?${where}&sort=${sort}&means=r.y&means=r.odd`,
        );
      }
      for (const by of [
        "",
        "&by=p.x",
        "&by=p.kind&by=p.x",
        "&by=set",
        `&by=p.x&through=${set}`,
        `&through=${set}&ignore=p.x`,
      ]) {
        addresses.push(`aggregates?${where}${by}&values=r.y&values=r.odd`);
      }
      for (const value of ["r.y", "r.deep.whole", "r.y&log=true&bins=3", "r.odd&low=1.5&high=9"]) {
        addresses.push(`histogram?${where}&value=${value}`);
      }
      addresses.push(`runs?${where}&sort=-status&status=failed&status=finished`, `sets?${where}&sort=runs`);
      addresses.push(`analyses?${where}&analyzer=ana&sort=a.k`, `aggregates?${where}&analyzer=ana&by=p.x&values=r.y`);
    }
    for (const address of addresses.map((path) => `api/${path}`)) {
      const [ours, theirs] = [await exported.answer(address), await live(address)];
      assert.deepEqual([address, essence(ours)], [address, essence(theirs)]);
    }
  });

  it("shows tables, plots and figures, and runs no simulator's script", async (test) => {
    const browser = await launchChromium();
    test.after(() => browser.close());
    const page = await browser.newPage();
    const incidents: string[] = [];
    page.on("pageerror", (error) => incidents.push(error.message));
    page.on("dialog", (dialog) => void (incidents.push("a script ran"), dialog.dismiss()));
    page.on("response", (response) => response.ok() || incidents.push(response.url()));

    await page.goto(site);
    await page.getByRole("link", { name: "sim", exact: true }).first().click();
    await page.locator("table.data tbody tr").nth(8).waitFor();
    const table = await page.getByRole("link", { name: "Download all as CSV" }).getAttribute("href");
    assert.equal(await (await fetch(site + table)).text(), workspace.shell("shoal results sim"));
    await page.goto(`${site}#/simulators/sim/plots`);
    await page.locator(".chart svg").first().waitFor();
    await page.goto(`${site}#/simulators/sim/progress`);
    await page.locator(".matrix a").first().waitFor();

    const [run] = JSON.parse(workspace.shell("shoal run list --limit 1 --json")).items;
    await page.goto(`${site}#/runs/${run.id}`);
    await page.getByText("measured 3").waitFor();
    const widthOf = (image: HTMLImageElement) => image.decode().then(() => image.naturalWidth);
    assert.equal(await page.locator("main img").first().evaluate(widthOf), 30);
    await page.goto(site + storedFile(run.id, "é.svg"));
    assert.deepEqual(incidents, []);
  });
});
