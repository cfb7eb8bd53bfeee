/** Passes and groups, as data. */

import type { EncoderContext, PassContext, RenderContext } from "./context.ts";
import type { Buffer, Handle, Size, Texture } from "./resources.ts";

/** Red, green, blue and alpha. */
export type ClearColor = readonly [number, number, number, number];

/** A colour attachment. It is cleared when it is a first version or names `clear`, and loaded otherwise. */
export type ColorTarget = Texture | {
  readonly target: Texture;
  /** A function is asked each frame, and each new answer takes a new plan. */
  readonly clear?: ClearColor | (() => ClearColor);
};

/** A depth attachment: written, and cleared (to 1) or loaded as a colour is; or only tested. */
export type DepthTarget =
  | Texture
  | { readonly target: Texture; readonly clear?: number; readonly clearStencil?: number }
  | { readonly test: Texture };

/** Storage that a pass writes. A first version starts as zeros, unless the pass promises to `overwrite` all of it. */
export type StorageTarget = Handle | { readonly target: Handle; readonly overwrite: boolean };

/** What a pass reads, under names of your choice. */
export type Reads = Readonly<Record<string, Handle>>;

/** The storage that a pass writes, under names of your choice. */
export type Writes = Readonly<Record<string, StorageTarget>>;

/** The GPU objects behind a pass's `reads` and `writes`. */
export type Resolved<Named> = {
  readonly [Name in keyof Named]: Named[Name] extends Buffer | { readonly target: Buffer } ? GPUBuffer : GPUTextureView;
};

/** A texture in the form that WebGPU's copies take, at the first mip and layer that its handle names. */
export interface TextureLocation {
  /** The whole texture. It may be another one after a change of plan. */
  readonly texture: GPUTexture;
  /** The handle's first mip. */
  readonly mipLevel: number;
  /** The top left corner of the handle's first layer. */
  readonly origin: [x: number, y: number, layer: number];
  /** A view of the handle's mips and layers. */
  readonly view: GPUTextureView;
}

/** The GPU objects behind the `reads` and `writes` of a pass that records its own commands. */
export type Located<Named> = {
  readonly [Name in keyof Named]: Named[Name] extends Buffer | { readonly target: Buffer } ? GPUBuffer
    : TextureLocation;
};

/** Says whether passes may run in this frame. `memo` is the function's own, one for each graph. */
export type Gate = (frame: number, memo: Record<string, unknown>) => boolean;

/** How a pass that reads history comes to rest. */
export interface Settle {
  /**
   * Promises that its result stops changing this many frames after its `dependsOn` and its other inputs last did. 0 suits
   * a pass whose history is only a hint.
   */
  readonly frames: number;
  /**
   * Varies what the pass is fed, as by jittering a camera. Passes follow what this changes, but it counts as no motion.
   * It is given the frame's number; or nothing, to undo it all, for the last of those frames and on leaving the graph.
   */
  readonly vary?: (frame: number | undefined) => void;
}

/** What a pass and a group can both have. */
export interface Replaceable {
  /** Asked each frame. A pass or group that it gives stands in, with this one's name, `when`, `sideEffect` and `afterFrame`. */
  readonly replacedBy?: () => Pass | undefined;
}

/** When a pass runs. */
export interface PassTiming extends Replaceable {
  /**
   * Everything besides its resources that the pass's result depends on. With it, the pass runs only when one of these
   * values (compared by `Object.is`) or an input has changed. Without it, the pass runs every frame.
   */
  readonly dependsOn?: (graphSize: Size) => readonly unknown[];
  /** While this says no, the pass waits and its readers get its last result. It runs regardless if it has none. */
  readonly when?: Gate;
  /** Keeps the pass even if no output needs it. */
  readonly sideEffect?: boolean;
  /** Called at the end of every frame, even one in which the pass is culled, off or skipped. */
  readonly afterFrame?: () => void;
}

/** What render and compute passes have in common. */
export interface PassOptions<R extends Reads, W extends Writes> extends PassTiming {
  /** With `dependsOn`, lets it be skipped although it reads history. */
  readonly settle?: Settle;
  /** The versions among its reads that it uses only part of. `dependsOn` speaks for them, so a change to one alone does not run it. */
  readonly covers?: readonly Handle[];
  /** Textures that it samples and buffers that it reads. A function is asked each frame, and the plan follows it. */
  readonly reads?: R | (() => R);
  /** Storage textures and buffers that it writes. */
  readonly writes?: W;
  /** While the pass is switched off, its first target gets a copy of this. */
  readonly bypass?: Handle;
}

