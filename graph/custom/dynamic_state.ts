/**
 * Passes that share a GPU pass each start from the state that one of their own would give them. Setting all of that again
 * costs more than most passes' own draws, so the encoder is watched, and only what a pass has changed is put back.
 */

import type { Size } from "../resources.ts";

const DEFAULTS = {
  setViewport: ([width, height]: Size) => [0, 0, width, height, 0, 1],
  setScissorRect: ([width, height]: Size) => [0, 0, width, height],
  setStencilReference: () => [0],
  setBlendConstant: () => [[0, 0, 0, 0]],
};

type Setter = keyof typeof DEFAULTS;

/** An encoder that notes which of its setters have been called. */
export interface WatchedEncoder extends GPURenderPassEncoder {
  changed: Setter[];
}

function watching(setter: Setter) {
  return function (this: WatchedEncoder, ...values: unknown[]): undefined {
    if (!this.changed.includes(setter)) this.changed.push(setter);
    Object.getPrototypeOf(this)[setter].apply(this, values);
  };
}

const setViewport = /* @__PURE__ */ watching("setViewport");
const setScissorRect = /* @__PURE__ */ watching("setScissorRect");
const setStencilReference = /* @__PURE__ */ watching("setStencilReference");
const setBlendConstant = /* @__PURE__ */ watching("setBlendConstant");

/** Starts to watch an encoder. */
export function watchState(encoder: GPURenderPassEncoder): WatchedEncoder {
  // `Object.assign` is several times slower on an object of the platform.
  const watched = encoder as WatchedEncoder;
  watched.setViewport = setViewport;
  watched.setScissorRect = setScissorRect;
  watched.setStencilReference = setStencilReference;
  watched.setBlendConstant = setBlendConstant;
  watched.changed = [];
  return watched;
}

/** Puts back the viewport, scissor, stencil reference and blend constant, as far as they have been set. */
export function restoreState(encoder: WatchedEncoder, size: Size): void {
  const { changed } = encoder;
  for (let i = 0; i < changed.length; i++) Reflect.apply(encoder[changed[i]], encoder, DEFAULTS[changed[i]](size));
  changed.length = 0;
}
