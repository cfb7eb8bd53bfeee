/**
 * Blends the probes that reach a point.
 *
 * A probe reaches all of its box, and fades out beyond it. Among those that reach a point, each counts by the inverse fourth
 * power of its distance, less a share of the greatest such weight. So far probes drop out with no seam, and cost no sample.
 */

import { viewData } from "../../shaders/lib/view.wgsl.ts";
import { type ShaderInfo, shaderInfo } from "../../shaders/shader_info.ts";
import type { Value } from "../../shaders/struct.ts";

/** As many as a mask has bits. */
export const MOST_PROBES = 32;

/** Its positions are relative to the view's origin. */
const PROBE = {
  position: "vec3f",
  /** 0 if it has no box. */
  inverse_fade: "f32",
  box_min: "vec3f",
  box_max: "vec3f",
} as const;
export type ProbeUniform = Value<typeof PROBE>;

const SOURCE = /* wgsl */ `
// Behind a wall that the box ends at, a surface faces away from the box. So for those it fades nine times as fast, and from
// a little above the surface, which takes a wall of no thickness past the end of the fade.
fn probe_reach(p: Point, i: u32) -> f32 {
  let probe = probes.list[i];
  let lifted = p.normal / 8;
  let gap = max((p.relative - probe.box_max) * probe.inverse_fade + lifted, vec3f()) +
    min((p.relative - probe.box_min) * probe.inverse_fade + lifted, vec3f());
  let outside = length(gap) + 8 * max(dot(gap, p.normal), 0);
  return select(1, 1 - smoothstep(0.0, 1.0, outside), probe.inverse_fade > 0);
}

// The fourth root of the inverse of its weight, which fits a float at any scale.
fn probe_remoteness(p: Point, i: u32, reach: f32) -> f32 {
  return max(distance(p.relative, probes.list[i].position), 1e-18) * inverseSqrt(sqrt(max(reach, 1e-12)));
}

// Where the ray meets the box, as the probe saw it.
fn probe_direction(p: Point, i: u32, ray: vec3f) -> vec3f {
  let probe = probes.list[i];
  let start = clamp(p.relative, probe.box_min, probe.box_max);
  let lengths = abs(select(probe.box_min, probe.box_max, ray >= vec3f()) - start) / max(abs(ray), vec3f(1e-9));
  let along_axes = select(lengths, vec3f(3e38), abs(ray) < vec3f(1e-9));
  let hit = start + ray * min(along_axes.x, min(along_axes.y, along_axes.z));
  return select(ray, hit - probe.position, probe.inverse_fade > 0);
}

fn blended_probes(p: Point, ray: vec3f, mip: f32, light: vec3f) -> vec3f {
  var reaching = 0u;
  var nearest = 3e38;
  var missed = 1.0;
  for (var i = 0u;; i++) {
    let reach = probe_reach(p, i);
    reaching |= u32(reach > 0) << i;
    nearest = select(nearest, min(nearest, probe_remoteness(p, i, reach)), reach > 0);
    missed *= 1 - reach;
    if (i + 1 == PROBE_COUNT) { break; }
  }
  if (reaching == 0) { return light; }

  var sum = vec4f();
  var total = 0.0;
  loop {
    let i = firstTrailingBit(reaching) & 31;
    let closeness = nearest / probe_remoteness(p, i, probe_reach(p, i));
    let weight = closeness * closeness * closeness * closeness - 0.05;
    if (weight > 0) {
      sum += weight * textureSampleLevel(cubes, cubes_sampler, probe_direction(p, i, ray), i, mip);
      total += weight;
    }
    reaching &= reaching - 1;
    if (reaching == 0) { break; }
  }
  // The cubes are opaque, unless their passes are switched off.
  let seen = sum * ((1 - missed) / total);
  return seen.rgb + light * saturate(1 - seen.a);
}

fn indirect_specular(p: Point, ray: vec3f, roughness: f32, light: vec3f) -> vec3f {
  return blended_probes(p, ray, specular_mip(p, roughness, textureNumLevels(cubes)), light);
}

fn indirect_mirror(p: Point, ray: vec3f, light: vec3f) -> vec3f { return indirect_specular(p, ray, 0, light); }`;

const pieces: ShaderInfo[] = [];

/** The `Lighting` piece for so many probes. */
export function probeReflection(count: number): ShaderInfo {
  pieces[count] ??= shaderInfo({
    name: "reflectionProbes",
    include: [viewData],
    bindings: {
      cubes: { texture: "cube-array" },
      cubes_sampler: { sampler: "linear" },
      probes: { uniform: { list: [PROBE, count] } },
    },
    source: `const PROBE_COUNT = ${count}u;${SOURCE}`,
  });
  return pieces[count];
}
