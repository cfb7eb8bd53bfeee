import { assertEquals, assertThrows } from "@std/assert";
import * as fc from "fast-check";
import { WgslReflect } from "wgsl_reflect/wgsl_reflect.module.js";
import {
  buffer,
  computePass,
  type DataType,
  GraphError,
  RenderGraph,
  type ShaderInfo,
  type Struct,
} from "../../mod.ts";
import { slotOf } from "../../shaders/bindings.ts";
import { createWords } from "../../gpu/words.ts";
import { layoutOf } from "../../shaders/struct.ts";
import { gpuTest } from "../../testing/mod.ts";

const SIDES = [2, 3, 4];
const LEAVES = [..."fiu"].flatMap((kind) => [`${kind}32`, ...SIDES.map((n) => `vec${n}${kind}`)])
  .concat(SIDES.flatMap((columns) => SIDES.map((rows) => `mat${columns}x${rows}f`))) as DataType[];

function types(depth: number): fc.Arbitrary<DataType> {
  const leaf = fc.constantFrom(...LEAVES);
  if (!depth) return leaf;
  return fc.oneof(leaf, leaf, structs(depth - 1), fc.tuple(types(depth - 1), fc.integer({ min: 1, max: 3 })));
}

function structs(depth: number): fc.Arbitrary<Struct> {
  return fc.array(types(depth), { minLength: 1, maxLength: 5 })
    .map((fields) => Object.fromEntries(fields.map((type, i) => [`m${i}`, type])));
}

/** Whether a uniform can hold it: arrays there need a stride of whole 16 bytes, and inner structs no two-row matrix. */
function fitsUniform(type: Struct): boolean {
  try {
    return !!layoutOf(type, "data", true);
  } catch (error) {
    if (/multiple of 16|two-row/.test(String(error))) return false;
    throw error;
  }
}

/** A value whose numbers count up from 1, with the WGSL that reads each of them pushed to `paths`. */
function counting(type: DataType, path: string, paths: string[]): unknown {
  if (Array.isArray(type)) return Array.from({ length: type[1] }, (_, i) => counting(type[0], `${path}[${i}]`, paths));
  if (typeof type !== "string") {
    return Object.fromEntries(Object.entries(type as Struct).map(([f, t]) => [f, counting(t, `${path}.${f}`, paths)]));
  }
  const [n, rows] = type.match(/^(?:vec|mat)(\d)(?:x(\d))?/)?.slice(1).map(Number) ?? [];
  if (!n) return paths.push(path);
  const index = (i: number) => rows ? `[${Math.floor(i / rows)}][${i % rows}]` : `[${i}]`;
  return Array.from({ length: n * (rows || 1) }, (_, i) => paths.push(path + index(i)));
}

interface Reflected {
  members?: { name: string; offset: number; type: Reflected }[];
  format?: Reflected;
  stride?: number;
}

/** The kind and word of each number, in order, by wgsl_reflect's offsets. */
function places(type: DataType, { members, format, stride }: Reflected, at: number): ["f" | "i" | "u", number][] {
  if (Array.isArray(type)) {
    return Array.from({ length: type[1] }, (_, i) => places(type[0], format!, at + i * stride! / 4)).flat();
  }
  if (typeof type !== "string") {
    return members!.flatMap((m) => places((type as Struct)[m.name], m.type, at + m.offset / 4));
  }
  const kind = type.match(/[fiu]/)![0] as "f";
  const [n = 1, rows] = type.match(/^(?:vec|mat)(\d)(?:x(\d))?/)?.slice(1).map(Number) ?? [];
  const word = (i: number) => rows ? Math.floor(i / rows) * (rows === 2 ? 2 : 4) + i % rows : i;
  return Array.from({ length: n * (rows || 1) }, (_, i) => [kind, at + word(i)]);
}

for (const space of ["uniform", "storage"] as const) {
  Deno.test(`random ${space} structs have wgsl_reflect's size, and every number at its offset`, async () => {
    const uniform = space === "uniform";
    const property = fc.property(structs(2).filter((type) => !uniform || fitsUniform(type)), (type) => {
      const { structs, variable } = slotOf("data", uniform ? { uniform: type } : { storage: type }, 0);
      const [reflected] =
        new WgslReflect(`${structs}@group(0) @binding(0) ${variable}`)[uniform ? "uniforms" : "storage"];
      const layout = layoutOf(type, "data", uniform), words = createWords(layout.size), paths: string[] = [];
      assertEquals(layout.size, reflected.size);
      layout.write(words, 0, counting(type, "data", paths));
      assertEquals(places(type, reflected.type, 0).map(([kind, at]) => words[kind][at]), paths.map((_, i) => i + 1));
    });
    await fc.assert(property, { seed: 7, numRuns: 300 });
  });
}

gpuTest("random uniform structs reach a shader whole", async (device) => {
  const sampled = await fc.sample(structs(2).filter(fitsUniform), { seed: 11, numRuns: 12 });
  const cases = sampled.map((type, i) => {
    const paths: string[] = [];
    const data = counting(type, "data", paths);
    const out = buffer(`out ${i}`, { size: 4 * paths.length });
    const shader: ShaderInfo = {
      bindings: { data: { uniform: type }, out: { storage: ["f32"], access: "read_write" } },
      source: `@compute @workgroup_size(1) fn main() { ${
        paths.map((path, i) => `out[${i}] = f32(${path});`).join("")
      } }`,
    };
    const pass = computePass(`copy ${i}`, {
      writes: { out },
      run(pass, _, context) {
        context.use(shader, { data, out } as never);
        pass.dispatchWorkgroups(1);
      },
    });
    return { pass, out, expected: paths.map((_, i) => i + 1) };
  });
  using graph = new RenderGraph(device, {
    size: [1, 1],
    passes: cases.map((c) => c.pass),
    outputs: cases.map((c) => c.out),
  });
  graph.execute();
  await Promise.all(cases.map(async (c) => assertEquals([...new Float32Array(await graph.read(c.out))], c.expected)));
});

Deno.test("a type that WGSL cannot hold, or a value that does not fit, is refused by its path", () => {
  const refused = (type: unknown, value: unknown, message: string) =>
    assertThrows(() => layoutOf(type as Struct, "p", true).write(createWords(256), 0, value), GraphError, message);
  refused({ a: "bool" }, {}, `"p.a": "bool"`);
  refused({ a: ["f32", 4] }, {}, "Use a vec4");
  refused({ a: ["vec4f"] }, {}, "give the array a length");
  refused({ a: { b: "mat3x2f" } }, {}, "Move it to the outer struct");
  refused({ a: { b: [{ c: "mat2x2f" }, 1] } }, {}, "Move it to the outer struct");
  refused({}, {}, "at least one field");
  refused({ "a: f32 } //": "f32" }, {}, "use letters");
  refused({ a: { b: "vec3f" } }, { a: { b: [1, 2] } }, `"p.a.b": it takes 3 numbers, but got 2 items`);
  refused({ a: "f32" }, {}, `"p.a": it takes a number, but got undefined`);
  refused({ a: ["vec4f", 2] }, { a: [] }, "it takes 2 items");
});
