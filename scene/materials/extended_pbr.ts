/** The kind of a `pbrMaterial` that uses any of glTF's extensions. One that uses none pays nothing for them. */

import { cached } from "../../gpu/memo.ts";
import { pbrBrdf } from "../../shaders/lib/brdf.wgsl.ts";
import { shaderInfo } from "../../shaders/shader_info.ts";
import { ANISOTROPY, type AnisotropyOptions } from "./extensions/anisotropy.ts";
import { CLEARCOAT, type ClearcoatOptions } from "./extensions/clearcoat.ts";
import { DIFFUSE_TRANSMISSION, type DiffuseTransmissionOptions } from "./extensions/diffuse_transmission.ts";
import { DISPERSION, type DispersionOptions } from "./extensions/dispersion.ts";
import type { Extension, Shading } from "./extensions/extension.ts";
import { IOR, type IorOptions } from "./extensions/ior.ts";
import { IRIDESCENCE, type IridescenceOptions } from "./extensions/iridescence.ts";
import { SHEEN, type SheenOptions } from "./extensions/sheen.ts";
import { SPECULAR, type SpecularOptions } from "./extensions/specular.ts";
import { SPECULAR_GLOSSINESS, type SpecularGlossinessOptions } from "./extensions/specular_glossiness.ts";
import { TRANSMISSION, type TransmissionOptions, TRANSMITTED_SHARE } from "./extensions/transmission.ts";
import { type ThicknessOptions, VOLUME } from "./extensions/volume.ts";
import { valuesOf } from "./parameters.ts";
import type { LightSources, MaterialKind, SurfaceInputs } from "./program.ts";

/** The options of all the extensions. */
export interface PbrExtensionOptions
  extends
    AnisotropyOptions,
    ClearcoatOptions,
    DiffuseTransmissionOptions,
    DispersionOptions,
    IorOptions,
    IridescenceOptions,
    SheenOptions,
    SpecularGlossinessOptions,
    SpecularOptions,
    TransmissionOptions,
    ThicknessOptions {}

type Extensions = readonly Extension<PbrExtensionOptions>[];

/** Those that lie above the specular reflection or shape it, and those that share out the light that passes it. */
const SURFACE: Extensions = [CLEARCOAT, SHEEN, IOR, SPECULAR_GLOSSINESS, SPECULAR, IRIDESCENCE, ANISOTROPY];
const BODY: Extensions = [VOLUME, DISPERSION, TRANSMISSION, DIFFUSE_TRANSMISSION];

const layers = /* @__PURE__ */ shaderInfo({
  name: "pbrLayers",
  include: [pbrBrdf],
  source: /* wgsl */ `
// Schlick's term runs from f0 head-on to f90 at a grazing angle.
struct Fresnel { f0: vec3f, f90: vec3f }

// What the specular reflection does with the light that reaches it.
struct Reflection {
  fresnel: Fresnel, // for lights, with what further bounces among the facets add
  single: vec3f, // of light from all around, the share that one bounce reflects
  multiple: vec3f, // and that further ones do
  entering: f32, // the share that goes on into the dielectric
}

fn max_channel(color: vec3f) -> f32 { return max(color.r, max(color.g, color.b)); }

fn f0_between(ior: vec3f, other_ior: f32) -> vec3f {
  let amplitude = (ior - other_ior) / (ior + other_ior);
  return amplitude * amplitude;
}

// A coloured reflection takes its strongest channel from all that enters, which would else take the opposite colour.
fn weighted_reflection(f: Fresnel, dfg: vec2f, weight: f32) -> Reflection {
  let single = f.f0 * dfg.x + f.f90 * dfg.y;
  let gain = 1 / (1 - saturate(mix(f.f0, f.f90, 1.0 / 21)) * (1 - dfg.x - dfg.y));
  let entering = saturate(1 - max_channel(single * gain));
  let fresnel = Fresnel(f.f0 * gain * weight, f.f90 * gain * weight);
  return Reflection(fresnel, single * weight, single * (gain - 1) * weight, entering * weight);
}

fn reflection_of(dielectric: Fresnel, metal: Fresnel, metallic: f32, dfg: vec2f, share: f32) -> Reflection {
  let d = weighted_reflection(dielectric, dfg, share * (1 - metallic));
  let m = weighted_reflection(metal, dfg, share * metallic);
  let fresnel = Fresnel(d.fresnel.f0 + m.fresnel.f0, d.fresnel.f90 + m.fresnel.f90);
  return Reflection(fresnel, d.single + m.single, d.multiple + m.multiple, d.entering);
}

fn fresnel_toward(p: Point, f: Fresnel, light: Incoming) -> vec3f {
  return mix(f.f0, f.f90, F_Schlick(vec3f(), dot(p.to_eye, safe_normalize(light.to_light + p.to_eye))));
}

// A rough lobe leans from the mirror direction toward its normal.
fn lobe_ray(p: Point, normal: vec3f, roughness: f32) -> vec3f {
  return mix(reflect(-p.to_eye, normal), normal, roughness * roughness);
}

// The other side of a point, as the eye's mirror image sees it.
fn seen_from_behind(p: Point) -> Point {
  var q = p;
  q.normal = -p.normal;
  q.face_normal = -p.face_normal;
  q.to_eye = reflect(p.to_eye, p.normal);
  return q;
}`,
});

