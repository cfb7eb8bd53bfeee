import type { Value } from "../../shaders/struct.ts";

/** A number of a material. The WGSL field, its place in the row, its default and its check all follow from this. */
interface Parameter {
  /** The option that sets it. */
  readonly option: string;
  readonly type: "f32" | "vec3f" | "vec4f";
  readonly initial: number | readonly number[];
  /** Whether it is clamped to the range from 0 to 1. */
  readonly unit?: boolean;
  /** What a shader gets for a number, if not that itself. */
  readonly stored?: (given: number) => number;
}

/** Some parameters, by WGSL name. */
export type Parameters = Readonly<Record<string, Parameter>>;

/** By WGSL name. All kinds of material share one row, so that any shader can read any object's. */
const PARAMETERS = {
  color: { option: "color", type: "vec4f", initial: [1, 1, 1, 1] },
  emissive: { option: "emissive", type: "vec3f", initial: [0, 0, 0] },
  alpha_cutoff: { option: "alphaCutoff", type: "f32", initial: 0.5 },
  specular: { option: "specular", type: "vec3f", initial: [0.2, 0.2, 0.2] },
  shininess: { option: "shininess", type: "f32", initial: 32 },
  metallic: { option: "metallic", type: "f32", initial: 0, unit: true },
  roughness: { option: "roughness", type: "f32", initial: 0.5, unit: true },
  normal_scale: { option: "normalScale", type: "f32", initial: 1 },
  occlusion_strength: { option: "occlusionStrength", type: "f32", initial: 1 },
} as const satisfies Parameters;

/** The struct that holds some parameters. */
export function structOf(parameters: Parameters): Record<string, Parameter["type"]> {
  return Object.fromEntries(Object.entries(parameters).map(([name, { type }]) => [name, type]));
}

/** The struct of a material's numbers. */
export type MaterialRow = { readonly [Name in keyof typeof PARAMETERS]: typeof PARAMETERS[Name]["type"] };

/** That struct. */
export const MATERIAL_ROW = /* @__PURE__ */ structOf(PARAMETERS) as MaterialRow;

/** A material's numbers. */
export type Numbers = Value<MaterialRow>;

function numberOf(given: number, { unit, stored }: Parameter): number {
  const number = stored && typeof given === "number" ? stored(given) : given;
  return unit && Number.isFinite(number) ? Math.min(1, Math.max(0, number)) : number;
}

/** The values of some parameters, or the name of an option that is wrong. A colour may leave out its alpha. */
export function valuesOf(parameters: Parameters, options: object): Record<string, number | number[]> | string {
  const numbers: Record<string, number | number[]> = {};
  for (const name in parameters) {
    const parameter = parameters[name];
    const { option, initial } = parameter;
    const given = Reflect.get(options, option) ?? initial;
    const list = typeof initial === "number" ? [given] : initial.map((x, i) => i < 3 ? given[i] : given[i] ?? x);
    const value = list.map((x) => numberOf(x, parameter));
    if (!value.every(Number.isFinite)) return option;
    numbers[name] = typeof initial === "number" ? value[0] : value;
  }
  return numbers;
}

/** The same for the row that all materials have. */
export function numbersOf(options: object): Numbers | string {
  const numbers = valuesOf(PARAMETERS, options);
  if (typeof numbers === "string") return numbers;
  const strength = Reflect.get(options, "emissiveStrength") ?? 1;
  if (!Number.isFinite(strength)) return "emissiveStrength";
  if (strength !== 1) numbers.emissive = (numbers.emissive as number[]).map((c) => c * strength);
  return numbers as unknown as Numbers;
}
