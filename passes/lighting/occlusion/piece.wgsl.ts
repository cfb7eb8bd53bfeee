import { viewData } from "../../../shaders/lib/view.wgsl.ts";
import { type ShaderInfo, shaderInfo } from "../../../shaders/shader_info.ts";
import { occlusionTexel, TEXELS } from "./texel.wgsl.ts";

/**
 * Gives a point the occlusion of the nearby texels that lie at its own distance. That is a depth-aware upsample, and it
 * also serves each surface in a multisampled pixel, and gives glass nothing of what lies behind it.
 */
function pieceFor(stride: number): ShaderInfo {
  return shaderInfo({
    name: "ambientOcclusion",
    include: [viewData, occlusionTexel],
    bindings: { texels: TEXELS },
    source: /* wgsl */ `
// A point's distance, and by how many texels' widths that may change from one texel to the next.
struct Surface { distance: f32, slack: f32 }

// A texel's weighted occlusion, and its weight.
fn tap(at: vec2i, surface: Surface, nearness: f32) -> vec2f {
  let texel = unpack_texel(textureLoad(texels, clamp(at, vec2i(), vec2i(textureDimensions(texels)) - 1), 0).xy);
  let fit = saturate(3 - 2 * abs(texel.distance - surface.distance) / max(texel.tolerance * surface.slack, 1e-30));
  return vec2f(texel.occlusion, 1) * (fit * (nearness + 0.01));
}

fn occlusion_at(p: Point) -> f32 {
  let eye = view.relative_eye;
  let distance = select(-dot(eye.xyz, p.relative), (view.relative_clip * vec4f(p.relative, 1)).w, eye.w > 0);
  let facing = clamp(dot(p.face_normal, p.to_eye), 0.02, 1);
  let surface = Surface(distance, 1 + 1.5 * sqrt(1 - facing * facing) / facing);
  let place = floor(p.pixel) / ${stride};
  let t = fract(place);
  var at = vec2i(place);
  var sum = vec2f();
  // At an edge, a surface may cover none of the four texels from here on. Those before are then tried.
  loop {
    sum = tap(at, surface, (1 - t.x) * (1 - t.y)) + tap(at + vec2i(1, 0), surface, t.x * (1 - t.y)) +
      tap(at + vec2i(0, 1), surface, (1 - t.x) * t.y) + tap(at + 1, surface, t.x * t.y);
    if ((sum.y > 0) | (at.x < i32(place.x))) { break; }
    at -= 1;
  }
  return sum.x / max(sum.y, 0.002);
}

fn blocked(p: Point) -> f32 { return saturate(occlusion_at(p)); }`,
  });
}

const pieces = /* @__PURE__ */ new Map<number, ShaderInfo>();

/** The piece for texels that are `stride` pixels wide. Equal ones are one object, and so share their shaders. */
export function occlusionPiece(stride: number): ShaderInfo {
  if (!pieces.has(stride)) pieces.set(stride, pieceFor(stride));
  return pieces.get(stride)!;
}
