import { GraphError } from "../../gpu/error.ts";
import type { Coverage } from "../../graph/passes.ts";
import type { Buffer, Handle } from "../../graph/resources.ts";
import { isGraphResource } from "../../scene/graph_resource.ts";
import { blends, type MaterialVariant, type RenderStates } from "../../scene/materials/material.ts";
import { materialShader } from "../../scene/materials/shader/compose.ts";
import type { MaterialShader, ShaderRequest } from "../../scene/materials/shader/request.ts";
import { isGpuObject } from "../../scene/materials/values.ts";
import type { LightingChain } from "../../shaders/lib/lighting_chain.ts";
import type { ShaderInfo } from "../../shaders/shader_info.ts";
import type { Batch } from "./batches.ts";
import { findSource, type Source } from "./binding_sources.ts";
import { coverageOf, showsBothSides, type States, statesOf } from "./draw_states.ts";
import type { Environment } from "./environment.ts";
import { lightingOf } from "./material_lighting.ts";
import type { ScenePassSetup } from "./options.ts";
import { type Materials, statesInPhase } from "./phases.ts";
import { CONDITIONS, isSurface, requestOf, underConditions } from "./shader_request.ts";
import { castsAsClosed, staysWhole } from "./solid_casters.ts";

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

/** The states with which a pass draws a batch. */
function statesFor({ mesh, variant }: Batch, { phase, testsDepth }: ScenePassSetup, override: Override): States {
  const { material, states } = override;
  const sources = { ownMaterial: variant.states, overrideMaterial: material?.states, override: states };
  return statesInPhase(statesOf({ ...sources, mesh, testsDepth }), phase, { own: variant, override: material });
}

/** Whether drawing with some states changes anything that a pass writes. */
function leavesMark(states: States, setup: ScenePassSetup): boolean {
  const { targets, outputs, writes } = setup;
  return isSurface(states, setup) || targets.length > 0 || !!writes || !!states.stencil ||
    outputs.some(([name]) => name === "id");
}

function stepsOf({ glass, states }: ShaderRequest, { mesh }: Batch): number[] | undefined {
  if (glass === "covering") return [CONDITIONS.tinting, 0];
  return showsBothSides(states, mesh) ? [CONDITIONS.backFaces, CONDITIONS.frontFaces] : undefined;
}

/** The shaders of one request, by their conditions. Draws that differ only in their mesh share them. */
class Shaders {
  readonly #request: ShaderRequest;
  readonly #known: MaterialShader[] = [];

  constructor(request: ShaderRequest) {
    this.#request = request;
  }

  under(conditions: number): MaterialShader {
    this.#known[conditions] ??= materialShader(underConditions(this.#request, conditions));
    return this.#known[conditions];
  }
}

/** How one pass draws one batch. It is worked out whether or not any of the batch is in view. */
export class BatchDraw {
  readonly batch: Batch;
  /** As they were when it was worked out. Their programs and states hold for as long as it does. */
  readonly materials: Materials;
  readonly states: States;
  /** Whether the pass has no way to draw it, or nothing that it would change. */
  readonly absent: boolean;
  readonly environment: Environment | undefined;
  readonly sources: readonly Source[];
  /** Whether it has some, and all are its environment. */
  readonly bindsOnlyEnvironment: boolean;
  /** The graph's resources that it reads. */
  readonly reads: readonly Handle[];
  /** Whether it binds something whose contents can change unseen. */
  readonly untracked: boolean;
  readonly coverage: Coverage;
  /** Whether it is drawn from back to front, after all that is not. */
  readonly sorted: boolean;
  /** Set if each object takes several draws in turn, as its back faces and its front ones do: their conditions. */
  readonly steps: readonly number[] | undefined;
  /** Whether it samples the picture behind glass. */
  readonly refracts: boolean;
  readonly wireframe: boolean;
  /** Whether its vertices stay within the mesh's bounds. */
  readonly bounded: boolean;
  /** Whether it can draw from a pack as a whole. A user's own vertex stage would see that in `vertex_index`. */
  readonly takesPacks: boolean;
  /** Whether a view from `outside` can do without its back faces. */
  readonly isSolid: boolean;
  /** Whether it writes every channel of every target. */
  readonly writesAllChannels: boolean;
  readonly shaders: Shaders;

  constructor(batch: Batch, setup: ScenePassSetup, { override, lighting, conditions }: DrawSettings) {
    const { mesh, variant } = batch;
    const materials = { own: variant, override: override.material };
    const light = lightingOf(override.material ?? variant, setup, lighting);
    const environment = light?.environment;
    const states = statesFor(batch, setup, override);
    const request = requestOf(setup, { mesh, materials, states, chain: light?.chain, environment });

    this.batch = batch;
    this.materials = materials;
    this.states = states;
    this.absent = !light || !leavesMark(states, setup);
    this.environment = environment;
    this.coverage = setup.targets.length ? coverageOf(states) : "depth";
    this.sorted = blends(variant.states) || blends(states);
    this.steps = stepsOf(request, batch);
    this.refracts = request.glass === "refracting";
    this.wireframe = states.rasterizer === "wireframe";
    this.bounded = variant.program.bounded && (override.material?.program.bounded ?? true) && !mesh.gpuVertices;
    const hasOwnStage = [variant, override.material].some((each) =>
      each && "shader" in each.program && !each.program.bounded
    );
    this.takesPacks = !hasOwnStage && !this.steps && !this.wireframe;
    this.isSolid = !override.material && staysWhole(batch, states) && castsAsClosed(batch, setup);
    this.shaders = new Shaders(request);

    const likely = this.absent ? undefined : this.shaders.under(conditions);
    const colorWrites = [likely?.shader.colorWrite ?? true].flat();
    this.writesAllChannels = colorWrites.every((channels) => channels === true || channels === "rgba");
    const bindings = likely?.bindings ?? [];
    const found = bindings.map((use) => findSource(use, { setup, materials, environment }));
    const read = found.filter(({ source }) => source.from !== "writes").map(({ value }) => value);
    this.sources = found.map(({ source }) => source);
    this.bindsOnlyEnvironment = found.length > 0 && found.every(({ source }) => source.from === "environment");
    this.untracked = read.some(isGpuObject);
    this.reads = [...read.filter(isGraphResource) as Handle[], ...this.#vertexReads(setup)];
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

  /** The same draw of another batch, whose variant has the same key and whose mesh has the same traits. */
  of(batch: Batch): BatchDraw {
    return Object.assign(Object.create(BatchDraw.prototype), this, { batch });
  }

  /** Its shader under some {@linkcode CONDITIONS}. */
  shader(conditions: number): ShaderInfo {
    const sides = this.isSolid && conditions & CONDITIONS.outside ? CONDITIONS.frontFaces : 0;
    return this.shaders.under(conditions & ~CONDITIONS.outside | sides).shader;
  }
}
