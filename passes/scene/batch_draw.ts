import { GraphError } from "../../gpu/error.ts";
import type { Coverage } from "../../graph/passes.ts";
import type { Buffer, Handle } from "../../graph/resources.ts";
import { isGraphResource } from "../../scene/graph_resource.ts";
import { blends, type MaterialVariant, type RenderStates } from "../../scene/materials/material.ts";
import { materialShader } from "../../scene/materials/shader/compose.ts";
import type { BindingUse, MaterialShader, ShaderRequest } from "../../scene/materials/shader/request.ts";
import { isGpuObject } from "../../scene/materials/values.ts";
import type { LightingChain } from "../../shaders/lib/lighting_chain.ts";
import type { ShaderInfo } from "../../shaders/shader_info.ts";
import { now } from "../live.ts";
import type { Batch } from "./batches.ts";
import { coverageOf, showsBothSides, statesOf } from "./draw_states.ts";
import { type Environment, environmentOf, environmentTextures } from "./environment.ts";
import type { ScenePassSetup } from "./options.ts";

/** A pass's `override`, as it is now. */
export interface Override {
  readonly material?: MaterialVariant;
  readonly states?: RenderStates;
}

/** What a pass draws all its batches with. */
export interface DrawSettings {
  readonly override: Override;
  readonly lighting: LightingChain | undefined;
  /** The likely {@linkcode CONDITIONS}, whose shader a draw takes its bindings from. They are the same under any. */
  readonly conditions: number;
}

/** What changes a shader from frame to frame, as bits. */
export const CONDITIONS = { sunOnly: 1, clipped: 2, backFaces: 4, frontFaces: 8 } as const;

/** A binding, and where its value comes from. */
export interface Source extends BindingUse {
  readonly from: "material" | "environment" | "values" | "writes" | "placeholder";
}

function refuse(why: string): GraphError {
  return new GraphError("invalid", `Cannot draw a material ${why}`);
}

/** The pass's lighting, if it has anything to give a material. */
function chainFor({ program }: MaterialVariant, chain: LightingChain | undefined): LightingChain | undefined {
  if (program.environment === "reflection") return chain?.steps.has("indirect_mirror") ? chain : undefined;
  return program.environment === "light" ? chain : undefined;
}

/** The environment of a material in a pass that lights it, or `"absent"` if it cannot be drawn there. */
function environmentFor(
  { program, probe }: MaterialVariant,
  { options }: ScenePassSetup,
  chain: LightingChain | undefined,
): Environment | "absent" | undefined {
  const wants = program.environment;
  if (!wants) return undefined;
  const { probes = {}, camera } = options;
  const fallback = wants === "reflection" ? options.probe ?? options.environment : options.environment;
  const named = probe !== undefined && Object.hasOwn(probes, probe) ? probes[probe] : undefined;
  const given = named ?? fallback;
  if (chain && !given && probe === undefined) return undefined;

  // Captures seldom have the probes that they are making, so there a mirror is absent and the rest do without.
  const isMissing = probe === undefined ? !given && wants !== "light" : !named;
  if (isMissing && (!camera.capture || wants === "required")) {
    const fix = probe === undefined ? "a probe or an environment" : `probes: { ${JSON.stringify(probe)}: … }`;
    throw refuse(`that reflects its surroundings. Give the pass ${wants === "required" ? "an environment" : fix}.`);
  }
  if (!given) return wants === "reflection" ? "absent" : undefined;
  const environment = environmentOf(given);
  if (wants !== "reflection" && !(environment.irradiance && environment.brdf)) {
    const { name } = environment.specular;
    throw new GraphError("invalid", `Cannot light a material with "${name}" alone. Give the pass skyLight() of it.`);
  }
  return environment;
}

function bumpsSecondUvs(variant: MaterialVariant | undefined): boolean {
  return !!variant && "maps" in variant.program && variant.program.maps.some(({ secondUvs }) => secondUvs);
}

/** Whether a value is something that a pass draws into. */
export function isAttached({ targets, outputs, depth }: ScenePassSetup, value: unknown): boolean {
  if (!isGraphResource(value) || (value as Handle).history) return false;
  return [...targets, depth, ...outputs.map(([, texture]) => texture)].some(({ resource }) =>
    resource === value.resource
  );
}

/** How one pass draws one batch. It is worked out whether or not any of the batch is in view. */
export class BatchDraw {
  readonly batch: Batch;
  /** Whether the pass has no way to draw it, or nothing that it would change. */
  readonly absent: boolean;
  readonly environment: Environment | undefined;
  readonly sources: readonly Source[];
  /** The graph's resources that it reads. */
  readonly reads: readonly Handle[];
  /** Whether it binds something whose contents can change unseen. */
  readonly untracked: boolean;
  readonly coverage: Coverage;
  /** Whether it is drawn from back to front, after all that is not. */
  readonly sorted: boolean;
  /** Whether each object has its back faces drawn, and then its front ones. */
  readonly bothSides: boolean;
  readonly wireframe: boolean;
  /** Whether its vertices stay within the mesh's bounds. */
  readonly bounded: boolean;
  readonly #request: ShaderRequest;
  readonly #shaders: MaterialShader[] = [];

