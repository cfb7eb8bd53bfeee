/**
 * Shadows, bounced light, occlusion and light lists are each a piece of WGSL, which declares some of a few known functions.
 * This joins a list of such pieces into one, whose functions call theirs in order. Materials and deferred passes light a
 * point through those, and know nothing of what is behind them.
 */

import { GraphError } from "../../gpu/error.ts";
import { cached, idOf } from "../../gpu/memo.ts";
import { SharedObjects } from "../../gpu/shared_objects.ts";
import { sourceOf, withoutComments } from "../assemble.ts";
import { prefixed } from "../prefixed.ts";
import { piecesOf, type ShaderInfo } from "../shader_info.ts";
import { declarationsOf } from "../wgsl_syntax.ts";
import { pbrBrdf } from "./brdf.wgsl.ts";
import { environmentLight } from "./environment.wgsl.ts";
import { sceneLights } from "./lights.wgsl.ts";

/** The functions that a piece may declare. */
const STEPS = [
  "blocked",
  "prepare",
  "light_span",
  "shadow",
  "indirect_diffuse",
  "indirect_specular",
  "indirect_mirror",
];

/** Some pieces, joined. Its `bindings` are all of theirs, under new names. */
export interface LightingChain extends ShaderInfo {
  /** Those of the known functions that any of its pieces declares. */
  readonly steps: ReadonlySet<string>;
  /** For each piece, what its names now begin with. */
  readonly prefixes: readonly string[];
}

function stepsOf(piece: ShaderInfo): string[] {
  const declared = declarationsOf(withoutComments(sourceOf(piece))).map(({ name }) => name);
  const steps = STEPS.filter((step) => declared.includes(step));
  if (steps.length) return steps;
  const why = `it declares none of the functions ${STEPS.join(", ")}.`;
  throw new GraphError("shader", `Cannot light with "${piece.name ?? "a piece"}": ${why}`);
}

function chainOf(pieces: readonly ShaderInfo[]): LightingChain {
  const library = piecesOf({ source: "", include: [pbrBrdf, environmentLight] });
  const steps = pieces.map(stepsOf);
  const prefixes = pieces.map((_, i) => `lighting${i}_`);
  const copies = pieces.map((piece, i) => prefixed(piece, prefixes[i], library));
  const having = (step: string) => prefixes.filter((_, i) => steps[i].includes(step));
  const nested = (step: string, given: string, first: string) =>
    having(step).reduce((inner, prefix) => `${prefix}${step}(${given}${inner})`, first);
  const shadows = having("shadow").map((prefix) => `${prefix}shadow(light, p)`);
  const blocked = having("blocked").map((prefix) => `p.blocked = max(p.blocked, ${prefix}blocked(p));`);
  const list = having("light_span").at(-1);
  return {
    name: "lightingChain",
    group: "lighting",
    include: [sceneLights, ...copies.map((copy) => ({ ...copy, bindings: undefined }))],
    bindings: Object.assign({}, ...copies.map(({ bindings }) => bindings)),
    prefixes,
    steps: new Set(steps.flat()),
    source: /* wgsl */ `
// Whether the only light, if any, is directional. A piece can then leave out its code for the others.
override LIGHTING_SUN_ONLY = false;

// What blocks light also bounces some back, if it is as bright as the point. The fit is that of Jimenez et al., 2016.
fn lighting_unblocked(p: Point) -> f32 {
  let visibility = 1 - saturate(p.blocked);
  let albedo = saturate(dot(p.albedo, vec3f(0.2126, 0.7152, 0.0722)));
  let fit = vec3f(2.0404, -4.7951, 2.7552) * albedo + vec3f(-0.3324, 0.6417, 0.6903);
  return max(visibility, ((fit.x * visibility + fit.y) * visibility + fit.z) * visibility);
}

fn lighting_prepare(given: Point) -> Point {
  var p = given;
  ${blocked.join("\n  ")}
  p = ${nested("prepare", "", "p")};
  ${blocked.length ? "p.occlusion = min(p.occlusion, lighting_unblocked(p));" : ""}
  return p;
}

fn lighting_span(p: Point) -> vec2u { return ${list ? `${list}light_span(p)` : "vec2u(0, view.light_count)"}; }
fn lighting_index(k: u32) -> u32 { return ${list ? `${list}light_index(k)` : "k"}; }
fn lighting_shadow(light: u32, p: Point) -> f32 { return ${shadows.join(" * ") || "1"}; }
fn lighting_diffuse(p: Point, normal: vec3f, light: vec3f) -> vec3f {
  return ${nested("indirect_diffuse", "p, normal, ", "light")};
}
fn lighting_specular(p: Point, ray: vec3f, roughness: f32, light: vec3f) -> vec3f {
  return ${nested("indirect_specular", "p, ray, roughness, ", "light")};
}
fn lighting_mirror(p: Point, ray: vec3f, light: vec3f) -> vec3f {
  return ${nested("indirect_mirror", "p, ray, ", "light")};
}`,
  };
}

const chains = /* @__PURE__ */ new SharedObjects<LightingChain>();

/**
 * Joins the pieces of a scene pass's `lighting`, for a pass of your own. It declares `lighting_prepare`, `lighting_span`,
 * `lighting_index`, `lighting_shadow`, `lighting_diffuse`, `lighting_specular` and `lighting_mirror`. Equal lists get
 * one object.
 */
export function lightingChain(pieces: readonly ShaderInfo[]): LightingChain {
  return cached(chains, pieces.map(idOf).join(), () => chainOf(pieces));
}
