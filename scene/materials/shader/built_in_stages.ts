import type { Binding } from "../../../shaders/bindings.ts";
import { environmentLight, reflection } from "../../../shaders/lib/environment.wgsl.ts";
import type { Struct } from "../../../shaders/struct.ts";
import { type Attribute, type MapEncoding, type MapKind, type MapName, MAPS, UV_TRANSFORM } from "../maps.ts";
import { forTarget } from "../material.ts";
import { MATERIAL_ROW, type MaterialRow, structOf } from "../parameters.ts";
import type { BuiltInProgram, Hooks, SurfaceInputs } from "../program.ts";
import { anisotropicFilter, anisotropicTexels } from "./anisotropic.wgsl.ts";
import { coverageFunctions } from "./coverage.wgsl.ts";
import { REFRACTION } from "./glass.wgsl.ts";
import { tangentFunctions } from "./tangent.wgsl.ts";
import { lightSources } from "./light_sources.ts";
import type { Module } from "./namespace.ts";
import type { MaterialStages, ShaderWriter, Wanted } from "./writer.ts";

const WHOLE_POINT: readonly Attribute[] = ["albedo", "alpha", "normal", "material", "emissive"];

/** The most of its light that a point of glass may let through, and still be drawn in a role. */
const MOST_TRANSMITTED: Readonly<Record<string, number>> = { "solid parts": 0.002, "blocking parts": 0.5 };

/** The most that a half float holds. */
const HALF_MAX = 65504;

/** The components of a parameter, as they are written after its name. */
const COMPONENTS = { f32: [""], vec3f: [".x", ".y", ".z"], vec4f: [".x", ".y", ".z", ".w"] };

/** The numbers that, with alpha, decide normals and holes. */
const SHAPING = ["normal_scale", "alpha_cutoff"];

/** Writes the WGSL of a built-in material. */
export class BuiltInStages implements MaterialStages {
  readonly takesLight: boolean;
  readonly #writer: ShaderWriter;
  readonly #program: BuiltInProgram;
  readonly #role: "own" | "override";
  readonly #hooks = new Map<keyof Hooks, Module>();
  /** Whether its alpha decides how many samples it covers. */
  readonly #toCoverage: boolean;

  constructor(writer: ShaderWriter, program: BuiltInProgram, role: "own" | "override", toCoverage: boolean) {
    this.takesLight = !!program.environment;
    this.#writer = writer;
    this.#program = program;
    this.#role = role;
    this.#toCoverage = toCoverage;
  }

