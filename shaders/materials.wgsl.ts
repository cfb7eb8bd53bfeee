import type { Binding } from "./bindings.ts";
import { ambience, reflection, sceneData } from "./scene.wgsl.ts";
import type { ShaderInfo } from "./shader_info.ts";
import { type Shading, shadingSource } from "./shading.wgsl.ts";

/** The maps that built-in materials take, and what each does to the point. */
export const MAPS = {
  colorMap: "tint *= texel;",
  normalMap: `let bump = (texel.xyz * 2 - 1) * vec3f(factors.zz, 1);
    let tangent = safe_normalize(in.tangent.xyz - p.normal * dot(p.normal, in.tangent.xyz));
    p.normal = safe_normalize(mat3x3f(tangent, cross(p.normal, tangent) * in.tangent.w, p.normal) * bump);`,
  metallicRoughnessMap: "p.metallic *= texel.b; p.roughness *= texel.g;",
  occlusionMap: "p.occlusion = mix(1, texel.r, factors.w);",
  emissiveMap: "glow *= vec4f(texel.rgb, 1);",
};
export type MapName = keyof typeof MAPS;

/** What decides a built-in material's WGSL. All else is data, so that materials can share a draw. */
export interface Features extends Shading {
  readonly maps: readonly MapName[];
  readonly alphaMode: "opaque" | "mask" | "blend";
  readonly emissive: boolean;
  readonly vertexColors: boolean;
  /** Whether the environment is projected onto a box. */
  readonly boxed: boolean;
}

/** A material's row, four numbers at a time. It is looked up for each vertex, which costs less than for each pixel. */
const ROW = {
  tint: "m.color",
  glow: "m.emissive, m.alpha_cutoff",
  shine: "m.specular, m.shininess",
  factors: "m.metallic, m.roughness, m.normal_scale, m.occlusion_strength",
};

function bindingsFor(maps: readonly MapName[]): Record<string, Binding> {
  const bindings: Record<string, Binding> = {};
  for (const map of maps) {
    Object.assign(bindings, { [map]: { texture: "2d" }, [`${map}_sampler`]: { sampler: "repeat" } });
  }
  // A map's coordinates are a matrix over both UV sets, and an offset.
  const placing = maps.map((map) => [map, { scale: "mat2x4f", offset: "vec2f" }]);
  return maps.length ? { ...bindings, placing: { uniform: Object.fromEntries(placing) } } : bindings;
}

function sample(map: MapName): string {
  return `{
    let uv = vec4f(in.uv, in.uv1) * placing.${map}.scale + placing.${map}.offset;
    let texel = textureSample(${map}, ${map}_sampler, uv);
    ${MAPS[map]}
  }`;
}

/** Writes a built-in material's shader. Its vertex stage passes on only what it uses. */
export function materialShader(features: Features): ShaderInfo {
  const { model, maps, alphaMode, vertexColors, environment, boxed } = features;
  const surface = Object.entries({
    world: "vec3f",
    normal: "vec3f",
    ...maps.length && { uv: "vec2f", uv1: "vec2f" },
    ...maps.includes("normalMap") && { tangent: "vec4f" },
    ...vertexColors && { color: "vec4f" },
  }).map(([name, type]) => ({ field: `${name}: ${type}`, value: `s.${name}` }));
  const used: Record<string, boolean> = {
    tint: true,
    glow: features.emissive || alphaMode === "mask",
    shine: model === "lit",
    factors: model === "pbr" || maps.includes("normalMap") || maps.includes("occlusionMap"),
  };
  const row = Object.entries(ROW).filter(([part]) => used[part])
    .map(([part, numbers]) => ({ field: `@interpolate(flat) ${part}: vec4f`, value: `vec4f(${numbers})` }));
  const passed = [...surface, ...row];
  const light = model === "mirror" ? reflection : environment && model !== "unlit" ? ambience : undefined;

  return {
    name: `${model}Material`,
    include: light ? [sceneData, light] : [sceneData],
    bindings: bindingsFor(maps),
    constants: light && { BOXED: boxed },
    source: /* wgsl */ `
struct Passed {
  @builtin(position) @invariant position: vec4f,
  ${passed.map(({ field }, i) => `@location(${i}) ${field},`).join(" ")}
}

@vertex fn vertex(in: Vertex) -> Passed {
  let s = surface_of(in);
  let m = materials[s.material];
  return Passed(s.position, ${passed.map(({ value }) => value).join(", ")});
}

struct Point {
  world: vec3f, eye: vec3f, normal: vec3f, color: vec3f,
  specular: vec3f, shininess: f32, metallic: f32, roughness: f32, occlusion: f32,
}
${shadingSource(features)}

@fragment fn fragment(in: Passed, @builtin(front_facing) front: bool) -> @location(0) vec4f {
  ${Object.keys(ROW).map((part) => `var ${part} = ${used[part] ? `in.${part}` : "vec4f()"};`).join(" ")}
  ${vertexColors ? "tint *= in.color;" : ""}
  var p = Point(in.world, to_eye(in.world), safe_normalize(in.normal), vec3f(), shine.rgb, shine.w, factors.x, factors.y, 1);
  ${maps.map(sample).join("\n  ")}
  p.color = tint.rgb;
  p.normal *= select(-1.0, 1.0, front);
  let color = min(shade(p) + glow.rgb, vec3f(65504)); // the most that a half float holds
  ${alphaMode === "mask" ? "if (tint.a < glow.w) { discard; }" : ""}
  return vec4f(color, ${alphaMode === "blend" ? "saturate(tint.a)" : "1"});
}`,
  };
}
