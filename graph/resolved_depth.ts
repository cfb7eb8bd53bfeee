/**
 * WebGPU resolves no depth, so the graph draws it: each pixel gets its sample that is nearest to the camera. A mean would
 * be a depth at which there is no surface, and a farther sample would let what is hidden show through at silhouettes.
 *
 * Under reversed depth the nearest sample is the greatest. A depth is cleared to its far plane, so the clear value says
 * which way it runs.
 */

import { cannot } from "../gpu/cannot.ts";
import { formatInfo } from "../gpu/formats.ts";
import { cached } from "../gpu/memo.ts";
import { fullscreenVertex } from "../shaders/lib/fullscreen.wgsl.ts";
import type { ShaderInfo } from "../shaders/shader_info.ts";
import { read } from "./compile/accesses.ts";
import { featured } from "./compile/feature.ts";
import type { Memories } from "./compile/memories.ts";
import { type Access, featuresOf, markWritten, type Task, task } from "./compile/model.ts";
import type { DrawnTask } from "./custom/context.ts";
import { CustomPasses } from "./custom/custom.ts";
import { TextureHandle } from "./handles.ts";
import type { Texture, TextureResource } from "./resources.ts";
import type { RunFeature } from "./run/executor.ts";
import { compareVersions } from "./version.ts";

/** Whether 0 or 1 is the far plane, if that is known. */
type FarDepth = 0 | 1 | undefined;

/** Finds the sample that lies farthest from the far plane, or the first if `SIGN` is 0. */
const NEAREST = /* wgsl */ `
fn nearest(at: vec2u) -> i32 {
  var best = 0;
  for (var i = 1; i < 4; i++) {
    if (SIGN * textureLoad(depth, at, i) < SIGN * textureLoad(depth, at, best)) { best = i; }
  }
  return best;
}`;

const DEPTH = /* wgsl */ `
@fragment fn main(in: Pixel) -> @builtin(frag_depth) f32 {
  return textureLoad(depth, vec2u(in.position.xy), nearest(vec2u(in.position.xy)));
}`;

/** WGSL cannot output a stencil value, so each bit takes a draw, which discards the pixels that lack it. */
const STENCIL_BIT = /* wgsl */ `
@fragment fn main(in: Pixel) {
  if ((textureLoad(stencil, vec2u(in.position.xy), nearest(vec2u(in.position.xy))).r & BIT) == 0) { discard; }
}`;

const shaders = new Map<FarDepth, ShaderInfo[]>();

/** The shader for depth, and then one for each bit of stencil. */
function shadersFor(farDepth: FarDepth): ShaderInfo[] {
  const shared = `const SIGN = ${farDepth === undefined ? 0 : 2 * farDepth - 1};${NEAREST}`;
  const common = { name: "resolve depth", include: [fullscreenVertex] };
  const depth = { texture: "2d", sample: "depth", multisampled: true } as const;
  const bits = [1, 2, 4, 8, 16, 32, 64, 128].map((bit): ShaderInfo => ({
    ...common,
    bindings: { depth, stencil: { ...depth, sample: "uint" } },
    depth: "off",
    stencil: { passOp: "replace", reference: bit, writeMask: bit },
    source: `const BIT = ${bit};${shared}${STENCIL_BIT}`,
  }));
  return [{ ...common, bindings: { depth }, depth: "always", source: shared + DEPTH }, ...bits];
}

/** The writes that have gone into what `read` names, latest first. */
function writesBefore({ memory, version }: Access, tasks: readonly Task[]): { writer: Task; write: Access }[] {
  const isBefore = (write: Access) =>
    write.writes && write.memory === memory && compareVersions(write.version, version) <= 0;
  return tasks.flatMap((writer) => writer.accesses.filter(isBefore).map((write) => ({ writer, write })))
    .sort((a, b) => compareVersions(b.write.version, a.write.version));
}

/** The task that resolves `depth` into `resolve`. Stencil comes from the same sample. */
function resolveTask(
  depth: Texture,
  resolve: Texture,
  { tasks, memories }: { tasks: readonly Task[]; memories: Memories },
): DrawnTask {
  const name = `make ${memories.of(resolve).name}`;
  const source = read(memories, depth, { pass: name, key: "depth" });
  const target = {
    ...read(memories, resolve, { pass: name, role: "depth" }),
    writes: true,
    loads: false,
    clear: [1, 0],
  };
  markWritten(target);
  const writes = writesBefore(source, tasks);
  const clear = writes.find(({ write }) => !write.loads)?.write.clear;
  const farDepth = clear && (clear[0] < 0.5 ? 0 : 1);
  const all = cached(shaders, farDepth, () => shadersFor(farDepth));
  // In a spread group it takes its writer's turn, so that the group's own readers get this round's depth.
  const hold = writes[0]?.writer.hold;
  return {
    ...task(name, "resolve", undefined, [target, source]),
    hold: hold?.spread ? hold : undefined,
    run(pass, _, context) {
      for (const shader of formatInfo(depth.format).stencil ? all : all.slice(0, 1)) {
        context.use(shader, { depth, stencil: depth });
        pass.draw(3);
      }
    },
  };
}

function declareResolve(depth: Texture): Texture {
  const { resource, version } = depth;
  const { name, format, dimension, size, scale, dynamicScale } = resource;
  const feature: RunFeature = {
    implied: (tasks, memories) => [resolveTask(depth, resolve, { tasks, memories })],
    Extension: CustomPasses,
  };
  const resolve: Texture = new TextureHandle({
    name: `${name} (${version.join() === "0" ? "" : `version ${version.join(".")} `}resolved)`,
    format,
    dimension,
    size,
    scale,
    dynamicScale,
    mips: 1,
    layers: 1,
    samples: 1,
    // The depth's own are those of its dynamic scale.
    ...featured(feature, ...featuresOf(resource)),
  });
  return resolve;
}

/** By the multisampled depth, and then by its version. */
const resolves = new WeakMap<TextureResource, Map<string, Texture>>();

/**
 * A multisampled depth with one sample a pixel: the one nearest to the camera, with its stencil. A pass can sample it,
 * copy it, or test it beside a single-sample colour. The graph resolves each version once, however many passes ask.
 * A depth that has one sample already is returned as it is.
 *
 * @example
 * ```ts
 * import { copyPass, resolvedDepth, texture } from "@passgraph/core";
 *
 * const depth = texture("depth", { format: "depth32float", samples: 4 });
 * const kept = texture("kept", { format: "depth32float" });
 * const pass = copyPass("keep", { source: resolvedDepth(depth), target: kept });
 * ```
 */
export function resolvedDepth(depth: Texture): Texture {
  if (depth?.kind !== "texture" || !formatInfo(depth.format).depth) {
    throw cannot(
      `resolve "${depth?.name}": it is no depth texture. A colour is resolved for any pass that reads it.`,
      depth?.resource?.name,
    );
  }
  const { resource, version, history } = depth;
  if (resource.samples === 1) return depth;
  const resolve = cached(cached(resolves, resource, () => new Map()), version.join(), () => {
    const inThisFrame = Object.assign(depth.samples(), { history: false, name: depth.name.replace(/\.previous$/, "") });
    return declareResolve(inThisFrame);
  });
  return history ? resolve.previous() : resolve;
}
