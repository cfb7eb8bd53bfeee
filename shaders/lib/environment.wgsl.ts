import { type ShaderInfo, shaderInfo } from "../shader_info.ts";
import { microfacets } from "./brdf.wgsl.ts";
import { viewData } from "./view.wgsl.ts";

/** The uniform `environment`. Its positions are relative to the view's origin. */
export const ENVIRONMENT = {
  /** The cosine and the sine of its rotation about +Y. */
  rotation: "vec2f",
  intensity: "f32",
  /** How far outside the box a surface may lie and still count as in it, as a floor does. 0 if there is no box. */
  margin: "f32",
  box_min: "vec3f",
  box_max: "vec3f",
  /** Where in the box the cube was captured. */
  position: "vec3f",
} as const;

/** The cube that a surface reflects, which is all that a mirror needs. */
export const reflection: ShaderInfo = /* @__PURE__ */ shaderInfo({
  name: "reflection",
  group: "environment",
  include: [viewData],
  bindings: {
    environment_specular: { texture: "cube" },
    environment_sampler: { sampler: "linear" },
    environment: { uniform: ENVIRONMENT },
  },
  source: /* wgsl */ `
// False spares the work of projecting onto a box that is not there.
override ENVIRONMENT_HAS_BOX = true;

fn into_environment(d: vec3f) -> vec3f {
  let r = environment.rotation;
  return vec3f(r.x * d.x - r.y * d.z, d.y, r.y * d.x + r.x * d.z);
}

// Where to sample for a ray from a point. Inside a box, that is where the ray meets the wall, as the probe saw it.
fn reflection_direction(p: Point, ray: vec3f) -> vec3f {
  if (!ENVIRONMENT_HAS_BOX) { return into_environment(ray); }
  let walls = select(environment.box_min, environment.box_max, ray > vec3f());
  let reach = abs(walls - p.relative) / max(abs(ray), vec3f(1e-9));
  let hit = p.relative + ray * min(reach.x, min(reach.y, reach.z));
  let outside = abs(clamp(p.relative, environment.box_min, environment.box_max) - p.relative);
  return into_environment(select(ray, hit - environment.position, all(outside < vec3f(environment.margin))));
}`,
});

/**
 * An environment's light. `pbr_environment(point)` is what a `Point` of a `pbrMaterial` sends to the eye of it, before
 * occlusion, and `diffuse_light(normal)` what a white matte surface does.
 */
export const environmentLight: ShaderInfo = /* @__PURE__ */ shaderInfo({
  name: "environmentLight",
  group: "environment",
  include: [reflection, microfacets],
  bindings: { environment_irradiance: { texture: "cube" }, environment_brdf: { texture: "2d" } },
  source: /* wgsl */ `
fn diffuse_light(normal: vec3f) -> vec3f {
  return textureSampleLevel(environment_irradiance, environment_sampler, into_environment(normal), 0).rgb *
    environment.intensity;
}

// What a GGX lobe about a ray gathers.
fn specular_light(p: Point, ray: vec3f, roughness: f32) -> vec3f {
  let mip = specular_mip(p, roughness, textureNumLevels(environment_specular));
  return textureSampleLevel(environment_specular, environment_sampler, reflection_direction(p, ray), mip).rgb *
    environment.intensity;
}

// A rough surface's lobe leans from the mirror direction toward the normal.
fn specular_ray(p: Point) -> vec3f { return mix(reflect(-p.to_eye, p.normal), p.normal, p.roughness * p.roughness); }

fn tabled_dfg(n_dot_v: f32, roughness: f32) -> vec2f {
  return textureSampleLevel(environment_brdf, environment_sampler, vec2f(n_dot_v, roughness), 0).rg;
}

// The split-sum approximation. Light that has bounced more than once among the facets counts as diffuse.
fn pbr_indirect(p: Point, specular: vec3f, diffuse: vec3f) -> vec3f {
  let dfg = tabled_dfg(dot(p.normal, p.to_eye), p.roughness);
  let f0 = vec3f(DIELECTRIC_F0);
  let coat = single_scattering(f0, dfg);
  let metal = single_scattering(p.albedo, dfg);
  let coat_scattered = coat * (multiple_scattering_gain(f0, dfg) - 1) + diffuse_albedo(p.albedo, dfg);
  let metal_scattered = metal * (multiple_scattering_gain(saturate(p.albedo), dfg) - 1);
  return mix(coat, metal, p.metallic) * specular + mix(coat_scattered, metal_scattered, p.metallic) * diffuse;
}

fn pbr_environment(p: Point) -> vec3f {
  return pbr_indirect(p, specular_light(p, specular_ray(p), p.roughness), diffuse_light(p.normal));
}`,
});
