/**
 * Render bundles that cannot go stale.
 *
 * A bundle has an arena of its own, so its uniforms lie at the same offsets in every frame, and may change without a new
 * bundle. Those of the pieces that the pass has bound lie in another, which all its bundles share, and are written again
 * even when `record` is not called.
 */

import { Arena } from "../../gpu/arena.ts";
import { GraphError } from "../../gpu/error.ts";
import { imageRevision } from "../../gpu/image_revision.ts";
import { cached } from "../../gpu/memo.ts";
import type { Program } from "../../shaders/pipeline_cache.ts";
import type { Shader } from "../../shaders/shader.ts";
import type { ShaderInfo } from "../../shaders/shader_info.ts";
import type { ImageRequest, PassState, RenderContext } from "../context.ts";
import type { Context, Diversion } from "../custom/context.ts";
import type { NamedResources } from "../custom/named_resources.ts";
import { PieceBindings } from "../custom/piece_bindings.ts";
import type { StateEntry } from "../custom/state_store.ts";
import { ImageTexture } from "../run/image_texture.ts";
import { CommandList, type DrawEncoder, type EncodedPart, sameValues } from "./command_list.ts";

/** Describes a render bundle. */
export interface BundleOptions {
  /** Tells it from the pass's other bundles. */
  readonly name: string;
  /**
   * Everything that `record` looks at, besides the pass's resources, targets and bound pieces, its images and its
   * shaders. With it, `record` is called only when one of these has changed. Without it, in every run of the pass.
   */
  readonly dependsOn?: readonly unknown[];
  /** Records the draws. The pass's context works here, and sets its shaders in the bundle. */
  record(bundle: DrawEncoder): void;
}

/** What a bundle is kept under: its pass and its name. */
interface BundleKey {
  readonly runner: Context;
  readonly name: string;
  /** The latest run of the pass that drew it. */
  run: number;
}

const keys = new WeakMap<Context, Map<string, BundleKey>>();

/** A name that one run draws twice gives two bundles, since each has its own uniforms. */
function keyOf(runner: Context, name: string): BundleKey {
  const key = cached(cached(keys, runner, () => new Map()), name, () => ({ runner, name, run: -1 }));
  if (key.run === runner.runs) return keyOf(runner, `${name} again`);
  key.run = runner.runs;
  return key;
}

/** The pieces that a pass has bound, for its bundles. They are laid out and uploaded once, however many bundles follow. */
class BoundPieces implements PassState {
  bindings!: PieceBindings;
  readonly #arena: Arena;
  readonly #runner: Context;
  #outer: PieceBindings | undefined;
  #run = -1;
  #revision = -1;
  #inputs: readonly unknown[] = [];

  constructor(device: GPUDevice, runner: Context) {
    this.#arena = new Arena(device);
    this.#runner = runner;
  }

  get gpuObjects(): GPUBuffer[] {
    return this.#arena.chunks.map(({ buffer }) => buffer);
  }

