import init, { decode } from "@jsquash/png/codec/pkg/squoosh_png.js";
import type { TextureData } from "../shaders/texture_data.ts";
import { corrupt } from "./error.ts";
import { checkWasmSize } from "./limits.ts";
import { bytesOf, fieldsOf, textAt } from "./pixels.ts";
import { started } from "./wasm.ts";

/** Decodes a PNG of any colour type and depth to 8-bit RGBA. */
export async function decodePng(bytes: Uint8Array): Promise<TextureData> {
  const fields = fieldsOf(bytes);
  if (bytes.length < 33 || textAt(bytes, 12, 4) !== "IHDR") throw corrupt("its PNG header is damaged or cut short");
  checkWasmSize(fields.getUint32(16), fields.getUint32(20));
  for (let at = 8; textAt(bytes, at + 4, 4) !== "IEND"; at += 12 + fields.getUint32(at)) {
    if (at + 12 > bytes.length) throw corrupt("it is cut short");
  }
  await started(init());
  const { width, height, data } = decode(bytes);
  return { format: "rgba8unorm", width, height, data: bytesOf(data) };
}
