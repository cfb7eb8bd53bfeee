/**
 * Copies a view's opaque objects and sky into the picture that its glass shows.
 *
 * Glass that bends or blurs looks at other pixels than its own. Where an object stands in front of the glass, those hold
 * that object, which would appear inside the glass or as a halo around itself. What it hides was never drawn, so such
 * pixels take their colour from the nearest ones in which the glass is in view.
 */

import type { Pass } from "../../graph/passes.ts";
import type { Size, Texture } from "../../graph/resources.ts";
import { fullscreenPass } from "../post/fullscreen.ts";
import type { ScenePassOptions } from "./options.ts";

/** What a mask holds where there is glass. Elsewhere it is 0. */
const HIDDEN = 0.5;
const IN_VIEW = 1;

/** Marks where the `nearest` glass is in view, and where an opaque object hides it. */
export function glassMask(
  { camera }: ScenePassOptions,
  { nearest, opaqueDepth, mask }: { nearest: Texture; opaqueDepth: Texture; mask: Texture },
): Pass {
  const depth = { texture: "2d", sample: "depth" } as const;
  return fullscreenPass("mask", {
    target: mask,
    bindings: { nearest: depth, opaque: depth },
    values: { nearest, opaque: opaqueDepth },
    dependsOn: () => [],
    source: /* wgsl */ `
fn glass_at(at: vec2i) -> f32 {
  return textureLoad(nearest, clamp(at, vec2i(), vec2i(textureDimensions(nearest)) - 1), 0);
}

// The lesser of the two steps, since one may cross an edge.
fn slope(at: vec2i, step: vec2i, glass: f32) -> f32 {
  return min(abs(glass_at(at + step) - glass), abs(glass_at(at - step) - glass));
}

@fragment fn main(in: Pixel) -> @location(0) vec4f {
  let at = vec2i(in.position.xy);
  let glass = glass_at(at);
  // The opaque depth may be from anywhere in the pixel, and a surface that lies right behind the glass must stay.
  let margin = slope(at, vec2i(1, 0), glass) + slope(at, vec2i(0, 1), glass) + 1e-6 * glass;
  let is_hidden = ${camera.reversedDepth ? -1 : 1} * (glass - textureLoad(opaque, at, 0)) > margin;
  return vec4f(select(select(${IN_VIEW}, ${HIDDEN}, is_hidden), 0, glass == ${camera.reversedDepth ? 0 : 1}));
}`,
  });
}

/** Copies a view's picture. Its edges are drawn out beyond its viewport, so that a blur takes in nothing from there. */
export function glassPicture(
  { camera, views }: ScenePassOptions,
  { source, mask, target }: { source: Texture; mask: Texture; target: Texture },
): Pass {
  const { samples } = source.resource;
  const viewport = (size: Size) => ({ bounds: views ? [0, 0, ...size] as const : camera.view(size).viewport });
  return fullscreenPass("copy", {
    target,
    bindings: {
      image: { texture: "2d", sample: "unfilterable-float", multisampled: samples > 1 },
      mask: { texture: "2d" },
      viewport: { uniform: { bounds: "vec4f" } },
    },
    values: { image: source.mip(0).samples(), mask, viewport },
    dependsOn: () => [],
    source: /* wgsl */ `
fn within_viewport(pixel: vec2f) -> vec2u {
  return vec2u(clamp(pixel, viewport.bounds.xy, viewport.bounds.xy + viewport.bounds.zw - 1));
}

// Looks around until it has found a few pixels with glass in view. Each ring is 1.41 times wider, and turned by 45 degrees.
fn filled(at: vec2u, own: vec4f) -> vec4f {
  var sum = vec4f();
  var weights = 0.0;
  var found = 0.0;
  var offset = vec2f(1, 0);
  loop {
    for (var side = 0; side < 4; side++) {
      let other = within_viewport(vec2f(at) + 0.5 + offset);
      let is_in_view = step(${(HIDDEN + IN_VIEW) / 2}, textureLoad(mask, other, 0).r);
      let weight = is_in_view / dot(offset, offset);
      sum += min(textureLoad(image, other, 0), vec4f(65504)) * weight;
      weights += weight;
      found += is_in_view;
      offset = vec2f(-offset.y, offset.x);
    }
    offset = vec2f(offset.x - offset.y, offset.x + offset.y);
    if (found >= 4 || length(offset) > max(viewport.bounds.z, viewport.bounds.w) / 2) { break; }
  }
  return select(own, sum / max(weights, 1e-20), found > 0);
}

@fragment fn main(in: Pixel) -> @location(0) vec4f {
  let at = within_viewport(in.position.xy);
  let sum = ${Array.from({ length: samples }, (_, i) => `textureLoad(image, at, ${i})`).join(" + ")};
  let own = min(sum / ${samples}, vec4f(65504));
  if (abs(textureLoad(mask, at, 0).r - ${HIDDEN}) > 0.25) { return own; }
  return filled(at, own);
}`,
  });
}