  /** Takes them as they are now. Returns all that their bind groups and offsets follow from. */
  update(): readonly unknown[] {
    const { runs, parts: { declared, bindings: outer, services } } = this.#runner;
    if (outer !== this.#outer) this.bindings = new PieceBindings(services.binder, this.#arena, declared);
    this.#outer = outer;
    if (runs !== this.#run) {
      this.#arena.reset();
      this.bindings.restart();
    } else if (outer.pieceRevision === this.#revision) return this.#inputs;
    this.#inputs = this.bindings.inherit(outer);
    this.#arena.flush();
    this.#run = runs;
    this.#revision = outer.pieceRevision;
    return this.#inputs;
  }

  [Symbol.dispose](): void {
    this.#arena[Symbol.dispose]();
  }
}

/** One bundle of one pass, with all that it was recorded from. */
class KeptBundle implements PassState, Diversion {
  readonly arena: Arena;
  bindings!: PieceBindings;
  readonly #key: BundleKey;
  readonly #commands = new CommandList();
  #declared: NamedResources | undefined;
  #parts: EncodedPart[] = [];
  /** The targets that the parts were encoded for. */
  #targets = "";
  /** What the latest whole recording depended on. */
  #inputs: readonly unknown[] | undefined;
  readonly #states = new Map<StateEntry, number | undefined>();
  /** The shaders that can change by themselves. One that shows a video always has. */
  readonly #shaders = new Map<ShaderInfo, Program | undefined>();

  constructor(device: GPUDevice, key: BundleKey) {
    this.#key = key;
    this.arena = new Arena(device);
  }

  get encoder(): GPURenderPassEncoder {
    return this.#commands as DrawEncoder as GPURenderPassEncoder;
  }

  get gpuObjects(): GPUBuffer[] {
    return this.arena.chunks.map(({ buffer }) => buffer);
  }

  /** After a failed frame, what it holds may be what failed. */
  revise(): void {
    this.#inputs = undefined;
    this.#targets = "";
  }

  usedShader(info: ShaderInfo, { live, showsVideo, program }: Shader): void {
    if (live || showsVideo) this.#shaders.set(info, showsVideo ? undefined : program);
  }

  usedState(entry: StateEntry): void {
    this.#states.set(entry, entry.revision);
  }

  /** Brings it up to date, and gives its parts. */
  update({ dependsOn, record }: BundleOptions): readonly EncodedPart[] {
    const { runner } = this.#key;
    const { task, declared, services } = runner.parts;
    if (declared !== this.#declared) this.bindings = new PieceBindings(services.binder, this.arena, declared);
    this.#declared = declared;
    this.arena.reset();
    this.bindings.restart();
    const bound = runner.state(BoundPieces, runner, 0);
    const pieces = bound.update();
    this.bindings.share(bound.bindings);
    const sizes = [...runner.size, ...runner.scaled?.sides ?? []];
    const inputs = dependsOn && [task, ...sizes, ...Object.values(declared.byKey), ...pieces, ...dependsOn];
    const isKept = inputs && this.#inputs && sameValues(inputs, this.#inputs) && this.#askAgain();
    if (!isKept) {
      this.#inputs = undefined;
      this.#record(record);
      this.#inputs = inputs;
    }
    this.arena.flush();
    return this.#parts;
  }

  /** Asks for the state and the shaders of the last recording, which keeps them. Says whether all are as they were. */
  #askAgain(): boolean {
    const { runner } = this.#key;
    for (const [info, program] of this.#shaders) if (runner.shaderOf(info).program !== program) return false;
    for (const [entry, revision] of this.#states) {
      const { Type, key, value } = entry;
      const latest = Type === ImageTexture ? imageRevision((key as ImageRequest).image) : revision;
      if (entry.revision !== revision || latest !== revision) return false;
      if (runner.state(Type, key as never, revision) !== value) return false;
    }
    return true;
  }

  #record(record: BundleOptions["record"]): void {
    const { runner, name } = this.#key;
    this.#states.clear();
    this.#shaders.clear();
    this.#commands.restart();
    runner.divert(this, () => record(this.#commands));
    const targets = JSON.stringify(runner.targets);
    // An observer sees only what is encoded in its frame.
    if (!this.#commands.finish() && targets === this.#targets && !runner.parts.services.observer) return;
    this.#parts = this.#commands.encode(runner.device, runner.targets, name);
    this.#targets = targets;
  }

  [Symbol.dispose](): void {
    const { runner, name } = this.#key;
    keys.get(runner)!.delete(name);
    this.arena[Symbol.dispose]();
  }
}

/** History that is swapped lies in two objects by turns, so a pass that uses it has a bundle for each. */
function bundleFor(runner: Context, name: string): KeptBundle {
  const { declared } = runner.parts;
  const alternates = Object.values(declared.byKey).some((object) => declared.partnerOf(object) !== object);
  const names = alternates ? [name, `${name} in odd frames`] : [name];
  return names.map((each) => runner.state(KeptBundle, keyOf(runner, each), 0))[runner.frame % names.length];
}

/**
 * Draws through a render bundle, which the graph keeps, and makes again when its commands or the pass's targets change.
 * Give what changes in every frame, such as a camera, to `context.bind` beforehand: new uniforms need no new bundle.
 * Like `executeBundles`, it leaves the pass with no pipeline and no buffers set.
 *
 * @example
 * ```ts
 * import { drawBundle, fullscreenVertex, renderPass, shaderInfo, texture } from "@passgraph/core";
 *
 * const source = "@fragment fn main() -> @location(0) vec4f { return vec4f(0.001); }";
 * const haze = shaderInfo({ include: [fullscreenVertex], blend: "additive", source });
 * const pass = renderPass("layers", {
 *   color: [texture("color", { format: "rgba16float" })],
 *   run(pass, _, context) {
 *     drawBundle(pass, context, {
 *       name: "haze",
 *       dependsOn: [],
 *       record(bundle) {
 *         context.use(haze, {});
 *         for (let i = 0; i < 1000; i++) bundle.draw(3);
 *       },
 *     });
 *   },
 * });
 * ```
 */
export function drawBundle(pass: GPURenderPassEncoder, context: RenderContext, options: BundleOptions): void {
  const { name, dependsOn = [], record } = options;
  if (typeof name !== "string" || !Array.isArray(dependsOn) || typeof record !== "function") {
    const fix = "Give it a name, a record function, and as dependsOn an array or nothing.";
    throw new GraphError("invalid", `Cannot draw the bundle "${name}". ${fix}`);
  }
  if (context.preparing) return record(pass);
  (context as Context).preventReplay();
  const kept = bundleFor(context as Context, name);
  for (const { stencil, bundle } of kept.update(options)) {
    if (stencil) {
      // wgpu passes a reference on only while the pass's own pipeline uses one.
      pass.setPipeline(stencil.pipeline);
      pass.setStencilReference(stencil.reference);
    }
    pass.executeBundles([bundle]);
  }
}
