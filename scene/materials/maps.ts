/** The maps of built-in materials: what users give, and what each does to a `Point`. */

import { formatInfo } from "../../gpu/formats.ts";
import type { TextureData } from "../../gpu/texture_data.ts";
import type { Sampler } from "../../shaders/bindings.ts";
import type { Value } from "../../shaders/struct.ts";
import { type GraphTexture, isGraphResource, resourceKey } from "../graph_resource.ts";
import { MAX_ANISOTROPIC_TAPS } from "./shader/anisotropic.wgsl.ts";
import { BoundImage, isImage } from "./values.ts";

/**
 * An image or a texture of the graph, on a surface. An image gets mips, and if it has 8 bits it is sRGB in a colour map
 * and not in a data map, whatever its format. A texture is sampled as it is.
 */
export type MaterialMap = TextureData | GraphTexture | {
  /** The pixels. */
  readonly image: TextureData | GraphTexture;
  /** Default `"repeat"`. */
  readonly sampler?: Sampler;
  /** Keeps an oblique surface sharp, with up to this many taps along each pixel's footprint: 1 to 16. Default 1. */
  readonly anisotropicTaps?: number;
  /** Which of the mesh's UVs to use. Default 0. */
  readonly uvSet?: 0 | 1;
  /** Scales the UVs, before `rotation`. */
  readonly scale?: readonly [number, number];
  /** Turns the UVs counter-clockwise, in degrees, before `offset`. */
  readonly rotation?: number;
  /** Moves the UVs. */
  readonly offset?: readonly [number, number];
};

/** A part of a `Point` that a pass may want or do without; how much light goes through it; or all else that lights it. */
export type Attribute = "albedo" | "alpha" | "normal" | "material" | "emissive" | "transmission" | "light";

/** What a map is for. */
export interface MapKind {
  /** `"either"` if only its alpha counts, which is the same both ways. */
  readonly srgb: boolean | "either";
  readonly feeds: readonly Attribute[];
  /** Its texel is a vector, `bump`. `slope` is that vector's X and Y in the mesh's tangent `frame`. */
  readonly inTangentSpace?: boolean;
  /** WGSL that applies `texel` to the point `p`, given the material's numbers `m`. */
  readonly apply: string;
}

/** Those that several kinds of material have. */
export const MAPS = {
  colorMap: { srgb: true, feeds: ["albedo", "alpha"], apply: "p.albedo *= texel.rgb; p.alpha *= texel.a;" },
  normalMap: {
    srgb: false,
    feeds: ["normal"],
    inTangentSpace: true,
    apply: "p.normal = safe_normalize(frame * vec3f(slope * m.normal_scale, bump.z));",
  },
  metallicRoughnessMap: {
    srgb: false,
    feeds: ["material", "transmission"],
    apply: "p.metallic *= texel.b; p.roughness *= texel.g;",
  },
  occlusionMap: { srgb: false, feeds: ["material"], apply: "p.occlusion = mix(1, texel.r, m.occlusion_strength);" },
  emissiveMap: { srgb: true, feeds: ["emissive"], apply: "p.emissive *= texel.rgb;" },
} as const satisfies Record<string, MapKind>;

export type MapName = keyof typeof MAPS;

/** How a map's texels have to be decoded. */
export interface MapEncoding {
  /** The option that gives it. */
  readonly name: string;
  /** The earlier maps whose texture and sampler it binds in place of its own. */
  readonly textureOf?: string;
  readonly samplerOf?: string;
  /** Its colour has to be divided by its alpha. */
  readonly premultiplied?: boolean;
  /** It holds only a normal's X and Y. */
  readonly twoChannels?: boolean;
  /** It holds a normal as it is, not moved into the range from 0 to 1. */
  readonly signed?: boolean;
  /** It is in tangent space, on the second UV set. */
  readonly secondUvs?: boolean;
  /** Set if above 1. */
  readonly anisotropicTaps?: number;
}

/** How one map lies on the surface. */
export const UV_TRANSFORM = {
  /** From both of the mesh's UV sets. */
  matrix: "mat2x4f",
  offset: "vec2f",
  /** The way that its own u runs, along the mesh's tangent and bitangent, and then -1 if it is mirrored. */
  tangent: "vec3f",
} as const;

/** A map, worked out. */
export interface ResolvedMap {
  readonly kind: MapKind;
  readonly encoding: MapEncoding;
  readonly texture: BoundImage | GraphTexture;
  readonly sampler: Sampler | undefined;
  readonly uvTransform: Value<typeof UV_TRANSFORM>;
}

type LongForm = Extract<MaterialMap, { image: unknown }>;

