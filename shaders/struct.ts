/**
 * WGSL's memory layout, from a type given as data. The offsets, the WGSL declaration and the code that writes a value all
 * follow from that one description, so they cannot disagree.
 */

import { shaderCannot } from "../gpu/cannot.ts";
import { roundUp, type Words } from "../gpu/words.ts";

/**
 * A WGSL type, as data: a name such as `"vec3f"`, a struct, `[type, length]` for an array, or `[type]` for an array
 * that runs to the end of a storage buffer.
 */
export type DataType =
  | `${"f" | "i" | "u"}32`
  | `atomic<${"i" | "u"}32>`
  | `vec${2 | 3 | 4}${"f" | "i" | "u"}`
  | `mat${2 | 3 | 4}x${2 | 3 | 4}f`
  | Struct
  | readonly [element: DataType, length?: number];

/** A WGSL struct: its fields' types, in order. */
export interface Struct {
  /** A field's type. */
  readonly [field: string]: DataType;
}

/** A vector: a tuple of the right length, or a list whose type has no length, such as gl-matrix's. */
export type Vector<Tuple> =
  | Readonly<Tuple>
  | ArrayLike<number> & {
    /** Keeps out tuples of another length. */
    readonly 0?: never;
  };

/** The JavaScript value of a WGSL type. Matrices are column-major, without padding. */
export type Value<T> = T extends `vec2${string}` ? Vector<[number, number]>
  : T extends `vec3${string}` ? Vector<[number, number, number]>
  : T extends `vec4${string}` ? Vector<[number, number, number, number]>
  : T extends `mat${string}` ? ArrayLike<number>
  : T extends string ? number
  : T extends readonly [infer Element, number?] ? readonly Value<Element>[]
  : { readonly [Field in keyof T]: Value<T[Field]> };

/** Where a type's parts lie in memory, how WGSL spells it, and how to write one. */
export interface Layout {
  readonly size: number;
  readonly align: number;
  readonly wgsl: string;
  /** The structs that `wgsl` needs. */
  readonly structs: string;
  /** Set for a struct. Each field starts at a 32-bit word. */
  readonly fields?: readonly { readonly field: string; readonly word: number; readonly layout: Layout }[];
  /** Set for an array. */
  readonly element?: Layout;
  write(words: Words, at: number, value: unknown): void;
}

/** Returns a name that is about to be written into WGSL, having checked that it can only be a name. */
export function identifier(name: string): string {
  if (/^[A-Za-z]\w*$/.test(name)) return name;
  throw shaderCannot(`declare ${JSON.stringify(name)} in WGSL: use letters, digits and "_".`);
}

function badType(path: string, why: string): Error {
  return shaderCannot(`declare "${path}": ${why}`);
}

function badValue(path: string, wanted: string, value: unknown): Error {
  const length = (value as ArrayLike<unknown> | undefined)?.length;
  const got = typeof value === "object" && length !== undefined ? `${length} items` : String(value);
  return shaderCannot(`set "${path}": it takes ${wanted}, but got ${got}.`);
}

function numbers(type: string, path: string): Layout {
  const match = /^(?:(?:atomic<)?([fiu])32>?|vec([234])([fiu])|mat([234])x([234])f)$/.exec(type);
  if (!match) throw badType(path, `"${type}" is not a type that buffers hold.`);
  const kind = (match[1] ?? match[3] ?? "f") as keyof Words;
  const rows = Number(match[2] ?? match[5] ?? 1);
  const columns = Number(match[4] ?? 1);
  const stride = rows === 3 ? 4 : rows;
  const count = rows * columns;
  return {
    size: 4 * (columns > 1 ? columns * stride : rows),
    align: 4 * stride,
    wgsl: type,
    structs: "",
    write(words, at, value) {
      const out = words[kind];
      const list = value as ArrayLike<number>;
      if (count === 1) {
        if (typeof value !== "number") throw badValue(path, "a number", value);
        out[at] = value;
      } else if (list?.length !== count) throw badValue(path, `${count} numbers`, value);
      else for (let i = 0; i < count; i++) out[at + (rows === 3 ? i + (i / 3 | 0) : i)] = list[i];
    },
  };
}

