import "../theme.css";

import { render } from "preact";

import type { ReportData } from "../data";
import { Report } from "./Report";

const data = JSON.parse(document.getElementById("report-data")?.textContent ?? "") as ReportData;
document.title = `${data.title} · shoal`;
render(<Report data={data} />, document.body.appendChild(document.createElement("main")));
