// What a simulator's own pages, and other sites, can do to the server in a real browser.
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { after, describe, it } from "node:test";

import { launchChromium } from "../../scripts/chromium.js";
import { Workspace } from "../../scripts/server.js";

const workspace = new Workspace();
const definition = { name: "sim", command: "true", parameter_definitions: [{ key: "x", type: "Integer", default: 1 }] };
workspace.shell(`echo '${JSON.stringify(definition)}' | shoal simulator add -; shoal sweep sim`);
const { url } = await workspace.serve();
const runs = () => JSON.parse(workspace.shell("shoal run list --json")).items as { id: string; directory: string }[];
const [run] = runs();

// Another site, on this machine, which notes all that it is told.
const told: string[] = [];
const other = createServer((request, reply) => {
  if (request.url !== "/favicon.ico") told.push(`${request.url} ${request.headers.referer ?? "no referer"}`);
  reply.setHeader("Content-Type", "text/html").end("<p>elsewhere</p>");
}).listen(0, "127.0.0.1");
await once(other, "listening");
const site = `http://127.0.0.1:${(other.address() as AddressInfo).port}`;

const SCRIPT = `<script>fetch("../../../sweeps", {method: "POST", body: '{"runs": 2}'}); location = "${site}/" + location</script>`;
const FILES = {
  "dot.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>`,
  "page.html": `<meta name="referrer" content="unsafe-url"><meta http-equiv="refresh" content="0; url=${site}/refresh">
    <link rel="stylesheet" href="${site}/style"><link rel="prefetch" href="${site}/prefetch">${SCRIPT}
    <img id="own" src="dot.svg"><img src="${site}/image"><iframe src="${site}/frame"></iframe>
    <img src="../../../hosts/localhost/queue"><form method="post" action="../../../sweeps"><button>send</button></form>
    <a href="${site}/link" ping="${site}/ping" referrerpolicy="unsafe-url">away</a>`,
  "figure.svg": `<svg xmlns="http://www.w3.org/2000/svg">${SCRIPT}<image href="${site}/image"/>
    <meta xmlns="http://www.w3.org/1999/xhtml" name="referrer" content="unsafe-url"/>
    <a href="${site}/link" referrerpolicy="unsafe-url"><text y="20">away</text></a></svg>`,
};
for (const [name, content] of Object.entries(FILES)) writeFileSync(join(run.directory, name), content);

const browser = await launchChromium();
const page = await browser.newPage();

describe("a browser", () => {
  after(async () => {
    await browser.close();
    other.close();
    await workspace.close();
  });

  for (const name of ["page.html", "figure.svg"]) {
    it(`lets ${name} neither call the API nor give its token away`, async () => {
      told.length = 0;
      const answered: string[] = [];
      page.on("response", (response) => response.ok() && answered.push(response.url()));
      await page.goto(`${url}api/runs/${run.id}/files/${name}`);
      if (name === "page.html") {
        assert.equal((await page.locator("#own").boundingBox())?.width, 7);
        await page.getByText("send").click();
      }
      await page.getByText("away").click();
      await page.waitForURL(`${site}/link`);
      assert.deepEqual(told, ["/link no referer"]);
      assert.deepEqual(
        answered.filter((address) => address.startsWith(url) && !address.includes("/files/")),
        [],
      );
      assert.equal(runs().length, 1);
    });
  }

  it("lets another site change nothing, even if that knows the token", async () => {
    await page.goto(site);
    const send = (to: string) => fetch(to, { method: "POST", mode: "no-cors", body: '{"runs": 2}' }).catch(() => null);
    await page.evaluate(send, `${url}api/sweeps`);
    assert.equal(runs().length, 1);
    await page.goto(url);
    await page.evaluate(send, `${url}api/sweeps`);
    assert.equal(runs().length, 2);
  });
});
