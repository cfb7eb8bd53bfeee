import type { Plan, PlannedPass } from "../graph/plan.ts";
import { edges, type Outline, outline } from "./outline.ts";

/** JSON that can also stand inside an HTML script element. */
export function safeJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replaceAll("<", "\\u003c");
}

/** A plan as indented JSON. `<` is written as an escape, so the text can also stand inside an HTML script element. */
export function planToJson(plan: Plan): string {
  return `${safeJson(plan, 2)}\n`;
}

/** Splits text into lines, and swaps other control characters, which no SVG may hold, for their symbols. */
function linesOf(text: string): string[] {
  return text.toWellFormed().split(/\r?\n/).map((line) =>
    line.replace(/\p{Cc}/gu, (c) => c < " " ? String.fromCharCode(0x2400 + c.charCodeAt(0)) : "\ufffd")
  );
}

function idle({ runs }: PlannedPass): boolean {
  return runs === "culled" || runs === "off";
}

function caption(label: string, pass: PlannedPass): string {
  return idle(pass) ? `${label}\n(${pass.runs})` : label;
}

function indent(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function dotText(text: string): string {
  // Graphviz reads HTML entities even in a quoted label.
  return `"${linesOf(text).map((line) => line.replace(/[\\"]/g, "\\$&").replaceAll("&", "&amp;")).join("\\n")}"`;
}

/**
 * A plan as a Graphviz graph, with a cluster for each group. Edges name the resources that they carry; a dashed one only
 * orders its passes.
 *
 * @example
 * ```ts
 * import { compile, renderPass, texture } from "@passgraph/core";
 * import { planToDot } from "@passgraph/core/inspector";
 *
 * const frame = texture("frame", { format: "rgba8unorm" });
 * const passes = [renderPass("clear", { color: [frame], run() {} })];
 * console.log(planToDot(compile({ size: [64, 64], passes, outputs: [frame] })));
 * ```
 */
export function planToDot(plan: Plan): string {
  let clusters = 0;
  const declare = ({ label, passes: [i], children }: Outline): string[] => {
    if (children) {
      const head = `subgraph cluster_${clusters++} {`;
      return [head, ...indent([`label=${dotText(label)};`, ...children.flatMap(declare)]), "}"];
    }
    const pass = plan.passes[i];
    return [`p${i} [label=${dotText(caption(label, pass))}${idle(pass) ? `, style="rounded,dashed"` : ""}];`];
  };
  const arrows = edges(plan).map(({ from, to, resources }) =>
    `p${from} -> p${to} [${resources.length ? `label=${dotText(resources.join("\n"))}` : "style=dashed"}];`
  );
  const body = ["node [shape=box, style=rounded];", ...outline(plan).flatMap(declare), ...arrows];
  return ["digraph frame {", ...indent(body), "}", ""].join("\n");
}

function mermaidText(text: string): string {
  // Nearly every ASCII symbol means something to Mermaid, its Markdown or its HTML.
  const escape = (line: string) => line.replace(/[^a-z0-9 ,\u0080-\uffff]/gi, (c) => `#${c.charCodeAt(0)};`);
  return `"${linesOf(text).map(escape).join("<br>") || " "}"`;
}

/** A plan as a Mermaid flowchart, drawn as {@linkcode planToDot} draws it. */
export function planToMermaid(plan: Plan): string {
  let groups = 0;
  const declare = ({ label, passes: [i], children }: Outline): string[] => {
    if (children) return [`subgraph g${groups++}[${mermaidText(label)}]`, ...indent(children.flatMap(declare)), "end"];
    const pass = plan.passes[i];
    return [`p${i}[${mermaidText(caption(label, pass))}]${idle(pass) ? ":::idle" : ""}`];
  };
  const arrows = edges(plan).map(({ from, to, resources }) =>
    `p${from} ${resources.length ? `-->|${mermaidText(resources.join("\n"))}|` : "-.->"} p${to}`
  );
  const body = [...outline(plan).flatMap(declare), ...arrows, "classDef idle stroke-dasharray: 4 4"];
  return ["flowchart TD", ...indent(body), ""].join("\n");
}
