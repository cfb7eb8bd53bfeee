import type { ShaderInfo } from "../../../shaders/shader_info.ts";

/** The frame of maps in tangent space. */
export const tangentFunctions: ShaderInfo = {
  name: "tangents",
  source: /* wgsl */ `
fn tangent_frame(normal: vec3f, tangent: vec4f) -> mat3x3f {
  return mat3x3f(tangent.xyz, cross(normal, tangent.xyz) * tangent.w, normal);
}

// The tangent that a mesh would store for some UVs, from how they change across the screen.
fn derived_tangent(position: vec3f, uv: vec2f, normal: vec3f) -> vec4f {
  let uv_right = dpdx(uv);
  let uv_down = dpdy(uv);
  let side = sign(uv_right.x * uv_down.y - uv_down.x * uv_right.y);
  let along_u = (dpdx(position) * uv_down.y - dpdy(position) * uv_right.y) * side;
  let along_v = (dpdy(position) * uv_right.x - dpdx(position) * uv_down.x) * side;
  let unit_normal = safe_normalize(normal);
  let tangent = safe_normalize(along_u - unit_normal * dot(along_u, unit_normal));
  // The bitangent points up the map, against v.
  return vec4f(tangent, select(-1.0, 1.0, dot(cross(normal, tangent), along_v) < 0));
}`,
};