/** As in KHR_texture_transform. */
function uvTransformOf({ uvSet, scale = [1, 1], rotation = 0, offset = [0, 0] }: LongForm): ResolvedMap["uvTransform"] {
  const cos = Math.cos(rotation * Math.PI / 180);
  const sin = Math.sin(rotation * Math.PI / 180);
  const [uRow, vRow] = [[cos * scale[0], sin * scale[1]], [-sin * scale[0], cos * scale[1]]];
  const handedness = scale[0] * scale[1] < 0 ? -1 : 1;
  // The first column of the inverse. The bitangent points against v.
  const length = Math.hypot(vRow[0], vRow[1]);
  const tangent = length ? [handedness * vRow[1] / length, handedness * vRow[0] / length] : [1, 0];
  return {
    matrix: [uRow, vRow].flatMap((row) => uvSet ? [0, 0, ...row] : [...row, 0, 0]),
    offset: [offset[0], offset[1]],
    tangent: [tangent[0], tangent[1], handedness],
  };
}

function mistakeIn(
  name: string,
  { image, scale = [1, 1], rotation = 0, offset = [0, 0], anisotropicTaps = 1 }: LongForm,
): string | undefined {
  const isTexture = isGraphResource(image) && image.kind === "texture";
  if (!(isTexture || isImage(image)) || (image.dimension ?? "2d") !== "2d") {
    return `its ${name} must be 2D TextureData, or a 2D texture of the graph`;
  }
  const { integer, depth, stencil, filterable } = formatInfo(image.format === "rgbe" ? "rgba16float" : image.format);
  if (integer || depth || stencil) return `its ${name} is ${image.format}. Use a unorm or float format`;
  if (isTexture && !filterable) return `its ${name} is ${image.format}, which cannot be filtered. Use rgba16float`;
  if (!Number.isInteger(anisotropicTaps) || anisotropicTaps < 1 || anisotropicTaps > MAX_ANISOTROPIC_TAPS) {
    return `the anisotropicTaps of its ${name} must be a whole number from 1 to ${MAX_ANISOTROPIC_TAPS}`;
  }
  if (![scale[0], scale[1], rotation, offset[0], offset[1]].every(Number.isFinite)) {
    return `the scale, rotation and offset of its ${name} must be finite`;
  }
}

/** A target is premultiplied, and an image is made so on its way to the GPU, unless it is compressed or a `dataTexture`. */
function isSampledPremultiplied(image: TextureData | GraphTexture): boolean {
  const stored = isImage(image) ? image : (image.resource as { data?: TextureData }).data;
  // BC1 has no way to store a transparent texel but as black.
  if (stored?.premultiplied || /^(bc1|etc2-rgb8a1)/.test(image.format)) return true;
  return /^(rgba|bgra|rgb10a2)/.test(image.format) && (!stored || stored === image);
}

/** What a material wants of a map. */
interface MapUse {
  readonly name: string;
  readonly kind: MapKind;
  readonly alphaCovers: boolean;
}

/**
 * Works out a map, or says what is wrong with it. Where `alphaCovers`, a colour map is filtered premultiplied, as a
 * target already is, so that the colour of what is not there tints nothing.
 */
export function resolveMap(map: MaterialMap, { name, kind, alphaCovers }: MapUse): ResolvedMap | string {
  const long: LongForm = typeof map === "object" && "image" in map ? map : { image: map };
  const mistake = mistakeIn(name, long);
  if (mistake) return mistake;

  const { image, sampler, anisotropicTaps = 1 } = long;
  const { format } = image;
  let encoding: MapEncoding = { name };
  if (kind.inTangentSpace) {
    const twoChannels = /^(rg(8|16|32)|bc5|eac-rg11)/.test(format);
    encoding = { name, twoChannels, signed: format.endsWith("snorm"), secondUvs: !!long.uvSet };
  }
  if (name === "colorMap" && alphaCovers) encoding = { name, premultiplied: isSampledPremultiplied(image) };
  if (anisotropicTaps > 1) encoding = { ...encoding, anisotropicTaps };
  const premultiply = encoding.premultiplied;
  const texture = isImage(image) ? new BoundImage({ image, srgb: kind.srgb === true, premultiply }) : image;
  return { kind, encoding, texture, sampler, uvTransform: uvTransformOf(long) };
}

function canShareTexture(map: ResolvedMap, { texture: theirs }: ResolvedMap): boolean {
  const own = map.texture;
  if (own instanceof BoundImage && theirs instanceof BoundImage) {
    if (own.image !== theirs.image) return false;
    return map.kind.srgb === "either" || (own.srgb === theirs.srgb && !own.premultiply === !theirs.premultiply);
  }
  return isGraphResource(own) && isGraphResource(theirs) && resourceKey(own) === resourceKey(theirs);
}

/** Has maps that use one image bind it once, and likewise one sampler. A shader may have as few as 16 of each. */
export function withSharedBindings(maps: readonly ResolvedMap[]): ResolvedMap[] {
  const samplers = maps.map(({ sampler = "repeat" }) => JSON.stringify(sampler));
  const shared: ResolvedMap[] = [];
  maps.forEach((map, i) => {
    const textureOf = shared.find((other) => !other.encoding.textureOf && canShareTexture(map, other))?.encoding.name;
    const samplerOf = shared.find((_, k) => samplers[k] === samplers[i])?.encoding.name;
    shared.push({ ...map, encoding: { ...map.encoding, textureOf, samplerOf } });
  });
  return shared;
}