  /** A hook joins the shader only once it is asked for, and its bindings with it. */
  #hook(name: keyof Hooks): Module | undefined {
    const piece = this.#program.hooks[name];
    if (piece && !this.#hooks.has(name)) {
      this.#hooks.set(name, this.#writer.register(this.#writer.names.add({ name, ...piece }), this.#role));
    }
    return this.#hooks.get(name);
  }

  displaced(vertex: string, when: "now" | "last"): string {
    const hook = this.#hook("displace");
    if (!hook) return vertex;
    const module = when === "now" ? hook : this.#writer.lastFrameCopy(hook, "displace");
    return `${this.#writer.use(module, "displace")}(${vertex})`;
  }

  ownVertexStage(): undefined {}

  lastShift(): string {
    return "vec4f()";
  }

  #mapKind({ name }: MapEncoding): MapKind {
    return this.#program.kind.moreMaps?.[name] ?? MAPS[name as MapName];
  }

  /** A condition under which a point of glass is not drawn in this pass, if there is any. */
  #leavesOutGlass(): string | undefined {
    const { kind: { glass }, alphaMode } = this.#program;
    const role = this.#writer.request.glass;
    if (!glass || !role) return undefined;
    if (role === "nearest") return alphaMode === "blend" ? "p.alpha < 0.5" : undefined;
    return role in MOST_TRANSMITTED ? `${glass.share} > ${MOST_TRANSMITTED[role]}` : undefined;
  }

  fragment({ color, outputs }: Wanted): string {
    const { kind, alphaMode, fadesOut } = this.#program;
    const writer = this.#writer;
    const cuts = alphaMode === "mask" || this.#toCoverage;
    const isOverridden = this.#role === "own" && !!writer.request.overrideMaterial;
    const dropsClearParts = fadesOut && (outputs.includes("id") || isOverridden);
    const leavesOutGlass = this.#leavesOutGlass();
    const attributes = WHOLE_POINT.filter((attribute) => color || outputs.includes(attribute));
    const isLookedAt = attributes.length > 0;
    if (color) attributes.push("transmission", "light");
    if (leavesOutGlass) attributes.push(writer.request.glass === "nearest" ? "alpha" : "transmission");
    if (cuts || dropsClearParts || attributes.includes("albedo")) attributes.push("alpha");

    // The hook may make any attribute from any other.
    const hook = this.#hook("surface");
    const hookSetsAlpha = !!hook && attributes.includes("alpha") && writer.mayChangeAlpha(hook, "surface");
    const hookShapesHoles = hookSetsAlpha || attributes.includes("transmission");
    const runsHook = hook && (isLookedAt || hookShapesHoles || writer.hasEffects(hook, "surface"));
    const needsFaceNormal = outputs.includes("faceNormal") || (color && !!writer.request.lighting);
    const isFiltered = this.#program.environment === "light" || !!writer.request.lighting;
    const needsNormalStep = isFiltered && attributes.includes("material");
    if (!attributes.length && !runsHook && !needsFaceNormal) return "";
    if (runsHook) attributes.push(...WHOLE_POINT);
    const maps = this.#program.maps.filter((map) =>
      this.#mapKind(map).feeds.some((attribute) => attributes.includes(attribute))
    );
    const bound = this.#bind(maps);
    const usesLooks = attributes.some((attribute) => attribute !== "normal" && attribute !== "alpha");

    const statements = [
      ...this.#ownValues(bound),
      this.#basePoint({ isPlaced: usesLooks || needsFaceNormal }),
      needsFaceNormal ? writer.io.setFaceNormal : "",
      needsNormalStep ? writer.io.setNormalStep : "",
      this.#filterAnisotropically(maps, bound!),
      ...maps.map((map) => this.#applyMap(map, bound!, { hookSetsAlpha })),
      `p.normal *= ${this.#side()};`,
    ];
    if (runsHook) {
      const surface = isLookedAt || hookShapesHoles
        ? writer.use(hook, "surface", isLookedAt ? "required" : "optional")
        : writer.useForHoles(hook, "surface");
      statements.push(`p = ${surface}(${writer.io.surface}, p);`, "p.normal = safe_normalize(p.normal);");
    }
    if (cuts) statements.push(this.#cut());
    if (dropsClearParts) statements.push("if (p.alpha <= 0) { coverage = 0; }");
    if (leavesOutGlass) statements.push(`if (${leavesOutGlass}) { coverage = 0; }`);
    writer.hasHoles ||= cuts || dropsClearParts || !!leavesOutGlass;
    statements.push(alphaMode === "blend" ? "p.alpha = saturate(p.alpha);" : "p.alpha = 1;");
    if (color) statements.push(this.#shade());
    if (outputs.length && kind.beforeOutputs) statements.push(kind.beforeOutputs);

    const usesAlpha = cuts || dropsClearParts || alphaMode === "blend" || !!runsHook;
    const code = statements.join("\n    ");
    return `${this.#numbers(code, bound, { usesAlpha, usesLooks })}\n    ${code}`;
  }

  /** The bindings of some maps and of the kind's parameters; and for an override, of its numbers, which have no row. */
  #bind(maps: readonly MapEncoding[]): Module | undefined {
    const { parameters } = this.#program.kind;
    const bindings: Record<string, Binding> = {};
    const uniform: Record<string, Struct> = parameters ? { parameters: structOf(parameters) } : {};
    for (const { name, textureOf = name, samplerOf = name } of maps) {
      bindings[textureOf] = { texture: "2d" };
      bindings[`${samplerOf}_sampler`] = { sampler: "repeat" };
      uniform[name] = UV_TRANSFORM;
    }
    if (this.#refracts) uniform.refraction = REFRACTION;
    if (maps.length || parameters) bindings.material_values = { uniform };
    if (this.#role === "override") bindings.numbers = { uniform: MATERIAL_ROW };
    if (!Object.keys(bindings).length) return undefined;
    return this.#writer.register(this.#writer.names.add({ name: "maps", source: "", bindings }), this.#role, {
      prefix: ".",
    });
  }

  get #refracts(): boolean {
    const { glass, overrideMaterial } = this.#writer.request;
    return glass === "refracting" && (this.#role === "override" || !overrideMaterial);
  }

  /** Statements that take the kind's parameters from its uniform, and the view's too if it refracts. */
  #ownValues(bound: Module | undefined): string[] {
    if (!this.#program.kind.parameters) return [];
    const values = this.#writer.use(bound!, "material_values");
    const fields = this.#refracts ? Object.keys(REFRACTION) : [];
    return [
      `var e = ${values}.parameters;`,
      ...fields.map((field) => `refraction.${field} = ${values}.refraction.${field};`),
    ];
  }

  #side(): string {
    return `select(-1.0, 1.0, ${this.#writer.io.builtin("fragment", "front_facing", "bool")})`;
  }

  /** Declares `m`. The numbers that `code` uses are looked up for each vertex, which costs less than for each pixel. */
  #numbers(code: string, bound: Module | undefined, { usesAlpha, usesLooks }: Record<string, boolean>): string {
    if (this.#role === "override") return `let m = ${this.#writer.use(bound!, "numbers")};`;
    const used = new Set(code.matchAll(/\bm\.(\w+)/g).map(([, name]) => name as keyof MaterialRow));
    const components = [...used].flatMap((name) => COMPONENTS[MATERIAL_ROW[name]].map((component) => name + component))
      .filter((component) => component === "color.w" ? usesAlpha : usesLooks || SHAPING.includes(component));
    const statements = ["var m: MaterialsItem;"];
    for (let i = 0; i < components.length; i += 4) {
      const four = components.slice(i, i + 4);
      const value = `vec4f(${[0, 1, 2, 3].map((c) => four[c] ? `row.${four[c]}` : "0").join(", ")})`;
      const varying = this.#writer.io.flat(`numbers_${i / 4}`, "vec4f", value);
      statements.push(four.map((component, c) => `m.${component} = ${varying}[${c}];`).join(" "));
    }
    return statements.join("\n    ");
  }

  #basePoint({ isPlaced }: { isPlaced: boolean }): string {
    const { kind, emissive } = this.#program;
    const { io, request } = this.#writer;
    // A mirror picks its mip by how its normal changes from pixel to pixel, which centroids would disturb.
    const normal = kind.environment === "reflection" ? io.surfaceMember(1) : io.centroid("normal", "vec3f", "s.normal");
    const color = request.vertexColors ? `m.color * ${io.centroid("color", "vec4f", "s.color")}` : "m.color";
    return /* wgsl */ `let normal = ${normal};
    p = point_at(${isPlaced ? io.relative : "vec3f()"}, normal);
    p.pixel = in.position.xy;
    let color = ${color};
    p.albedo = color.rgb;
    p.alpha = color.a;
    ${emissive ? "p.emissive = m.emissive;" : ""}
    ${kind.surface}`;
  }

  /** WGSL for a map's bindings, and for where and how widely a pixel samples it. */
  #lookUp({ name, textureOf = name, samplerOf = name }: MapEncoding, bound: Module) {
    const writer = this.#writer;
    const transform = `${writer.use(bound, "material_values")}.${name}`;
    const { uvs } = writer.io;
    const uvsInside = writer.io.centroid("uvs", "vec4f", "vec4f(s.uv, s.uv1)");
    return {
      texture: writer.use(bound, textureOf),
      sampler: writer.use(bound, `${samplerOf}_sampler`),
      transform,
      isAtCentroid: uvs !== uvsInside,
      uv: `${uvsInside} * ${transform}.matrix + ${transform}.offset`,
      du: `dpdx(${uvs} * ${transform}.matrix)`,
      dv: `dpdy(${uvs} * ${transform}.matrix)`,
    };
  }

  #filterAnisotropically(maps: readonly MapEncoding[], bound: Module): string {
    const tapped = maps.filter(({ anisotropicTaps }) => anisotropicTaps).map((map) => {
      const { texture, sampler, uv, du, dv } = this.#lookUp(map, bound);
      return { name: map.name, texture, sampler, footprint: `${uv}, ${du}, ${dv}`, mostTaps: map.anisotropicTaps! };
    });
    if (!tapped.length) return "";
    this.#writer.names.include(anisotropicFilter);
    return anisotropicTexels(tapped);
  }

  #applyMap(map: MapEncoding, bound: Module, { hookSetsAlpha }: { hookSetsAlpha: boolean }): string {
    const { name } = map;
    const { inTangentSpace, apply } = this.#mapKind(map);
    const { texture, sampler, transform, isAtCentroid, uv, du, dv } = this.#lookUp(map, bound);
    let sample = `textureSample(${texture}, ${sampler}, uv)`;
    if (isAtCentroid) sample = `textureSampleGrad(${texture}, ${sampler}, uv, du, dv)`;
    if (map.anisotropicTaps) sample = `${name}_texel`;
    return /* wgsl */ `{
      let uv = ${uv};
      let du = ${du};
      let dv = ${dv};
      var texel = ${sample};
      ${map.premultiplied ? "texel = vec4f(texel.rgb / max(texel.a, 1e-4), texel.a);" : ""}
      ${inTangentSpace ? this.#decodeVector(map, transform) : ""}
      ${
      name === "colorMap" && this.#program.alphaMode === "mask"
        ? this.#cutShrunkMap(texture, sampler, hookSetsAlpha)
        : ""
    }
      ${apply}
    }`;
  }

  /** As MikkTSpace has it, the frame is used as it was interpolated, since that is what maps are baked against. */
  #tangentFrame({ secondUvs }: Pick<MapEncoding, "secondUvs"> = {}): string {
    const { io, names, request } = this.#writer;
    names.include(tangentFunctions);
    const tangent = secondUvs && request.deriveTangents
      ? `derived_tangent(${io.relative}, ${io.uvs}.zw, normal)`
      : io.centroid("tangent", "vec4f", "s.tangent");
    return `tangent_frame(normal, ${tangent})`;
  }

  /** Declares `bump`, `slope` and `frame`. The map's own tangent follows its UV transform. */
  #decodeVector(map: MapEncoding, transform: string): string {
    return /* wgsl */ `var bump = ${map.signed ? "texel.xyz" : "texel.xyz * 2 - 1"};
      ${map.twoChannels ? "bump.z = sqrt(saturate(1 - dot(bump.xy, bump.xy))); texel.b = 1;" : ""}
      let frame = ${this.#tangentFrame(map)};
      let u = ${transform}.tangent;
      let slope = u.xy * bump.x + vec2f(-u.y, u.x) * u.z * bump.y;`;
  }

  #edge(alpha: string, cutoff: string): string {
    const isSmooth = this.#toCoverage && this.#writer.request.samples > 1;
    return isSmooth ? `smooth_cut(${alpha}, ${cutoff})` : `step(${cutoff}, ${alpha})`;
  }

  /**
   * Where a pixel spans several texels, the map gives the share of them that are there, in place of its alpha. A hook may
   * make anything of an alpha, so it gets that of one of those texels, which cuts as large a share on average.
   */
  #cutShrunkMap(texture: string, sampler: string, hookSetsAlpha: boolean): string {
    if (hookSetsAlpha) {
      return /* wgsl */ `let one_texel = texel_alpha(${texture}, ${sampler}, uv + scatter(in.position.xy, du, dv));
      texel.a = select(texel.a, one_texel, minification(${texture}, du, dv) > 0);`;
    }
    this.#writer.hasPartialCoverage = true;
    return /* wgsl */ `let shrunk = minification(${texture}, du, dv);
      let cutoff = m.alpha_cutoff / max(p.alpha, 1e-6);
      let share = cut_share(${texture}, ${sampler}, uv, du, dv, texel.a, cutoff);
      coverage *= select(1, mix(${this.#edge("texel.a", "cutoff")}, share, shrunk), shrunk > 0);
      texel.a = select(texel.a, 1, shrunk > 0);`;
  }

  #cut(): string {
    const writer = this.#writer;
    writer.names.include(coverageFunctions);
    const isPartial = this.#toCoverage && writer.request.samples > 1;
    writer.hasPartialCoverage ||= isPartial;
    if (isPartial && this.#program.alphaMode !== "mask") return "coverage *= p.alpha;";
    return `coverage *= ${this.#edge("p.alpha", "m.alpha_cutoff")};`;
  }

  #inputs(): SurfaceInputs {
    const { io, request } = this.#writer;
    return {
      glass: request.glass,
      blendsByAlpha: forTarget(request.states.blend, 0) === "alpha",
      hasMap: (wanted) => this.#program.maps.some(({ name }) => name === wanted),
      side: () => this.#side(),
      tangentFrame: () => this.#tangentFrame(),
      scaleAlongNormal: () => io.varying("scale", "f32", "length((transforms[mesh.object] * s.normal).xyz)"),
    };
  }

  #shade(): string {
    const { kind } = this.#program;
    const { names, io, request } = this.#writer;
    const hasEnvironment = !!kind.environment && request.environment !== "none";
    if (hasEnvironment) names.include(kind.environment === "light" ? environmentLight : reflection);
    io.results.set("color_0", "@location(0) color_0: vec4f");
    const shadowHook = this.#hook("shadow");
    const alpha = kind.glass ? "opacity" : "p.alpha";
    return /* wgsl */ `${request.lighting ? "p = lighting_prepare(p);" : ""}
    var radiance = p.emissive;
    ${kind.shade(lightSources(this.#writer, { hasEnvironment, shadowHook }), this.#inputs())}
    out.color_0 = vec4f(${request.fullRange ? "radiance" : `min(radiance, vec3f(${HALF_MAX}))`}, ${alpha});`;
  }
}
