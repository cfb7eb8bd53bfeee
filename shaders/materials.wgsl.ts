import type { Binding } from "./bindings.ts";
import { ambience, reflection, sceneData } from "./scene.wgsl.ts";
import type { ShaderInfo } from "./shader_info.ts";

/** The maps that built-in materials take. */
export const MAPS = ["colorMap", "normalMap", "metallicRoughnessMap", "occlusionMap", "emissiveMap"] as const;
export type MapName = typeof MAPS[number];

/** What decides a built-in material's WGSL. All else is data, so that materials can share a draw. */
export interface Features {
  readonly model: keyof typeof MODELS;
  readonly maps: readonly MapName[];
  readonly alphaMode: "opaque" | "mask" | "blend";
  readonly vertexColors: boolean;
  readonly environment: boolean;
}

/** Each gives `fn shade(p: Point, material: MaterialsItem) -> vec3f`, with or without an environment. */
const MODELS = {
  unlit: () => /* wgsl */ `
fn shade(p: Point, material: MaterialsItem) -> vec3f { return p.color; }`,

  mirror: () => /* wgsl */ `
fn shade(p: Point, material: MaterialsItem) -> vec3f {
  let direction = probe_direction(p.world, reflect(-to_eye(p.world), p.normal));
  return p.color * textureSample(probe, probe_sampler, direction).rgb * surroundings.intensity;
}`,

  // Blinn-Phong.
  lit: (environment: boolean) => /* wgsl */ `
fn shade(p: Point, material: MaterialsItem) -> vec3f {
  let eye = to_eye(p.world);
  var sum = p.color * ${environment ? "diffuse_light(p.normal)" : "view.ambient"};
  for (var i = 0u; i < view.light_count; i++) {
    let light = incoming(i, p.world);
    let facing = max(dot(p.normal, light.to_light), 0);
    let highlight = pow(max(dot(p.normal, safe_normalize(light.to_light + eye)), 1e-6), material.shininess);
    sum += light.color * (p.color * facing + material.specular * (highlight * saturate(facing * 16)));
  }
  return sum;
}`,

  // glTF's metallic-roughness model: GGX with height-correlated masking, over a Lambertian base.
  pbr: (environment: boolean) => /* wgsl */ `
// What is reflected at once, and what after several bounces among the facets (Fdez-Aguera, 2019).
fn reflectance(f0: vec3f, table: vec2f) -> array<vec3f, 2> {
  let once = f0 * table.x + table.y;
  let missing = 1 - table.x - table.y;
  let mean = f0 + (1 - f0) / 21;
  return array(once, missing * once * mean / (1 - mean * missing));
}

fn shade(p: Point, material: MaterialsItem) -> vec3f {
  let eye = to_eye(p.world);
  let nv = clamp(dot(p.normal, eye), 1e-4, 1);
  ${
    environment
      ? `
  let table = textureSampleLevel(brdf, probe_sampler, vec2f(nv, p.roughness), 0).rg;
  let direction = probe_direction(p.world, reflect(-eye, p.normal));
  let mip = p.roughness * f32(textureNumLevels(probe) - 1);
  let glossy = textureSampleLevel(probe, probe_sampler, direction, mip).rgb * surroundings.intensity;
  let coat = reflectance(vec3f(0.04), table);
  let metal = reflectance(p.color, table);
  let scattered = mix(coat[1] + p.color * (1 - coat[0] - coat[1]), metal[1], p.metallic);
  var sum = (mix(coat[0], metal[0], p.metallic) * glossy + scattered * diffuse_light(p.normal)) * p.occlusion;`
      : `
  var sum = p.color * view.ambient * p.occlusion;`
  }
  let alpha = max(p.roughness * p.roughness, 0.002);
  let a2 = alpha * alpha;
  for (var i = 0u; i < view.light_count; i++) {
    let light = incoming(i, p.world);
    let between = safe_normalize(light.to_light + eye);
    let nl = saturate(dot(p.normal, light.to_light));
    let nh = saturate(dot(p.normal, between));
    let spread = max(nh * nh * (a2 - 1) + 1, a2);
    let masking = 0.5 / (nl * sqrt(nv * nv * (1 - a2) + a2) + nv * sqrt(nl * nl * (1 - a2) + a2));
    let gloss = a2 / (spread * spread) * masking;
    let grazing = pow(max(1 - dot(eye, between), 1e-6), 5);
    let dielectric = mix(p.color, vec3f(gloss), 0.04 + 0.96 * grazing);
    sum += light.color * nl * mix(dielectric, gloss * mix(p.color, vec3f(1), grazing), p.metallic);
  }
  return sum;
}`,
};

