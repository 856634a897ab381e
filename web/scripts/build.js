// Writes the report's template or the application: one HTML file with its script and styles inline.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";

import { buildSync } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));

function bundle(entry) {
  const { outputFiles, metafile } = buildSync({
    absWorkingDir: root,
    entryPoints: [entry],
    outdir: "unused",
    write: false,
    bundle: true,
    minify: true,
    metafile: true,
    preserveSymlinks: true,
    loader: { ".svg": "dataurl" },
    target: ["chrome100", "firefox102", "safari16"],
  });
  const output = (suffix) => outputFiles.find((file) => file.path.endsWith(suffix)).text;
  return { script: output(".js"), style: output(".css"), inputs: Object.keys(metafile.inputs) };
}

function licenceNotices(inputs) {
  const packages = inputs.flatMap((input) => /^node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(input)?.[1] ?? []);
  return [...new Set(packages)]
    .map(
      (name) => `This file includes ${name}:\n\n${readFileSync(join(root, "node_modules", name, "LICENSE"), "utf8")}`,
    )
    .join("\n");
}

const hashSource = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

const PAGES = {
  report: {
    title: "shoal report",
    sources: ["img-src data:"],
    icon: "data:,",
    body: `<noscript>This page draws its plots with JavaScript. The numbers of a study are also in summary.json and draws.csv.</noscript>
<script id="report-data" type="application/json">@REPORT_DATA@</script>`,
  },
  app: {
    title: "shoal",
    sources: ["img-src 'self' data: blob:", "connect-src 'self'"],
    icon: `data:image/svg+xml;base64,${readFileSync(join(root, "src/app/icon.svg"), "base64")}`,
    body: "<noscript>These pages need JavaScript.</noscript>",
  },
};

function page(name) {
  const { script, style, inputs } = bundle(`src/${name}/main.tsx`);
  const { title, sources, icon, body } = PAGES[name];
  const policy = [
    "default-src 'none'",
    `script-src ${hashSource(script)}`,
    `style-src ${hashSource(style)}`,
    ...sources,
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="same-origin">
<link rel="icon" href="${icon}">
<title>${title}</title>
<style>${style}</style>
</head>
<body>
${body}
<script>${script}</script>
<!--
${licenceNotices(inputs)}-->
</body>
</html>
`;
}

const [output, name = "report", ...extra] = process.argv.slice(2);
if (output === undefined || !Object.hasOwn(PAGES, name) || extra.length > 0) {
  process.stderr.write("usage: npm run build -- <output file> [report|app]\n");
  process.exit(2);
}
mkdirSync(dirname(output), { recursive: true });
writeFileSync(output, page(name));
