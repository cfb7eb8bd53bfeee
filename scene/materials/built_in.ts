/** What all built-in materials have in common. Each kind's own file says how it is lit. */

import { GraphError } from "../../gpu/error.ts";
import { cached, idOf } from "../../gpu/memo.ts";
import { SharedObjects } from "../../gpu/shared_objects.ts";
import type { ShaderInfo } from "../../shaders/shader_info.ts";
import type { Vec3 } from "../camera.ts";
import { HOOKS, mistakeInHook } from "./hooks.ts";
import { MAPS, type MaterialMap, type ResolvedMap, resolveMap, withSharedBindings } from "./maps.ts";
import { type Material, MaterialState, type MaterialVariant, type RenderStates } from "./material.ts";
import { type GlassOptions, mayBlockLight } from "./extensions/transmission.ts";
import { numbersOf, valuesOf } from "./parameters.ts";
import type { BuiltInProgram, MaterialKind } from "./program.ts";
import { boundValues, valuesFor, valuesKey } from "./values.ts";

/** What every built-in material takes. */
export interface UnlitOptions {
  /** Linear RGB, and alpha if there is a fourth number. Default white. */
  readonly color?: ArrayLike<number>;
  /** Multiplies `color`. */
  readonly colorMap?: MaterialMap;
  /** Default `"opaque"`. `"mask"` drops what is below `alphaCutoff`; `"blend"` is sorted and drawn last. */
  readonly alphaMode?: "opaque" | "mask" | "blend";
  /** Default 0.5. */
  readonly alphaCutoff?: number;
  /** Draws back faces too, lit as their own side. Default false. */
  readonly doubleSided?: boolean;
  /** Replaces some of its fixed-function states. */
  readonly states?: RenderStates;
  /** Lower orders are drawn first. Default 0. */
  readonly order?: number;
  /** A piece with `fn displace(v: Vertex) -> Vertex`, which changes each vertex in its object's own space. */
  readonly displace?: ShaderInfo;
  /** A piece with `fn surface(in: Surface, p: Point) -> Point`, which changes each point once the maps are applied. */
  readonly surface?: ShaderInfo;
  /** Values for the bindings of its pieces. `set` changes just those that it names. The pass may give them instead. */
  readonly values?: Readonly<Record<string, object | string | undefined>>;
}

/** What every material that takes light does. */
export interface MirrorOptions extends UnlitOptions {
  /** Normals in tangent space, green up. */
  readonly normalMap?: MaterialMap;
  /** How strong the normal map is. Default 1. */
  readonly normalScale?: number;
  /** Linear light that it gives off. Default none. */
  readonly emissive?: Vec3;
  /** Multiplies `emissive`, so that a clip can change its colour and its brightness apart. Default 1. */
  readonly emissiveStrength?: number;
  /** Multiplies `emissive`. */
  readonly emissiveMap?: MaterialMap;
  /** Its environment, by name among `scenePass`'s `probes`. Default: the pass's `probe` or `environment`. */
  readonly probe?: string;
}

/** What every material that the scene's lights reach does. */
export interface ShadedOptions extends MirrorOptions {
  /** A piece with `fn shadow(light: u32, p: Point) -> f32`: how much of `scene.lights[light]` reaches a point. */
  readonly shadow?: ShaderInfo;
}

const programs = /* @__PURE__ */ new SharedObjects<BuiltInProgram>();

function refuse({ name }: MaterialKind, why: string): GraphError {
  return new GraphError("invalid", `Cannot make a ${name}: ${why}.`);
}

/** Whether alpha says how much of the surface is there, as opposed to being ignored or feeding a blend of the user's. */
function alphaCovers({ alphaMode, alphaCutoff, states }: UnlitOptions): boolean {
  if (alphaMode === "mask") return alphaCutoff !== 0;
  return alphaMode === "blend" ? (states?.blend ?? "alpha") === "alpha" : !!states?.alphaToCoverage;
}

function mapsOf(kind: MaterialKind, options: ShadedOptions): ResolvedMap[] {
  const kinds = [...kind.maps.map((name) => [name, MAPS[name]] as const), ...Object.entries(kind.moreMaps ?? {})];
  const maps = kinds.flatMap(([name, mapKind]) => {
    const given = Reflect.get(options, name);
    const map = given ? resolveMap(given, { name, kind: mapKind, alphaCovers: alphaCovers(options) }) : [];
    if (typeof map === "string") throw refuse(kind, map);
    return map;
  });
  // The usual five always fit, and sharing would only make more shaders of them.
  return kind.moreMaps ? withSharedBindings(maps) : maps;
}