/** What each map does to the point. */
const MAP_EFFECTS: Record<MapName, string> = {
  colorMap: "base *= texel;",
  normalMap: `let bump = (texel.xyz * 2 - 1) * vec3f(vec2f(material.normal_scale), 1);
    let tangent = safe_normalize(in.tangent.xyz - p.normal * dot(p.normal, in.tangent.xyz));
    p.normal = safe_normalize(mat3x3f(tangent, cross(p.normal, tangent) * in.tangent.w, p.normal) * bump);`,
  metallicRoughnessMap: "p.metallic *= texel.b; p.roughness *= texel.g;",
  occlusionMap: "p.occlusion = mix(1, texel.r, material.occlusion_strength);",
  emissiveMap: "emissive *= texel.rgb;",
};

/** Writes a built-in material's shader. Its stages pass on only what it uses. */
export function materialShader({ model, maps, alphaMode, vertexColors, environment }: Features): ShaderInfo {
  const bindings: Record<string, Binding> = {};
  for (const map of maps) {
    Object.assign(bindings, { [map]: { texture: "2d" }, [`${map}_sampler`]: { sampler: "repeat" } });
  }
  // A map's coordinates are a matrix over both UV sets, and an offset.
  if (maps.length) {
    bindings.placing = { uniform: Object.fromEntries(maps.map((map) => [map, { scale: "mat2x4f", offset: "vec2f" }])) };
  }

  const passed = Object.entries({
    world: "vec3f",
    normal: "vec3f",
    ...maps.length && { uv: "vec2f", uv1: "vec2f" },
    ...maps.includes("normalMap") && { tangent: "vec4f" },
    ...vertexColors && { color: "vec4f" },
  });
  const light = model === "mirror" ? [reflection] : environment && model !== "unlit" ? [ambience] : [];
  return {
    name: `${model}Material`,
    include: [sceneData, ...light],
    bindings,
    source: /* wgsl */ `
struct Passed {
  @builtin(position) @invariant position: vec4f,
  @location(0) @interpolate(flat) material: u32,
  ${passed.map(([name, type], i) => `@location(${i + 1}) ${name}: ${type},`).join(" ")}
}
struct Point { world: vec3f, normal: vec3f, color: vec3f, metallic: f32, roughness: f32, occlusion: f32 }
${MODELS[model](environment)}

@vertex fn vertex(in: Vertex) -> Passed {
  let s = surface_of(in);
  return Passed(s.position, s.material, ${passed.map(([name]) => `s.${name}`).join(", ")});
}

@fragment fn fragment(in: Passed, @builtin(front_facing) front: bool) -> @location(0) vec4f {
  let material = materials[in.material];
  var base = material.color${vertexColors ? " * in.color" : ""};
  var emissive = material.emissive;
  var p = Point(in.world, safe_normalize(in.normal), vec3f(), material.metallic, material.roughness, 1);
  ${
      maps.map((map) =>
        `{
    let texel = textureSample(${map}, ${map}_sampler, vec4f(in.uv, in.uv1) * placing.${map}.scale + placing.${map}.offset);
    ${MAP_EFFECTS[map]}
  }`
      ).join("\n  ")
    }
  p.color = base.rgb;
  p.normal *= select(-1.0, 1.0, front);
  let color = min(shade(p, material) + emissive, vec3f(65504)); // the most that a half float holds
  ${alphaMode === "mask" ? "if (base.a < material.alpha_cutoff) { discard; }" : ""}
  return vec4f(color, ${alphaMode === "blend" ? "saturate(base.a)" : "1"});
}`,
  };
}
