import type { PlannedPass, PlannedUse } from "../../graph/plan.ts";
import type { Cell, Item, PassRecord, Report } from "../report.ts";
import { type Child, h } from "./dom.ts";

/** All that is known of one pass. */
export interface Row {
  readonly index: number;
  readonly pass: PlannedPass;
  readonly record: PassRecord | undefined;
  /** Its index in `Plan.steps`. */
  readonly step: number | undefined;
  /** What becomes of it in an ordinary frame, and why. */
  readonly status: "runs" | "skipped" | "culled" | "off";
  readonly reason: string;
  readonly cells: readonly Cell[];
}

/** The page's data and state. */
export interface App {
  readonly report: Report;
  readonly rows: readonly Row[];
  /** The groups that are unfolded. */
  readonly open: Set<Item>;
  /** A pass's index, or a resource's name. */
  selected: number | string;
  select(what: number | string): void;
}

/** Joins the plan with what was seen of each pass. */
export function rowsOf({ plan, records, outcomes }: Report): Row[] {
  const seen = new Map(records.map((record) => [record.name, record]));
  const fates = new Map(outcomes.map((outcome) => [outcome.name, outcome]));
  const steps = new Map(plan.steps.flatMap(({ passes }, step) => passes.map((name) => [name, step])));
  return plan.passes.map((pass, index) => {
    const record = seen.get(pass.name), fate = fates.get(pass.name);
    return {
      index,
      pass,
      record,
      step: steps.get(pass.name),
      status: pass.runs === "culled" || pass.runs === "off" ? pass.runs : fate?.ran === false ? "skipped" : "runs",
      reason: fate?.reason ?? pass.reason,
      cells: record?.pictures.flatMap(({ aspect, cells }) => aspect === "alpha" ? [] : cells) ?? [],
    };
  });
}

/** The sum of a figure, or undefined if no item has it. */
export function total<T>(items: readonly T[], figure: (item: T) => number | undefined): number | undefined {
  const figures = items.flatMap((item) => figure(item) ?? []);
  return figures.length ? figures.reduce((a, b) => a + b) : undefined;
}

/** A count with its noun. */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/** Bytes, in binary units. */
export function bytesText(bytes: number): string {
  const unit = bytes < 1024 ? 0 : Math.min(3, Math.floor(Math.log2(bytes) / 10));
  return `${Number((bytes / 1024 ** unit).toFixed(1))} ${["B", "KiB", "MiB", "GiB"][unit]}`;
}

/** Milliseconds, or a dash. */
export function timeText(ms: number | undefined): string {
  return ms === undefined ? "–" : `${ms.toFixed(ms < 0.1 ? 3 : ms < 10 ? 2 : 1)} ms`;
}

/** How many draws some passes made. A plus says that there are more, in bundles that could not be counted. */
export function drawsText(rows: readonly Row[]): string {
  const draws = total(rows, ({ record }) => record?.counts.draws) ?? 0;
  return rows.some(({ record }) => record?.counts.uncounted) ? `${draws}+ draws` : counted(draws, "draw");
}

/** Which mips and layers a use covers, where the resource has more than one. */
export function rangeText({ report }: App, { resource, range }: PlannedUse): string {
  const whole = report.plan.resources.find(({ name }) => name === resource);
  const span = (noun: string, first: number, count: number, of = 1) =>
    count > 1 ? [`${noun}s ${first}–${first + count - 1}`] : first || of > 1 ? [`${noun} ${first}`] : [];
  return [
    ...span("mip", range.mip, range.mips, whole?.mips),
    ...span("layer", range.layer, range.layers, whole?.size[2]),
  ].join(", ");
}

/** Warns of NaN and infinity. */
export function faultBadges(cells: readonly Cell[]): Child {
  return [
    cells.some(({ nan }) => nan) && h("span.badge.nan", {}, "NaN"),
    cells.some(({ inf }) => inf) && h("span.badge.inf", {}, "Inf"),
  ];
}

/** Flags what is wrong with some passes, or unusual about them all. */
export function badges(rows: readonly Row[]): Child {
  const { status } = rows[0];
  return [
    faultBadges(rows.flatMap(({ cells }) => cells)),
    status !== "runs" && rows.every((row) => row.status === status) && h(`span.badge.${status}`, {}, status),
  ];
}

/** A small picture of what a pass wrote first. */
export function thumbnail({ report }: App, row: Row | undefined): Child {
  const cell = row?.cells[0];
  return cell ? h("img.thumb", { src: report.images[cell.image], alt: "", draggable: false }) : h("span.thumb");
}
