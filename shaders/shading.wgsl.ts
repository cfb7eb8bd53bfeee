/** How the built-in materials turn a `Point` into light. Each model gives `fn shade(p: Point) -> vec3f`. */

const UNLIT = /* wgsl */ `
fn shade(p: Point) -> vec3f { return p.color; }`;

const MIRROR = /* wgsl */ `
fn shade(p: Point) -> vec3f {
  let direction = probe_direction(p.world, reflect(-p.eye, p.normal));
  return p.color * textureSample(probe, probe_sampler, direction).rgb * surroundings.intensity;
}`;

// The two lit models add the light from all around, `around(p)`, to that of each light, `direct(p, light)`.

const ALL_LIGHTS = /* wgsl */ `
fn shade(p: Point) -> vec3f {
  var sum = around(p) * p.occlusion;
  for (var i = 0u; i < view.light_count; i++) { sum += direct(p, incoming(i, p.world)); }
  return sum;
}`;

// A lone directional light needs no loop and no look-up.
const SUN_ONLY = /* wgsl */ `
fn shade(p: Point) -> vec3f { return around(p) * p.occlusion + direct(p, Incoming(view.to_sun, view.sun)); }`;

const AMBIENT = /* wgsl */ `
fn around(p: Point) -> vec3f { return p.color * view.ambient; }`;

const IRRADIANCE = /* wgsl */ `
fn around(p: Point) -> vec3f { return p.color * diffuse_light(p.normal); }`;

const SPLIT_SUM = /* wgsl */ `
// What is reflected at once, and what after several bounces among the facets (Fdez-Aguera, 2019).
fn reflectance(f0: vec3f, table: vec2f) -> array<vec3f, 2> {
  let once = f0 * table.x + table.y;
  let missing = 1 - table.x - table.y;
  let mean = f0 + (1 - f0) / 21;
  return array(once, missing * once * mean / (1 - mean * missing));
}

fn around(p: Point) -> vec3f {
  let table = textureSampleLevel(brdf, probe_sampler, vec2f(dot(p.normal, p.eye), p.roughness), 0).rg;
  // A rough surface's lobe leans from the mirror direction toward the normal.
  let direction = probe_direction(p.world, mix(reflect(-p.eye, p.normal), p.normal, p.roughness * p.roughness));
  let mip = p.roughness * f32(textureNumLevels(probe) - 1);
  let glossy = textureSampleLevel(probe, probe_sampler, direction, mip).rgb * surroundings.intensity;
  let coat = reflectance(vec3f(0.04), table);
  let metal = reflectance(p.color, table);
  let scattered = mix(coat[1] + p.color * (1 - coat[0] - coat[1]), metal[1], p.metallic);
  return mix(coat[0], metal[0], p.metallic) * glossy + scattered * diffuse_light(p.normal);
}`;

const BLINN_PHONG = /* wgsl */ `
fn direct(p: Point, light: Incoming) -> vec3f {
  let facing = max(dot(p.normal, light.to_light), 0);
  let highlight = pow(max(dot(p.normal, safe_normalize(light.to_light + p.eye)), 1e-6), p.shininess);
  return light.color * (p.color * facing + p.specular * (highlight * saturate(facing * 16)));
}`;

// glTF's model: GGX with height-correlated masking, over a Lambertian base. Pi is part of the light's intensity.
const GGX = /* wgsl */ `
fn direct(p: Point, light: Incoming) -> vec3f {
  let alpha = max(p.roughness * p.roughness, 0.002);
  let a2 = alpha * alpha;
  let between = safe_normalize(light.to_light + p.eye);
  let nv = clamp(dot(p.normal, p.eye), 1e-4, 1);
  let nl = saturate(dot(p.normal, light.to_light));
  let nh = saturate(dot(p.normal, between));
  let spread = max(nh * nh * (a2 - 1) + 1, a2);
  let masking = 0.5 / (nl * sqrt(nv * nv * (1 - a2) + a2) + nv * sqrt(nl * nl * (1 - a2) + a2));
  let gloss = a2 / (spread * spread) * masking;
  let grazing = pow(max(1 - dot(p.eye, between), 1e-6), 5);
  let dielectric = mix(p.color, vec3f(gloss), 0.04 + 0.96 * grazing);
  return light.color * nl * mix(dielectric, gloss * mix(p.color, vec3f(1), grazing), p.metallic);
}`;

/** What decides how a point is shaded. */
export interface Shading {
  readonly model: "unlit" | "mirror" | "lit" | "pbr";
  readonly environment: boolean;
  /** Whether the only light, if any, is directional. */
  readonly sunOnly: boolean;
}

/** The WGSL of a model. */
export function shadingSource({ model, environment, sunOnly }: Shading): string {
  if (model === "unlit" || model === "mirror") return model === "unlit" ? UNLIT : MIRROR;
  const [around, direct] = model === "lit" ? [IRRADIANCE, BLINN_PHONG] : [SPLIT_SUM, GGX];
  return (environment ? around : AMBIENT) + direct + (sunOnly ? SUN_ONLY : ALL_LIGHTS);
}
