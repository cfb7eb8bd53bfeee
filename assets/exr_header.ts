import { AssetError, corrupt } from "./error.ts";
import { checkSize } from "./limits.ts";
import { fieldsOf, textAt } from "./pixels.ts";

/** A rectangle of pixels in an EXR's own coordinates. */
export interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

/** What is needed to find and decode the chunks of an EXR's top level. */
export interface ExrHeader {
  /** The `channels` attribute, as stored. */
  readonly channels: Uint8Array;
  readonly pixelBytes: number;
  /** Whether the colour channels are halves, and not floats. */
  readonly half: boolean;
  readonly compression: string;
  readonly compressionCode: number;
  /** The pixels that the file stores. */
  readonly data: Box;
  /** The frame of the picture. */
  readonly display: Box;
  readonly tiled: boolean;
  /** The size of a whole tile or block of scanlines. */
  readonly chunk: readonly [number, number];
  /** Where the table of chunk offsets starts. */
  readonly table: number;
}

const COMPRESSIONS = ["NONE", "RLE", "ZIPS", "ZIP", "PIZ", "PXR24", "B44", "B44A", "DWAA", "DWAB"];
const SCANLINES = [1, 1, 1, 16, 32, 16, 0, 0, 32, 256];

function unsupported(state: string): AssetError {
  return new AssetError("unsupported", `${state}. Export it as a plain RGB EXR with ZIP compression.`);
}

/** Reads an EXR's header, and refuses what would decode wrongly. */
export function readExrHeader(bytes: Uint8Array): ExrHeader {
  if (bytes[5] & ~6) throw unsupported("it is a deep or multi-part EXR");
  const attributes = new Map<string, Uint8Array>();
  let at = 8;
  while (bytes[at] !== 0) {
    const name = nameAt(bytes, at);
    at += name.length + 1;
    at += nameAt(bytes, at).length + 1;
    const size = fieldsOf(bytes).getUint32(at, true);
    attributes.set(name, bytes.subarray(at + 4, at += 4 + size));
  }
  const attribute = (name: string) => {
    const value = attributes.get(name);
    if (!value) throw corrupt(`its EXR header has no "${name}"`);
    return value;
  };
  const [data, display] = ["dataWindow", "displayWindow"].map((name) => {
    const [x, y, right, bottom] = [0, 4, 8, 12].map((at) => fieldsOf(attribute(name)).getInt32(at, true));
    const width = right - x + 1, height = bottom - y + 1;
    checkSize(width, height, width * height * 16);
    return { x, y, width, height };
  });
  if (attributes.get("envmap")?.[0] === 1) {
    throw new AssetError("unsupported", 'it is an OpenEXR cube map. Make a panorama of it with "exrenvmap -l".');
  }
  const compressionCode = attribute("compression")[0], compression = COMPRESSIONS[compressionCode];
  if (!SCANLINES[compressionCode]) throw unsupported(`it has compression ${compression ?? compressionCode}`);

  const tiled = Boolean(bytes[5] & 2), tiles = tiled && fieldsOf(attribute("tiles"));
  const [width, height] = tiles
    ? [tiles.getUint32(0, true), tiles.getUint32(4, true)]
    : [data.width, SCANLINES[compressionCode]];
  if (!width || !height) throw corrupt("its tiles have no size");
  const channels = attribute("channels"), { pixelBytes, half } = readChannels(channels, compression);
  const chunk = [Math.min(width, data.width), Math.min(height, data.height)] as const;
  checkSize(data.width, data.height, chunk[0] * chunk[1] * pixelBytes);
  return { channels, pixelBytes, half, compression, compressionCode, data, display, tiled, chunk, table: at + 1 };
}

function nameAt(bytes: Uint8Array, at: number): string {
  const length = bytes.subarray(at, at + 256).indexOf(0);
  if (length < 0) throw corrupt("its EXR header is damaged or cut short");
  return textAt(bytes, at, length);
}

/** Types are 0 for integers, 1 for halves and 2 for floats. */
function readChannels(list: Uint8Array, compression: string): { pixelBytes: number; half: boolean } {
  const types = new Map<string, number>(), fields = fieldsOf(list);
  let at = 0;
  for (; list[at] !== 0; at += 16) {
    const name = nameAt(list, at);
    at += name.length + 1;
    if (fields.getInt32(at + 8, true) !== 1 || fields.getInt32(at + 12, true) !== 1) {
      throw unsupported("it is a luminance-chroma EXR, or has other subsampled channels");
    }
    if (types.has(name)) throw corrupt("it lists a channel twice");
    types.set(name, fields.getUint32(at, true));
  }
  if (at !== list.length - 1) throw corrupt("its list of channels is damaged");
  if (!["R", "G", "B"].every((name) => types.has(name)) && (!types.has("Y") || types.has("RY"))) {
    const found = JSON.stringify([...types.keys()].slice(0, 6));
    throw unsupported(`it has no R, G and B channels, only layers or others such as ${found}`);
  }
  // The decoder takes one type for the colour channels, and with these compressions for all channels.
  const together = [...types].filter(([name]) => /^[RGBAY]$/.test(name) || /PIZ|DWA/.test(compression));
  if (new Set(together.map(([, type]) => type)).size > 1) throw unsupported("it mixes channels of different types");
  if ([...types.values()].some((type) => type !== 1 && type !== 2)) throw unsupported("it has integer channels");
  if (compression.startsWith("DWA") && [...types.keys()].some((name) => !/^[RGBA]$/.test(name))) {
    throw unsupported("it has DWA compression with channels other than R, G, B and A");
  }
  return { pixelBytes: [...types.values()].reduce((sum, type) => sum + type * 2, 0), half: together[0][1] === 1 };
}