/** Where a type is used: its path for errors, the name that a struct there gets, and whether that is in a uniform. */
interface Site {
  readonly path: string;
  readonly name: string;
  readonly uniform: boolean;
}

function array(element: Layout, length: number | undefined, { path, uniform }: Site): Layout {
  const stride = roundUp(element.size, element.align);
  if (length === undefined ? uniform : !Number.isInteger(length) || length < 1) {
    throw badType(path, `give the array a length, or put it in a storage buffer.`);
  }
  if (uniform && stride % 16) {
    throw badType(
      path,
      `uniform array elements must fill a multiple of 16 bytes, and ${element.wgsl} fills ` +
        `${stride}. Use a vec4, or a storage buffer.`,
    );
  }
  return {
    size: stride * (length ?? 1),
    align: element.align,
    wgsl: `array<${element.wgsl}${length ? `, ${length}` : ""}>`,
    structs: element.structs,
    element,
    write(words, at, value) {
      const items = value as unknown[];
      if (items?.length !== length) throw badValue(path, `${length} items`, value);
      for (let i = 0; i < items.length; i++) element.write(words, at + i * stride / 4, items[i]);
    },
  };
}

function struct(type: Struct, { name, path, uniform }: Site): Layout {
  let end = 0;
  let align = 4;
  let members = "";
  let structs = "";
  const fields = Object.entries(type).map(([field, fieldType]) => {
    const layout = layoutAt(fieldType, {
      path: `${path}.${field}`,
      name: name + capitalise(identifier(field)),
      uniform,
    });
    if (uniform && /\.\w+(\.|$)/.test(path) && /^mat\dx2f$/.test(layout.wgsl)) {
      throw badType(
        `${path}.${field}`,
        `in a uniform, a two-row matrix below an inner struct makes Deno lose the ` +
          "device. Move it to the outer struct, or use a matrix of three rows.",
      );
    }
    // In a uniform buffer, a struct or an array starts on 16 bytes and owns whole multiples of them.
    const padded = uniform && typeof fieldType !== "string";
    const size = padded ? roundUp(layout.size, 16) : layout.size;
    const start = padded ? 16 : layout.align;
    const offset = roundUp(end, start);
    end = offset + size;
    align = Math.max(align, start);
    members += ` ${padded ? `@align(16) @size(${size}) ` : ""}${field}: ${layout.wgsl},`;
    structs += layout.structs;
    return { field, word: offset / 4, layout };
  });
  if (!fields.length) throw badType(path, `a struct needs at least one field.`);
  return {
    size: roundUp(end, align),
    align,
    wgsl: name,
    structs: `${structs}struct ${name} {${members} }\n`,
    fields,
    write(words, at, value) {
      if (typeof value !== "object" || !value) throw badValue(path, "an object", value);
      for (let i = 0; i < fields.length; i++) {
        const { field, word, layout } = fields[i];
        layout.write(words, at + word, (value as Record<string, unknown>)[field]);
      }
    },
  };
}

function capitalise(name: string): string {
  return name[0].toUpperCase() + name.slice(1);
}

function layoutAt(type: DataType, site: Site): Layout {
  if (typeof type === "string") return numbers(type, site.path);
  if (!Array.isArray(type)) return struct(type as Struct, site);
  const element = layoutAt(type[0], { ...site, path: `${site.path}[]`, name: `${site.name}Item` });
  return array(element, type[1], site);
}

/** Lays out the type of the binding `path`. Its structs are named after it: `params.light` is a `ParamsLight`. */
export function layoutOf(type: DataType, path: string, uniform: boolean, name: string = capitalise(path)): Layout {
  return layoutAt(type, { path, name, uniform });
}
