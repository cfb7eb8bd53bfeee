import { cannot } from "../../gpu/cannot.ts";
import { featured } from "../compile/feature.ts";
import { declareTexture } from "../declare.ts";
import { isCount } from "../handles.ts";
import { encoderPass, type Pass } from "../passes.ts";
import type { Buffer, Texture } from "../resources.ts";
import { OWN_WRITER } from "./buffers.ts";

const TEXEL_BYTES = 16;

/**
 * A buffer's bytes as an `rgba32uint` texture that is `width` texels wide, for a shader that reads those faster or has no
 * room for more storage. It has as many rows as the buffer fills now. A graph in which some pass reads it copies the buffer
 * whenever that has changed, in the pass `copy` and its name.
 *
 * @example
 * ```ts
 * import { bufferTexels, dataBuffer } from "@passgraph/core";
 *
 * const table = bufferTexels("table texels", dataBuffer("table", new Uint32Array(1024)), { width: 64 }); // 4 rows
 * ```
 */
export function bufferTexels(name: string, source: Buffer, { width }: { readonly width: number }): Texture {
  const bytesPerRow = width * TEXEL_BYTES;
  const rows = source.resource.size / bytesPerRow;
  if (!isCount(bytesPerRow / 256) || !isCount(rows)) {
    const why =
      `"${source.name}" has ${source.resource.size} bytes, and a row of ${width} texels takes ${bytesPerRow}.`;
    throw cannot(`declare "${name}": ${why} Use a multiple of 16 texels that gives whole rows.`, name);
  }
  const origin = { ...featured(OWN_WRITER), writer: () => copy };
  const texels = declareTexture(name, { format: "rgba32uint", size: [width, rows] }, origin);
  const copy: Pass = encoderPass(`copy ${name}`, {
    reads: { source },
    writes: { texels: { target: texels, overwrite: true } },
    dependsOn: () => [],
    run(encoder, { source, texels }, context) {
      context.allowReplay();
      // Deno converts an array, or a field that it could do without, at a cost.
      encoder.copyBufferToTexture({ buffer: source, bytesPerRow }, { texture: texels.texture }, {
        width,
        height: rows,
      });
    },
  });
  return texels;
}
