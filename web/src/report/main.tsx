import { render } from "preact";

import type { ReportData } from "../data";
import "./report.css";

const data = JSON.parse(document.getElementById("report-data")?.textContent ?? "") as ReportData;
document.title = data.title;
render(<h1>{data.title}</h1>, document.body.appendChild(document.createElement("main")));
