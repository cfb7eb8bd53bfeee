import { shaderCannot } from "../gpu/cannot.ts";
import type { ShaderInfo, VertexBuffer } from "./shader_info.ts";
import { roundUp } from "../gpu/words.ts";
import { identifier } from "./struct.ts";

const KINDS: Record<string, string> = { uint: "u", sint: "i" };

function attribute(name: string, format: GPUVertexFormat): { bytes: number; wgsl: string } {
  if (/^unorm(10-10-10-2|8x4-bgra)$/.test(format)) return { bytes: 4, wgsl: "vec4f" };
  const match = /^(uint|sint|unorm|snorm|float)(8|16|32)(?:x([234]))?$/.exec(format);
  if (!match) throw shaderCannot(`declare attribute "${name}": "${format}" is no vertex format.`);
  const kind = KINDS[match[1]] ?? "f";
  const count = Number(match[3] ?? 1);
  return { bytes: count * Number(match[2]) / 8, wgsl: count > 1 ? `vec${count}${kind}` : `${kind}32` };
}

/** The type of `layOutVertices`. Only a pass that can set vertex buffers brings that function. */
export type LayOutVertices = typeof layOutVertices;

/** The vertex layout of a shader: that of the last of its pieces to have one, unless it has no buffers. */
export function layOutVertices(pieces: readonly ShaderInfo[]): ReturnType<typeof vertexLayout> | undefined {
  const buffers = pieces.findLast((piece) => piece.vertex)?.vertex;
  return buffers?.length ? vertexLayout(buffers) : undefined;
}

/** WebGPU's layout for some vertex buffers, and the WGSL struct that reads them. */
export function vertexLayout(buffers: readonly VertexBuffer[]): { buffers: GPUVertexBufferLayout[]; wgsl: string } {
  let location = 0;
  let fields = "";
  const layouts = buffers.map(({ attributes, stepMode, stride }): GPUVertexBufferLayout => {
    let end = 0;
    const list: GPUVertexAttribute[] = [];
    for (const [name, format] of Object.entries(attributes)) {
      const { bytes, wgsl } = attribute(name, format);
      const offset = roundUp(end, Math.min(4, bytes));
      end = offset + bytes;
      fields += ` @location(${location}) ${identifier(name)}: ${wgsl},`;
      list.push({ format, offset, shaderLocation: location });
      location++;
    }
    return { attributes: list, stepMode, arrayStride: stride ?? roundUp(end, 4) };
  });
  return { buffers: layouts, wgsl: fields && `struct Vertex {${fields} }\n` };
}
