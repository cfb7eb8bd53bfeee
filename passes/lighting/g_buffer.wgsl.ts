import { viewData } from "../../shaders/lib/view.wgsl.ts";
import { type ShaderInfo, shaderInfo } from "../../shaders/shader_info.ts";

/**
 * Reads what `scenePass` wrote. `g_buffer_point(pixel, depth, albedo, normal, material, emissive)` makes a `Point` of the
 * texels at a fragment's `position.xy`, and `relative_at(pixel, depth)` gives just its position, less `view.origin`.
 */
export const gBuffer: ShaderInfo = /* @__PURE__ */ shaderInfo({
  name: "gBuffer",
  group: "scene",
  include: [viewData],
  bindings: { unprojection: { uniform: { matrix: "mat4x4f", viewport: "vec4f" } } },
  source: /* wgsl */ `
fn relative_at(pixel: vec2f, depth: f32) -> vec3f {
  let uv = (pixel - unprojection.viewport.xy) / unprojection.viewport.zw;
  let position = unprojection.matrix * vec4f(2 * uv.x - 1, 1 - 2 * uv.y, depth, 1);
  return position.xyz / max(position.w, 1e-12); // the far plane may lie at infinity
}

fn g_buffer_point(pixel: vec2f, depth: f32, albedo: vec4f, normal: vec3f, material: vec4f, emissive: vec3f) -> Point {
  var p = point_at(relative_at(pixel, depth), normal);
  p.pixel = pixel;
  p.albedo = albedo.rgb;
  p.alpha = albedo.a;
  p.occlusion = material.r;
  p.roughness = material.g;
  p.metallic = material.b;
  p.normal_step = select(0, 4 * (1 - material.a) * (1 - material.a), material.a > 0.5);
  p.emissive = emissive;
  return p;
}`,
});
