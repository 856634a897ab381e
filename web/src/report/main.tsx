import "../theme";

import { render } from "preact";

import type { TraceData } from "../data";
import { TracePage } from "../trace/TracePage";
import type { TsunamiData } from "../tsunami/data";
import { TsunamiPage } from "../tsunami/TsunamiPage";
import { type AnyReport, Report } from "./Report";

const data = JSON.parse(document.getElementById("report-data")?.textContent ?? "") as
  AnyReport | TraceData | TsunamiData;
document.title = `${data.title} · shoal`;
const page =
  "trace" in data ? (
    <TracePage data={data} />
  ) : "tsunami" in data ? (
    <TsunamiPage data={data} />
  ) : (
    <Report data={data} />
  );
render(page, document.body.appendChild(Object.assign(document.createElement("main"), { className: "report" })));