  constructor(batch: Batch, setup: ScenePassSetup, { override, lighting, conditions }: DrawSettings) {
    const { mesh, variant } = batch;
    const overrideMaterial = override.material;
    const { targets, outputs, depth, testsDepth, writes } = setup;
    const shown = overrideMaterial ?? variant;
    const lights = targets.length > 0 ||
      (shown.program.environment === "required" && setup.options.environment);
    const chain = targets.length ? chainFor(shown, lighting) : undefined;
    const environment = lights ? environmentFor(shown, setup, chain) : undefined;
    const states = statesOf({
      ownMaterial: variant.states,
      overrideMaterial: overrideMaterial?.states,
      override: override.states,
      mesh,
      testsDepth,
    });
    const isSurface = !blends(states) || (testsDepth ? states.depth === "equal" : !!states.depthWrite);

    this.batch = batch;
    const leavesMark = isSurface || targets.length > 0 || !!writes || !!states.stencil ||
      outputs.some(([name]) => name === "id");
    this.absent = environment === "absent" || !leavesMark;
    this.environment = environment === "absent" ? undefined : environment;
    this.coverage = targets.length ? coverageOf(states) : "depth";
    this.sorted = blends(variant.states) || blends(states);
    this.bothSides = showsBothSides(states, mesh);
    this.wireframe = states.rasterizer === "wireframe";
    this.bounded = variant.program.bounded && (overrideMaterial?.program.bounded ?? true) && !mesh.gpuVertices;
    const boxed = this.environment?.box ? "boxed" : "plain";
    this.#request = {
      ownMaterial: variant.program,
      overrideMaterial: overrideMaterial?.program,
      targets: targets.length,
      outputs: outputs.map(([name, { format }]) => ({
        name,
        unsigned: /unorm|ufloat/.test(format),
        // Outputs describe the surface that depth holds. What blends in front of that can still be picked.
        written: isSurface || name === "id",
      })),
      samples: depth.resource.samples,
      fullRange: !!targets[0]?.format.endsWith("32float"),
      writesStorage: !!writes,
      environment: this.environment ? boxed : "none",
      lighting: chain,
      hasOwnProbe: shown.probe !== undefined,
      sunOnly: false,
      clipped: false,
      vertexColors: mesh.colored || !!mesh.gpuVertices,
      deriveTangents: mesh.generatedTangents && [variant, overrideMaterial].some(bumpsSecondUvs),
      ownAlphaToCoverage: !!variant.states.alphaToCoverage,
      states,
    };

    const { bindings } = this.absent ? { bindings: [] } : this.#materialShader(conditions);
    const found = bindings.map((use) => this.#find(use, setup, overrideMaterial));
    this.sources = found.map(({ source }) => source);
    this.untracked = found.some(({ value }) => isGpuObject(value));
    this.reads = [
      ...found.flatMap(({ source, value }) =>
        source.from !== "writes" && isGraphResource(value) ? [value as Handle] : []
      ),
      ...this.#vertexReads(setup),
    ];
  }

  #find(
    use: BindingUse,
    setup: ScenePassSetup,
    overrideMaterial: MaterialVariant | undefined,
  ): { source: Source; value?: unknown } {
    const { owner, valueName, binding, need } = use;
    const { writes, options: { values } } = setup;
    const found = (from: Source["from"], value?: unknown) => ({ source: { ...use, from }, value });
    if (need === "unused") return found("placeholder");
    if (owner === "environment") return found("environment", environmentTextures(this.environment!)[valueName]);
    if (writes && Object.hasOwn(writes, valueName)) return found("writes");

    const own = (owner === "override" ? overrideMaterial! : this.batch.variant).values[valueName];
    const value = own ?? (values && Object.hasOwn(values, valueName) ? now(values[valueName]) : undefined);
    if (valueName === ".numbers" || ("sampler" in binding && value === undefined)) return found("material");
    if (need === "optional" && (value === undefined || isAttached(setup, value))) return found("placeholder");
    if (value !== undefined) return found(own === undefined ? "values" : "material", value);
    throw refuse(
      `that binds "${valueName}". Give its value to the material, or to every pass that draws it, in values.`,
    );
  }

  #vertexReads({ outputs }: ScenePassSetup): Handle[] {
    const { gpuVertices, vertices } = this.batch.mesh;
    if (!gpuVertices) return [];
    if (gpuVertices.resource.size < vertices.byteLength) {
      const why = `it has ${gpuVertices.resource.size} bytes, and the mesh's vertices take ${vertices.byteLength}.`;
      throw new GraphError(
        "invalid",
        `Cannot draw a mesh from "${gpuVertices.name}": ${why} Use meshBuffer(mesh).next().`,
      );
    }
    const now = (gpuVertices as Buffer).as("vertex");
    return outputs.some(([name]) => name === "velocity") ? [now, now.previous()] : [now];
  }

  #materialShader(conditions: number): MaterialShader {
    if (this.#shaders[conditions]) return this.#shaders[conditions];
    const request = this.#request;
    let { rasterizer } = request.states;
    if (conditions & CONDITIONS.backFaces) rasterizer = "cull-front";
    if (conditions & CONDITIONS.frontFaces) rasterizer = "cull-back";
    this.#shaders[conditions] = materialShader({
      ...request,
      // What takes no light is the same under any lights.
      sunOnly: !!(conditions & CONDITIONS.sunOnly) && request.targets > 0 &&
        (request.overrideMaterial ?? request.ownMaterial).environment === "light",
      clipped: !!(conditions & CONDITIONS.clipped),
      states: { ...request.states, rasterizer },
    });
    return this.#shaders[conditions];
  }

  /** Its shader under some {@linkcode CONDITIONS}. */
  shader(conditions: number): ShaderInfo {
    return (this.#shaders[conditions] ?? this.#materialShader(conditions)).shader;
  }
}
