// No image library is used here: loading one would count towards every script's start-up time and memory.
import { Buffer } from "node:buffer";
import { crc32, deflateSync } from "node:zlib";
import { args } from "./args.ts";
import { gpu } from "./device.ts";

/** Pixels of four bytes each, top row first. */
export interface Picture {
  width: number;
  height: number;
  /** Whether blue comes first. */
  bgra?: boolean;
  data: Uint8Array;
}

/** Reads back what was last drawn to the canvas. */
export async function readCanvas(canvas: OffscreenCanvas): Promise<Picture> {
  const texture = (canvas.getContext("webgpu") as unknown as GPUCanvasContext).getCurrentTexture();
  const { width, height } = texture, { device } = gpu;
  const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
  const buffer = device.createBuffer({ size: width * height * 4, usage });
  const encoder = device.createCommandEncoder();
  encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: width * 4 }, [width, height]);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  return { width, height, bgra: texture.format.startsWith("bgra"), data: new Uint8Array(buffer.getMappedRange()) };
}

const bigEndian = (value: number) => Buffer.from([value >>> 24, value >>> 16, value >>> 8, value]);

function chunk(type: string, ...parts: Uint8Array[]): Uint8Array {
  const body = Buffer.concat([Buffer.from(type), ...parts]);
  return Buffer.concat([bigEndian(body.length - type.length), body, bigEndian(crc32(body))]);
}

/** Writes NAME.png into the folder `out=DIR`, if given. Returns the number of distinct colours: a blank frame has 1. */
export function savePng(name: string, { width, height, bgra, data }: Picture): number {
  const rows = new Uint8Array((width * 3 + 1) * height), colours = new Set<number>();
  for (let pixel = 0, at = 0; pixel < width * height; pixel++) {
    if (pixel % width === 0) at++; // The row's filter: none.
    const red = rows[at++] = data[pixel * 4 + (bgra ? 2 : 0)];
    const green = rows[at++] = data[pixel * 4 + 1];
    const blue = rows[at++] = data[pixel * 4 + (bgra ? 0 : 2)];
    colours.add(red << 16 | green << 8 | blue);
  }
  if (args.out) {
    const file = Buffer.concat([
      Buffer.from("89504e470d0a1a0a", "hex"),
      chunk("IHDR", bigEndian(width), bigEndian(height), Buffer.from([8, 2, 0, 0, 0])), // 8-bit RGB.
      chunk("IDAT", deflateSync(rows)),
      chunk("IEND"),
    ]);
    Deno.writeFileSync(`${args.out}/${name}.png`, file);
  }
  return colours.size;
}
