import "../theme.css";

import { render } from "preact";

import type { ReportData, TraceData } from "../data";
import { TracePage } from "../trace/TracePage";
import { Report } from "./Report";

const data = JSON.parse(document.getElementById("report-data")?.textContent ?? "") as ReportData | TraceData;
document.title = `${data.title} · shoal`;
const page = "trace" in data ? <TracePage data={data} /> : <Report data={data} />;
render(page, document.body.appendChild(document.createElement("main")));