/**
 * What records where a pass has drawn. `"depth"`: it blends nothing, and writes depth wherever it draws. `"alpha"`: it
 * blends, and the target's alpha counts how much of the background that hides. `"none"`: it blends in another way.
 * `"refraction"`: as `"depth"`, but it shows what other passes made of the `samples()` of the version before its own.
 */
export type Coverage = "depth" | "alpha" | "none" | "refraction";

/** Describes a render pass. */
export interface RenderPassOptions<R extends Reads = Reads, W extends Writes = Writes> extends PassOptions<R, W> {
  /** Its colour attachments, by location. */
  readonly color?: readonly ColorTarget[];
  /** Its depth and stencil attachment. */
  readonly depth?: DepthTarget;
  /** How a later backdrop can tell what this pass has drawn. A function is asked each frame, after `reads`. */
  readonly coverage?: Coverage | (() => Coverage);
  /**
   * Gets the results of its occlusion queries, at 8 bytes each: zero for a query that no sample passed, or that was not
   * begun. Put `pass.beginOcclusionQuery(index)` and `pass.endOcclusionQuery()` around draws.
   */
  readonly occlusion?: Buffer;
  /** Records the draws. After a GPU error it is called once more, to find the pass at fault. */
  run(pass: GPURenderPassEncoder, resources: Resolved<R & W>, context: RenderContext): void;
}

/** Describes a compute pass. */
export interface ComputePassOptions<R extends Reads = Reads, W extends Writes = Writes> extends PassOptions<R, W> {
  /** Records the dispatches. After a GPU error it is called once more, to find the pass at fault. */
  run(pass: GPUComputePassEncoder, resources: Resolved<R & W>, context: PassContext): void;
}

/** Describes a pass that gets the command encoder. */
export interface EncoderPassOptions<R extends Reads = Reads, W extends Writes = Writes> extends PassOptions<R, W> {
  /** Records the commands. After a GPU error it is called once more, to find the pass at fault. */
  run(encoder: GPUCommandEncoder, resources: Located<R & W>, context: EncoderContext): void;
}

/** Describes a pass that submits its own work. */
export interface ExternalPassOptions<R extends Reads = Reads, W extends Writes = Writes> extends PassOptions<R, W> {
  /** Does the work, and submits it to the queue of the graph's device before it returns. */
  run(resources: Located<R & W>, context: EncoderContext): void;
}

/** Describes a copy. */
export interface CopyPassOptions extends PassTiming {
  /** What to copy. */
  readonly source: Handle;
  /** Where to: the same size and format. */
  readonly target: Handle;
}

/** Any object that stands for a choice within a group, as an effect does. `graph.setEnabled` takes it. */
export interface Switch {
  /** Names it in errors. */
  readonly name: string;
}

/** When a group's passes run, and what else they follow. */
export interface GroupOptions {
  /** Choices that can be switched off, by name. The group's function is told which are, and makes its passes to suit. */
  readonly switches?: Readonly<Record<string, Switch>>;
  /** Asked each frame. The group's function is called again for each new answer, and the plan follows. */
  readonly follows?: () => string | number | boolean;
  /** Holds back all of its passes, as a pass's own `when` does. */
  readonly when?: Gate;
  /**
   * Spreads the work over frames: the GPU runs this many of its members in each, in the order listed. All of them are
   * recorded in a round's first frame, and passes outside see their results only when the round is whole.
   */
  readonly perFrame?: number;
}

/** Passes under one name. */
export interface Group extends GroupOptions, Replaceable {
  /** Tells it from other passes. */
  readonly kind: "group";
  /** Comes before its passes' names, with a slash. */
  readonly name: string;
  /** Its passes, or a function that makes them for the graph's size and the names of its switches that are off. */
  readonly passes: readonly Pass[] | ((size: Size, off: ReadonlySet<string>) => readonly Pass[]);
}

/**
 * A pass, or a group of them, as `renderPass` and its like return it. It is plain data: `{ ...pass, when }` is a pass too,
 * and one list can serve any number of graphs and devices.
 */
export type Pass =
  | ({ readonly kind: "render"; readonly name: string } & RenderPassOptions)
  | ({ readonly kind: "compute"; readonly name: string } & ComputePassOptions)
  | ({ readonly kind: "encoder"; readonly name: string } & EncoderPassOptions)
  | ({ readonly kind: "external"; readonly name: string } & ExternalPassOptions)
  | ({ readonly kind: "copy"; readonly name: string } & CopyPassOptions)
  | Group;
