// Where a generated vertex stage finds its rows: `transform_of(slot)`, `last_transform_of(slot)` and `material_of(index)`.

import { type ShaderInfo, shaderInfo } from "../../../shaders/shader_info.ts";
import { MATERIAL_ROW } from "../parameters.ts";

/** How many of a table's items lie in a row of its texture. */
export const ITEMS_A_ROW = 16;

/** The texels of one item. */
export const ITEM_TEXELS = { transforms: 3, materials: 4 } as const;

/** The binding of such a texture. */
export const TEXELS = { texture: "2d", sample: "uint" } as const;

/** A function that reads one table. `value` makes an item of its texels, `t0`, `t1` and so on. */
interface Reader {
  readonly name: string;
  readonly buffer: string;
  readonly texels: number;
  readonly type: string;
  readonly value: string;
  /** Whether a texture of one texel may be bound, to say that the buffer is to be read. */
  readonly mayBeAbsent?: boolean;
}

function transformReader(prefix: string): Reader {
  const names = { name: `${prefix}transform_of`, buffer: `${prefix}transforms` };
  return { ...names, texels: ITEM_TEXELS.transforms, type: "mat3x4f", value: "t0, t1, t2" };
}

/** The row has no padding, so each field takes the next components. */
function materialReader(): Reader {
  let taken = 0;
  const fields = Object.values(MATERIAL_ROW).map((type) => {
    const first = taken;
    const width = type === "f32" ? 1 : Number(type[3]);
    taken += width;
    return `t${first >> 2}.${"xyzw".slice(first & 3, (first & 3) + width)}`;
  });
  const names = { name: "material_of", buffer: "materials" };
  return { ...names, texels: ITEM_TEXELS.materials, type: "MaterialsItem", value: fields.join(", ") };
}

function texelFunction({ name, buffer, texels, type, value, mayBeAbsent }: Reader): string {
  const fromBuffer = `if (textureDimensions(${buffer}_texels).x == 1) { return ${buffer}[index]; }`;
  const load = (i: number) => `let t${i} = bitcast<vec4f>(textureLoad(${buffer}_texels, first + vec2u(${i}, 0), 0));`;
  return /* wgsl */ `
fn ${name}(index: u32) -> ${type} {
  ${mayBeAbsent ? fromBuffer : ""}
  let first = vec2u(${texels} * (index % ${ITEMS_A_ROW}), index / ${ITEMS_A_ROW});
  ${Array.from({ length: texels }, (_, i) => load(i)).join("\n  ")}
  return ${type}(${value});
}`;
}

function fromTexels(...readers: Reader[]): ShaderInfo {
  return shaderInfo({
    name: "table texels",
    group: "scene",
    bindings: Object.fromEntries(readers.map(({ buffer }) => [`${buffer}_texels`, TEXELS])),
    source: readers.map(texelFunction).join("\n"),
  });
}

function fromBuffers(...readers: Reader[]): ShaderInfo {
  const functions = readers.map(({ name, buffer, type }) =>
    `fn ${name}(index: u32) -> ${type} { return ${buffer}[index]; }`
  );
  return { source: functions.join("\n") };
}

function piecesBy(make: typeof fromTexels): { readonly now: ShaderInfo; readonly last: ShaderInfo } {
  // A new texture has no history yet.
  const last = { ...transformReader("last_"), mayBeAbsent: true };
  return { now: make(transformReader(""), materialReader()), last: make(last) };
}

/** The pieces for this frame and for the last. */
export const tableTexels = /* @__PURE__ */ piecesBy(fromTexels);

/** The same functions, for a scene without such textures, or a shader that has no room for them. */
export const tableBuffers = /* @__PURE__ */ piecesBy(fromBuffers);
