// Turns rows and the outcomes of their jobs into Markdown.
import { describe, type Job, type Outcome } from "./jobs.ts";
import { type Column, COLUMNS, type Figure, median, type Row, type Target } from "./rows.ts";

type Outcomes = Map<Job, Outcome>;

const digits = (value: number) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

/** The median over the runs, or a word for why there is none. */
function valueOf({ job, read }: Figure, outcomes: Outcomes): number | string {
  const outcome = outcomes.get(job)!;
  if ("problem" in outcome) return outcome.problem;
  try {
    const values = outcome.runs.map(read);
    return values.every(Number.isFinite) ? median(values) : "not reported";
  } catch {
    return "not reported"; // The line lacks the list or object that holds the figure.
  }
}

function figureCell(figure: Figure | undefined, unit: string, outcomes: Outcomes): string {
  if (!figure) return "";
  const value = valueOf(figure, outcomes), { note } = figure.job;
  return typeof value === "string" ? value : `${digits(value)} ${unit}${note ? ` (${note})` : ""}`;
}

/** Our figure as a target sees it, and whether it is met. There is no verdict unless every figure for it is there. */
function judge({ against, limit, strict }: Target, { cells }: Row, outcomes: Outcomes) {
  const values = [cells.ours!, ...against?.figures ?? []].map((figure) => valueOf(figure, outcomes));
  if (!values.every((value) => typeof value === "number")) return undefined;
  const [ours, ...others] = values;
  const actual = against ? ours / Math.min(...others) : ours;
  return { actual, met: strict ? actual < limit : actual <= limit };
}

function targetCell(target: Target | undefined, row: Row, outcomes: Outcomes): string {
  if (!target) return "";
  const { against, limit, strict } = target;
  const bound = `${strict ? "below" : "at most"} ${digits(limit)}${against ? `x ${against.name}` : ` ${row.unit}`}`;
  const verdict = judge(target, row, outcomes);
  if (!verdict) return `${bound}: not judged`;
  return `${bound}: ${against ? `${digits(verdict.actual)}x, ` : ""}${verdict.met ? "met" : "**missed**"}`;
}

/** Whether a job failed or a must was missed. A skipped job and a missed aim do not count. */
export function hasFailed(rows: Row[], outcomes: Outcomes): boolean {
  const isBroken = outcomes.values().some((outcome) => "problem" in outcome && outcome.problem !== "skipped");
  return isBroken || rows.some((row) => row.must && judge(row.must, row, outcomes)?.met === false);
}

/** The table, without the columns that no row fills. */
export function table(rows: Row[], outcomes: Outcomes): string {
  const columns = (Object.keys(COLUMNS) as Column[]).filter((column) => rows.some(({ cells }) => cells[column]));
  return [
    ["Measure", ...columns.map((column) => COLUMNS[column]), "Must reach", "Aim"],
    ["---", ...columns.map(() => "--:"), "---", "---"],
    ...rows.map((row) => [
      row.measure,
      ...columns.map((column) => figureCell(row.cells[column], row.unit, outcomes)),
      targetCell(row.must, row, outcomes),
      targetCell(row.aim, row, outcomes),
    ]),
  ].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** A list item for each job that gave no figures. */
export function problems(outcomes: Outcomes): string[] {
  return [...outcomes].flatMap(([job, outcome]) =>
    "problem" in outcome ? [`- \`${describe(job)}\`, ${outcome.problem}: ${outcome.reason.split("\n")[0]}`] : []
  );
}
