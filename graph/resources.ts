import type { Dimension, TextureData } from "../gpu/texture_data.ts";
import type { Version } from "./version.ts";

/** A width and a height, in pixels. */
export type Size = readonly [width: number, height: number];

/** A rectangle of pixels, counted from the top left. */
export interface Region {
  /** Its left column. */
  readonly x: number;
  /** Its top row. */
  readonly y: number;
  /** Default 1. */
  readonly width?: number;
  /** Default 1. */
  readonly height?: number;
}

/** A scale that may change in every frame. `dynamicScale()` makes one. */
export interface DynamicScale {
  /** Gives it as it is now. */
  readonly value: () => number;
}

/** What a texture is, whichever version or part of it a pass names. */
export interface TextureResource {
  /** Names it in plans and errors. */
  readonly name: string;
  /** Its format. */
  readonly format: GPUTextureFormat;
  /** Its shape. */
  readonly dimension: Dimension;
  /** Its size, unless it follows the graph's. */
  readonly size?: Size;
  /** What share of the graph's size it has, when it follows that. */
  readonly scale: number;
  /** Set if a frame uses only that share of its size. */
  readonly dynamicScale?: DynamicScale;
  /** How many mips it has. */
  readonly mips: number | "all";
  /** How many layers it has, or slices. */
  readonly layers: number;
  /** Samples a pixel. */
  readonly samples: number;
  /** Whether its versions are drawn again instead of being copied aside. */
  readonly scratch?: boolean;
  /** Whether its contents last from frame to frame. */
  readonly persistent?: boolean;
  /** Set when the user owns it. */
  readonly imported?: Imported<GPUTexture>;
  /** Gives the pass that writes it, if it brings its own. */
  readonly writer?: () => object;
  /** Set when its first version holds pixels from the CPU. */
  readonly data?: TextureData;
  /** Gives a value that changes whenever those pixels do. */
  readonly revision?: () => unknown;
  /** Copies its pixels to the GPU: its `data`, or else a browser's own image. */
  readonly copyIn?: (device: GPUDevice, texture: GPUTexture) => void;
}

/** What a buffer is, whichever version of it a pass names. */
export interface BufferResource {
  /** Names it in plans and errors. */
  readonly name: string;
  /** Its size in bytes, as it is now. */
  readonly size: number;
  /** Whether its size can change from frame to frame. */
  readonly resizable?: boolean;
  /** Whether its contents last from frame to frame. */
  readonly persistent?: boolean;
  /** Set when the user owns it. */
  readonly imported?: Imported<GPUBuffer>;
  /** Gives the pass that writes it, if it brings its own. */
  readonly writer?: () => object;
  /** Set when its first version holds bytes from the CPU. */
  readonly data?: BufferData;
}

/** Bytes on the CPU that change, and that each graph keeps a copy of. */
export interface BufferData {
  /** The bytes as they are now: a positive multiple of 4. The buffer takes their size. */
  bytes(): ArrayBufferView;
  /** A number that changes whenever they do. */
  revision(): number;
  /** The byte ranges that have changed since an earlier revision, on multiples of 4. Default: all. */
  changes?(since: number): readonly (readonly [start: number, end: number])[];
}

/** Where an imported resource comes from. */
export interface Imported<T> {
  /** The resource, or a function that gives it each frame. */
  readonly source: T | (() => T);
  /** Gives a value that changes whenever the contents do. Without it, readers run every frame. */
  readonly revision?: () => unknown;
}

/** Some of a texture's mips and layers, counted from those of the handle that it narrows. */
export interface ViewOptions {
  /** The first mip. Alone, it selects just that one. */
  readonly mip?: number;
  /** How many mips. */
  readonly mips?: number | "all";
  /** The first layer. Alone, it selects just that one, as a 2D texture. */
  readonly layer?: number;
  /** How many layers, as an array. */
  readonly layers?: number;
}

/** The size of a handle's first mip, and how many mips and layers it spans. */
export interface Extent {
  /** In pixels. */
  readonly width: number;
  /** In pixels. */
  readonly height: number;
  /** How many mips. */
  readonly mips: number;
  /** How many layers, or slices in that mip. */
  readonly layers: number;
}

/** What textures and buffers have in common: each names one version of some memory. */
export interface Versioned {
  /** The resource's name, with this version's label. */
  readonly name: string;
  /** Which step of the resource's life this is. */
  readonly version: Version;
  /** Whether no version comes before this one, so that its writer starts from cleared memory. */
  readonly first: boolean;
  /** Whether this stands for what the version held in the last frame. */
  readonly history: boolean;
  /** The same memory one step later. Its writer loads this version, after all who write or read this one. */
  next(label?: string): this;
  /** What this version held in the last frame; zeros in the first, and after its size changes. For reading only. */
  previous(): this;
  /** Starts a private chain of versions in the same memory. The last one that is written becomes this version. */
  forward(): this;
}

/** One version of a texture, or of some of its mips and layers. */
export interface Texture extends Versioned {
  /** Tells it from a buffer. */
  readonly kind: "texture";
  /** The texture that it is a version of. */
  readonly resource: TextureResource;
  /** Its format. */
  readonly format: GPUTextureFormat;
  /** The shape of this view. */
  readonly dimension: Dimension;
  /** The part that it covers. Where `mips` is unset, a pass reads every mip but writes only the first. */
  readonly range: {
    readonly mip: number;
    readonly mips?: number | "all";
    readonly layer: number;
    readonly layers: number;
  };
  /** Whether a reader gets the samples of a multisampled texture, not their mean. */
  readonly unresolved: boolean;
  /** Narrows it to some mips and layers. */
  view(options: ViewOptions): Texture;
  /** One mip of it. */
  mip(mip: number): Texture;
  /** One layer of it, one slice of a 3D texture, or one face of a cube: +X, -X, +Y, -Y, +Z, -Z. */
  layer(layer: number): Texture;
  /** One cube of a cube array. */
  cube(index: number): Texture;
  /** For reading a multisampled texture's own samples. */
  samples(): Texture;
  /** Its size, as allocated. One that follows the graph's needs that size. */
  extent(graphSize?: Size): Extent;
}

/** How a pass reads a buffer. */
export type BufferUse = "storage" | "vertex" | "index" | "indirect" | "uniform";

/** One version of a buffer. */
export interface Buffer extends Versioned {
  /** Tells it from a texture. */
  readonly kind: "buffer";
  /** The buffer that it is a version of. */
  readonly resource: BufferResource;
  /** How a pass that reads this handle uses it. */
  readonly use: BufferUse;
  /** The same version, to be read in another way than as storage. */
  as(use: BufferUse): Buffer;
}

/** Whether a resource's first version comes from the CPU. */
export function hasData(resource: TextureResource | BufferResource): boolean {
  return !!(resource.data ?? (resource as TextureResource).copyIn);
}

/** A texture or a buffer. */
export type Handle = Texture | Buffer;

/** Whether a binding's value is one of the graph's textures or buffers. */
export function isHandle(value: unknown): value is Handle {
  return typeof value === "object" && !!value && "resource" in value && "version" in value;
}
