import { cannot } from "../gpu/cannot.ts";
import { fullMipCount, mipSide } from "../gpu/formats.ts";
import type {
  Buffer,
  BufferResource,
  BufferUse,
  Extent,
  Size,
  Texture,
  TextureResource,
  Versioned,
  ViewOptions,
} from "./resources.ts";
import { nextVersion, type Version } from "./version.ts";

/** Whether `value` is a whole number of at least `least`. */
export function isCount(value: unknown, least = 1): value is number {
  return Number.isInteger(value) && value as number >= least;
}

/** The size and mip count of a whole texture. */
export function wholeExtent(resource: TextureResource, graphSize?: Size): Extent {
  const { name, size, scale, layers } = resource;
  if (!size && !graphSize) throw cannot(`measure "${name}": it follows the graph's size. Pass that size.`, name);
  const width = size?.[0] ?? Math.max(1, Math.floor(graphSize![0] * scale));
  const height = size?.[1] ?? Math.max(1, Math.floor(graphSize![1] * scale));
  const most = fullMipCount(width, height, resource.dimension === "3d" ? layers : 1);
  const mips = resource.mips === "all" ? most : resource.mips;
  if (mips > most) {
    const why = `${width}x${height} has room for ${most} mips, not ${mips}. Use mips: "all", or a larger size.`;
    throw cannot(`make texture "${name}": ${why}`, name);
  }
  return { width, height, mips, layers };
}

/** Whether a view is one layer or an array, if it chooses layers at all. */
function dimensionOf({ layer, layers }: ViewOptions): Texture["dimension"] | undefined {
  if (layers !== undefined) return "2d-array";
  return layer === undefined ? undefined : "2d";
}

/** The error for what a handle cannot do. */
export function refuse(handle: Versioned & { resource: { name: string } }, action: string, why: string): Error {
  return cannot(`${action} "${handle.name}": ${why}`, handle.resource.name);
}

function layersOf(texture: Texture, options: ViewOptions): { layer: number; layers: number } {
  const { range } = texture;
  const { layer = 0, layers = options.layer === undefined ? range.layers : 1 } = options;
  if (!isCount(layer, 0) || !isCount(layers) || layer + layers > range.layers) {
    throw refuse(texture, `view ${layers} layers from layer ${layer} of`, `it has ${range.layers}.`);
  }
  return { layer: range.layer + layer, layers };
}

function mipsOf(texture: Texture, options: ViewOptions): Pick<Texture["range"], "mip" | "mips"> {
  const { range } = texture;
  const { mip = 0, mips } = options;
  const available = range.mips ?? texture.resource.mips;
  const count = mips === "all" || mips === undefined ? 1 : mips;
  if (!isCount(mip, 0) || !isCount(count) || (available !== "all" && mip + count > available)) {
    throw refuse(texture, `view ${count} mips from mip ${mip} of`, `it has ${available}.`);
  }
  const first = range.mip + mip;
  if (mips === undefined) return { mip: first, mips: options.mip === undefined ? range.mips : 1 };
  return { mip: first, mips: mips === "all" && available !== "all" ? available - mip : mips };
}

class VersionHandle<Resource extends { name: string }> implements Versioned {
  declare readonly resource: Resource;
  declare readonly name: string;
  readonly version: Version = [0];
  readonly first: boolean = true;
  readonly history: boolean = false;

  constructor(resource: Resource) {
    this.resource = resource;
    this.name = resource.name;
  }

  protected with(changes: object): this {
    return Object.assign(Object.create(Object.getPrototypeOf(this)), this, changes);
  }

  next(label?: string): this {
    if (this.history) {
      throw refuse(this, "step on from", "the last frame can only be read. Read it, and write this frame's version.");
    }
    const version = nextVersion(this.version);
    return this.with({ version, first: false, name: `${this.resource.name}.${label ?? version.join(".")}` });
  }

  previous(): this {
    if (this.history) throw refuse(this, "go back from", "history is one frame deep. Copy it to a texture of its own.");
    return this.with({ history: true, name: `${this.name}.previous` });
  }

  forward(): this {
    return this.with({ version: [...this.version, 0] });
  }
}

/** Implements {@linkcode Texture}. */
export class TextureHandle extends VersionHandle<TextureResource> implements Texture {
  readonly kind = "texture";
  readonly format = this.resource.format;
  readonly dimension = this.resource.dimension;
  readonly range: Texture["range"] = { mip: 0, layer: 0, layers: this.resource.layers };
  readonly unresolved: boolean = false;

  view(options: ViewOptions): Texture {
    const dimension = dimensionOf(options) ?? this.dimension;
    const layers = layersOf(this, options);
    return this.with({ dimension, range: { ...mipsOf(this, options), ...layers } });
  }

  mip(mip: number): Texture {
    return this.view({ mip });
  }

  layer(layer: number): Texture {
    return this.view({ layer });
  }

  cube(index: number): Texture {
    const cubes = this.dimension.startsWith("cube") ? this.range.layers / 6 : 0;
    if (!isCount(index, 0) || index >= cubes) throw refuse(this, `view cube ${index} of`, `it has ${cubes}.`);
    return this.with({ dimension: "cube", range: { ...this.range, layer: this.range.layer + 6 * index, layers: 6 } });
  }

  samples(): Texture {
    return this.with({ unresolved: true });
  }

  extent(graphSize?: Size): Extent {
    const whole = wholeExtent(this.resource, graphSize);
    const { mip, mips, layers } = this.range;
    const count = typeof mips === "number" ? mips : Math.max(1, whole.mips - mip);
    if (mip + count > whole.mips) {
      throw refuse(
        this,
        `use mip ${mip + count - 1} of`,
        `at ${whole.width}x${whole.height} it has ${whole.mips} mips.`,
      );
    }
    return { width: mipSide(whole.width, mip), height: mipSide(whole.height, mip), mips: count, layers };
  }
}

/** Implements {@linkcode Buffer}. */
export class BufferHandle extends VersionHandle<BufferResource> implements Buffer {
  readonly kind = "buffer";
  readonly use: BufferUse = "storage";

  as(use: BufferUse): Buffer {
    if (!["storage", "vertex", "index", "indirect", "uniform"].includes(use)) {
      throw refuse(this, `read as "${use}" the buffer`, "use storage, vertex, index, indirect or uniform.");
    }
    return this.with({ use });
  }
}
