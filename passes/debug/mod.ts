export { DebugLines } from "../../scene/debug/debug_lines.ts";
export type { Followable, KeptShapes } from "../../scene/debug/kept.ts";
export type {
  AxesShape,
  BoxShape,
  CapsuleShape,
  FrustumShape,
  GridShape,
  Placement,
  SphereShape,
} from "../../scene/debug/shapes.ts";
export type { LineStyle } from "../../scene/debug/style.ts";
export * from "./debug_lines.ts";
