import { safeJson } from "./export.ts";
import type { Report } from "./report.ts";

/** One page that holds a report. */
export function toHtml(report: Report): string {
  return `<!doctype html>
<meta charset="utf-8">
<script type="application/json" id="report">${safeJson(report)}</script>
<body><script>
const { records, images } = JSON.parse(document.getElementById("report").textContent);
for (const { name, pictures } of records) {
  document.body.appendChild(document.createElement("h3")).textContent = name;
  for (const { image } of pictures.flatMap(({ cells }) => cells)) document.body.appendChild(new Image()).src = images[image];
}
</script>
`;
}
