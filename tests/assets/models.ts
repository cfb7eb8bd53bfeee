// Builds small glTF files from the specification, and draws them.
import { assert } from "@std/assert";
import { loadModel } from "../../assets/mod.ts";
import { Camera, type Light, RenderGraph, Scene, scenePass, texture, toFloats } from "../../mod.ts";
import { bytes, le32, png } from "./files.ts";

const COMPONENTS: Record<string, number> = {
  Int8Array: 5120,
  Uint8Array: 5121,
  Int16Array: 5122,
  Uint16Array: 5123,
  Uint32Array: 5125,
  Float32Array: 5126,
};
type Numbers = number[] | Int8Array | Uint8Array | Int16Array | Uint16Array | Uint32Array;

export const UNLIT = { extensions: { KHR_materials_unlit: {} } };
export const MATTE = { pbrMetallicRoughness: { metallicFactor: 0 } };
/** Bottom left, bottom right, top left and top right of what `draw` sees. */
export const CORNERS = [-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0];
export const UVS = [0, 1, 1, 1, 0, 0, 1, 0];

export function dataUri(data: Uint8Array): string {
  return `data:application/octet-stream;base64,${btoa(String.fromCharCode(...data))}`;
}

/** An image whose rows are lists of RGBA bytes. */
export function image(...rows: number[][]): { uri: string } {
  return { uri: dataUri(png({ width: rows[0].length / 4, height: rows.length, type: 6 }, rows)) };
}

/** One file under construction. */
export class Gltf {
  accessors: object[] = [];
  bufferViews: object[] = [];
  bin = new Uint8Array();

  view(data: ArrayBufferView, more = {}): number {
    this.bufferViews.push({ buffer: 0, byteOffset: this.bin.length, byteLength: data.byteLength, ...more });
    this.bin = bytes(this.bin, data, new Uint8Array(-data.byteLength & 3));
    return this.bufferViews.length - 1;
  }

  accessor(width: number, values: Numbers, more = {}): number {
    const data = Array.isArray(values) ? Float32Array.from(values) : values;
    const type = width === 1 ? "SCALAR" : width === 16 ? "MAT4" : `VEC${width}`, count = data.length / width;
    const componentType = COMPONENTS[data.constructor.name];
    return this.accessors.push({ bufferView: this.view(data), type, count, componentType, ...more }) - 1;
  }

  /** A square that fills the view. */
  quad(attributes = {}, more = {}): object {
    const indices = this.accessor(1, Uint8Array.of(0, 1, 2, 2, 1, 3));
    return { attributes: { POSITION: this.accessor(3, CORNERS), ...attributes }, indices, material: 0, ...more };
  }

  /** By default, one node with one mesh, white and unlit. */
  json(primitive: object, more: object = {}): Record<string, unknown> {
    const json = {
      asset: { version: "2.0" },
      scenes: [{ nodes: [0] }],
      nodes: [{ mesh: 0 }],
      meshes: [{ primitives: [primitive] }],
      materials: [UNLIT],
      accessors: this.accessors,
      bufferViews: this.bufferViews,
      buffers: [{ byteLength: this.bin.length, uri: dataUri(this.bin) }],
      ...more,
    };
    return { ...json, extensionsUsed: [...new Set(JSON.stringify(json).match(/(KHR|EXT)_\w+/g))] };
  }

  file(primitive: object, more: object = {}): Uint8Array {
    return new TextEncoder().encode(JSON.stringify(this.json(primitive, more)));
  }

  glb(primitive: object, more: object = {}): Uint8Array {
    const text = JSON.stringify(this.json(primitive, { buffers: [{ byteLength: this.bin.length }], ...more }));
    const json = text + " ".repeat(-text.length & 3), { bin } = this;
    return bytes(
      "glTF",
      le32(2, 28 + json.length + bin.length, json.length),
      "JSON",
      json,
      le32(bin.length),
      "BIN\0",
      bin,
    );
  }
}

/** The linear RGBA pixels of a 2x2 view of the square from -1 to 1, top row first. */
export async function draw(device: GPUDevice, file: Uint8Array, lights: Light[] = []): Promise<number[][]> {
  const scene = new Scene({ lights, ambient: [0, 0, 0] }), camera = new Camera({ height: 2 });
  scene.add(await loadModel(file));
  const target = texture("color", { format: "rgba16float" }), depth = texture("depth", { format: "depth32float" });
  const passes = [scenePass({ target, depth, camera, scene })];
  using graph = new RenderGraph(device, { size: [2, 2], passes, outputs: [target] });
  graph.execute();
  const floats = toFloats(await graph.read(target));
  return [0, 4, 8, 12].map((at) => [...floats.subarray(at, at + 4)]);
}

export function assertNear(actual: ArrayLike<number>, expected: ArrayLike<number>, tolerance = 0.005): void {
  const [a, b] = [Array.from(actual), Array.from(expected)];
  assert(a.length === b.length && a.every((x, i) => Math.abs(x - b[i]) <= tolerance), `[${a}] is not [${b}]`);
}
