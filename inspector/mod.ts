/**
 * Shows what a graph does: one frame as a self-contained HTML page, or a plan as JSON, DOT or Mermaid. It needs no
 * permission, and runs in a browser.
 *
 * @module
 */

export { planToDot, planToJson, planToMermaid } from "./export.ts";
export { inspect, type InspectOptions } from "./inspect.ts";