function checked<Values>(kind: MaterialKind, valuesOrMistake: Values | string): Values {
  if (typeof valuesOrMistake !== "string") return valuesOrMistake;
  throw refuse(kind, `its ${valuesOrMistake} is wrong: colours need three finite numbers each, and factors one`);
}

function programOf(kind: MaterialKind, options: ShadedOptions, maps: readonly ResolvedMap[]): BuiltInProgram {
  const { alphaMode = "opaque", displace, surface, shadow, states } = options;
  if (!["opaque", "mask", "blend"].includes(alphaMode)) {
    throw refuse(kind, `alphaMode must be "opaque", "mask" or "blend"`);
  }
  if (shadow && kind.environment !== "light") {
    throw refuse(kind, "it takes no lights to shadow. Use a lit or PBR material");
  }

  const features = {
    maps: maps.map(({ encoding }) => encoding),
    alphaMode,
    fadesOut: alphaMode === "blend" && alphaCovers(options) && !states?.depthWrite && !states?.stencil,
    emissive: !!options.emissive && kind.maps.includes("emissiveMap"),
    blocksLight: !kind.glass || !!surface || mayBlockLight(options as GlassOptions),
  };
  const key = JSON.stringify([idOf(kind), features, HOOKS.map((hook) => options[hook] && idOf(options[hook]))]);
  return cached(programs, key, () => {
    for (const hook of HOOKS) {
      const mistake = options[hook] !== undefined && mistakeInHook(hook, options[hook]);
      if (mistake) throw refuse(kind, mistake);
    }
    const hooks = { displace, surface, shadow };
    return { ...features, kind, hooks, environment: kind.environment, bounded: !displace };
  });
}

/** The values of a kind's own bindings. A dot keeps their names apart from any that a user's binding can have. */
function ownValuesOf(maps: readonly ResolvedMap[], parameters: object | undefined): Record<string, unknown> {
  const values: Record<string, unknown> = {};
  const uniform: Record<string, object> = parameters ? { parameters } : {};
  for (const { encoding: { name, textureOf, samplerOf }, texture, sampler, uvTransform } of maps) {
    if (!textureOf) values[`.${name}`] = texture;
    if (!samplerOf) values[`.${name}_sampler`] = sampler;
    uniform[name] = uvTransform;
  }
  return maps.length || parameters ? { ...values, ".material_values": uniform } : values;
}

function variantOf(kind: MaterialKind, options: ShadedOptions, self: object): MaterialVariant {
  const { alphaMode, doubleSided, probe, order = 0 } = options;
  const numbers = checked(kind, numbersOf(options));
  const parameters = kind.parameters && checked(kind, valuesOf(kind.parameters, options));
  const maps = mapsOf(kind, options);
  const program = programOf(kind, options, maps);
  const states: RenderStates = {
    ...doubleSided && { rasterizer: "cull-none" },
    ...alphaMode === "blend" && { blend: "alpha" },
    ...options.states,
  };

  const ofKind = ownValuesOf(maps, parameters);
  const ofHooks = options.values ? valuesFor(HOOKS.flatMap((hook) => options[hook] ?? []), options.values) : {};

  // A material with values of its own has draws of its own, so that new values need not move its objects.
  const own = Object.keys(ofHooks).length ? `${idOf(self)}${valuesKey(ofHooks, { withUniforms: false })}` : "";
  const key = JSON.stringify([idOf(program), states, probe, order]) + valuesKey(ofKind, { withUniforms: true }) + own;
  return {
    key,
    hasOwnValues: !!own,
    materialId: idOf(self),
    program,
    states,
    numbers,
    probe,
    order,
    ...boundValues({ ...ofHooks, ...ofKind }),
  };
}

/** Makes a material of a built-in kind, which may follow from its options. */
export function builtInMaterial<Options extends UnlitOptions>(
  kind: MaterialKind | ((options: Options) => MaterialKind),
  options: Options,
): Material<Options> {
  return new MaterialState<Options>(options, {
    variantOf: (options, self) => variantOf(typeof kind === "function" ? kind(options) : kind, options, self),
    merge(options, changes) {
      const values = changes.values && { values: Object.freeze({ ...options.values, ...changes.values }) };
      return { ...options, ...changes, ...values };
    },
  });
}