function shadingOf(sources: LightSources, inputs: SurfaceInputs): Shading {
  return {
    inputs,
    sources,
    specular: sources.hasReflections ? sources.specular : () => "irradiance",
    statements: [/* wgsl */ `let n_dot_v = clamp(dot(p.normal, p.to_eye), 1e-4, 1);
    var share = 1.0;
    var dielectric = Fresnel(vec3f(DIELECTRIC_F0), vec3f(1));
    var metal = Fresnel(p.albedo, vec3f(1));`],
    direct: [],
    indirect: [],
    last: [],
    reflection: { lobe: "ggx_lobe(p, p.normal, p.roughness, light)", ray: "lobe_ray(p, p.normal, p.roughness)" },
    refraction: { ray: "-p.to_eye", picture: "picture_behind(p.pixel, glass_roughness)" },
  };
}

function addReflection({ sources, specular, reflection, statements, direct, indirect }: Shading): void {
  const dfg = sources.hasEnvironment ? "tabled_dfg" : "fitted_dfg";
  statements.push(
    /* wgsl */ `let reflected = reflection_of(dielectric, metal, p.metallic, ${dfg}(n_dot_v, p.roughness), share);
    let reflected_ray = ${reflection.ray};
    var entering = reflected.entering;
    var interior = vec3f(1);`,
  );
  direct.push(`fresnel_toward(p, reflected.fresnel, light) * ${reflection.lobe}`);
  indirect.push(`reflected.single * ${specular("reflected_ray", "p.roughness")}`, "reflected.multiple * irradiance");
}

/** Whatever light is left is scattered back. */
function addDiffuse({ direct, indirect }: Shading): void {
  direct.push("p.albedo * (entering * saturate(dot(p.normal, light.to_light)))");
  indirect.push("p.albedo * entering * irradiance");
}

function shade(used: Extensions, sources: LightSources, inputs: SurfaceInputs): string {
  const shading = shadingOf(sources, inputs);
  for (const extension of used) if (SURFACE.includes(extension)) extension.shade(shading);
  addReflection(shading);
  for (const extension of used) if (BODY.includes(extension)) extension.shade(shading);
  addDiffuse(shading);

  const { statements, direct, indirect, last } = shading;
  const gather = /* wgsl */ `let irradiance = ${sources.diffuse("p.normal")};
    radiance += (${indirect.join(" + ")}) * p.occlusion;
    ${sources.forEachLight(`light.color * (${direct.join(" + ")})`)}`;
  return [...statements, inputs.glass === "tinting" ? "" : gather, ...last].join("\n    ");
}

function extend(plain: MaterialKind, used: Extensions): MaterialKind {
  return {
    ...plain,
    parameters: Object.assign({}, ...used.map(({ parameters }) => parameters)),
    moreMaps: Object.assign({}, ...used.map(({ maps }) => maps)),
    include: [layers, ...used.flatMap(({ include }) => include ?? [])],
    surface: [plain.surface, ...used.flatMap(({ surface }) => surface ?? [])].join("\n    "),
    beforeOutputs: used.map(({ beforeOutputs }) => beforeOutputs).join(""),
    glass: used.includes(TRANSMISSION) ? { share: TRANSMITTED_SHARE, isVolume: used.includes(VOLUME) } : undefined,
    shade: (sources, inputs) => shade(used, sources, inputs),
  };
}

const kinds = new Map<string, MaterialKind>();

/** The kind for some options: `plain`, with the extensions that they use. One with a wrong number counts, to be refused. */
export function extendedKind(plain: MaterialKind, options: PbrExtensionOptions): MaterialKind {
  const all = [...SURFACE, ...BODY];
  const isGiven = ({ parameters }: Extensions[number]) =>
    Object.values(parameters).some(({ option }) => option in options);
  const used = all.filter((extension) =>
    (isGiven(extension) && typeof valuesOf(extension.parameters, options) === "string") || extension.isUsed(options)
  );
  if (!used.length) return plain;
  return cached(kinds, used.map((extension) => all.indexOf(extension)).join(), () => extend(plain, used));
}
