import type { DrawEncoder } from "../../graph/bundle/command_list.ts";
import { imageView } from "../../graph/run/image_texture.ts";
import type { PassState, RenderContext, Values } from "../../graph/context.ts";
import { fixedValues } from "../../graph/custom/fixed_values.ts";
import type { Buffer } from "../../graph/resources.ts";
import { resourceKey } from "../../scene/graph_resource.ts";
import { LARGE } from "../../scene/large.ts";
import { sceneData, sceneMotion } from "../../scene/materials/scene_data.wgsl.ts";
import { opaqueDepth, pictureBehind } from "../../scene/materials/shader/glass.wgsl.ts";
import { tableTexels, TEXELS } from "../../scene/materials/shader/tables.wgsl.ts";
import { BoundImage, imageFor, isImage } from "../../scene/materials/values.ts";
import type { View } from "../../scene/view.ts";
import type { Bindings } from "../../shaders/bindings.ts";
import { sceneLights } from "../../shaders/lib/lights.wgsl.ts";
import { viewData } from "../../shaders/lib/view.wgsl.ts";
import type { Orientation } from "../../shaders/states.ts";
import { now } from "../live.ts";
import type { BatchDraw } from "./batch_draw.ts";
import type { Source } from "./binding_sources.ts";
import { BundledRuns } from "./bundled_runs.ts";
import type { Placement } from "./deformation.ts";
import type { DrawList } from "./draw_list.ts";
import type { DrawPlan } from "./draw_plan.ts";
import { addSettings, environmentTextures, environmentUniform, EnvironmentValues } from "./environment.ts";
import { LastFrame, type MeshVertices } from "./last_frame.ts";
import { chainValues } from "./lighting.ts";
import { allowReplay, bindLiveInstances, drawLive } from "./live_draws.ts";
import { gpuVerticesKey, type MeshBuffers } from "./mesh_buffers.ts";
import type { PackBuffers, PackedMesh } from "./mesh_packs.ts";
import { Placeholder } from "./placeholder.ts";
import { Residency } from "./residency.ts";
import { COMMAND_BYTES, type IndirectDraw, type IndirectLists, type Run } from "./run.ts";
import { CONDITIONS } from "./shader_request.ts";
import { seesFromOutside } from "./solid_casters.ts";
import type { Texels } from "./table_texels.ts";
import { refractionUniform, viewUniform } from "./view_uniform.ts";

/** The graph checks values against their bindings as it binds them. */
function unchecked(values: object): Values<Bindings> {
  return values as Values<Bindings>;
}

const NO_VALUES = {};

/** All that one run of a pass works with. */
interface Frame {
  /** The pass, or a bundle for it. */
  readonly pass: DrawEncoder;
  readonly context: RenderContext;
  readonly resources: Readonly<Record<string, unknown>>;
  readonly view: View;
  readonly list: DrawList;
  readonly residency: Residency;
  /** Set if the pass writes velocity. */
  readonly last: LastFrame | undefined;
  readonly conditions: number;
  readonly indirect: IndirectLists | undefined;
  /** Whether the graph may replay this run, with other objects in the same draws. */
  readonly isReplayable: boolean;
}

/** The values of the pieces that all draws share, and what they were made from. */
interface SceneValues {
  readonly view: View;
  readonly lightsRevision: number;
  readonly transforms: Buffer;
  readonly texels: Texels | undefined;
  readonly hasRemainders: boolean;
  readonly values: Values<Bindings>;
}

/** What a pass that writes velocity has to remember of its draws, in view or not. */
interface Remembered {
  readonly draws: readonly BatchDraw[];
  readonly vertices: MeshVertices;
  /** Those that deform, or whose materials look at the last frame's values. */
  readonly changing: readonly BatchDraw[];
}

function rememberedOf(draws: readonly BatchDraw[]): Remembered {
  return {
    draws,
    vertices: new Map(draws.map(({ batch: { mesh } }) => [mesh, gpuVerticesKey(mesh) ?? mesh.vertices])),
    changing: draws.filter(({ batch, sources }) => batch.mesh.rig || sources.some(({ lastFrame }) => lastFrame)),
  };
}

/** What all views in one run of a pass share. */
interface PassRun extends Pick<Frame, "context" | "resources" | "list" | "indirect"> {
  readonly pass: GPURenderPassEncoder;
}

/** Records the draws of one pass, in one graph. */
export class SceneRecorder implements PassState {
  readonly #plan: DrawPlan;
  /** The draws whose shaders have been set, and so have had their chance to fail. */
  #tried = new WeakSet<BatchDraw>();
  #allTried: readonly BatchDraw[] | undefined;
  #sceneValues: SceneValues | undefined;
  #remembered: Remembered | undefined;
  readonly #environmentValues = new EnvironmentValues();
  #bundles: BundledRuns | undefined;

  /** The revision never changes, and has the graph call `revise` after each frame that fails. */
  static of(context: RenderContext, plan: DrawPlan): SceneRecorder {
    return context.state(SceneRecorder, plan, 0);
  }

  constructor(_: GPUDevice, plan: DrawPlan) {
    this.#plan = plan;
  }

  revise(): void {
    this.#tried = new WeakSet();
    this.#allTried = undefined;
  }

  record(run: PassRun): void {
    const { context } = run;
    const { camera, views } = this.#plan.setup.options;
    // Also where there is no view, so that the scene stays on the GPU.
    const residency = Residency.of(context, this.#plan.tables);
    if (!views) return this.#recordView(run, residency, camera.view(context.size), 0);
    const listed = context.preparing ? [camera.view(context.size)] : now(views);
    listed.forEach((view, index) => this.#recordView(run, residency, view, index));
  }

  #recordView(
    { pass, resources, context, list, indirect }: PassRun,
    residency: Residency,
    view: View,
    index: number,
  ): void {
    const plan = this.#plan;
    const { tables } = plan;
    const { camera, views, optimize = true } = plan.setup.options;
    const frame: Frame = {
      pass,
      context,
      resources,
      view,
      list,
      residency,
      indirect,
      last: plan.hasVelocity ? LastFrame.of(context, camera) : undefined,
      conditions: conditionsOf(plan, view),
      isReplayable: plan.isReplayable && !indirect,
    };
    if (plan.setup.opaqueDepth || plan.setup.behind) this.#bindGlass(frame);
    if (context.preparing) return this.#useEveryShader(frame);
    const cull = optimize && !tables.scene.gpuTransforms;
    list.fill(plan, view, cull, indirect);
    list.isDrawn = true;
    if (frame.isReplayable) allowReplay(frame, plan, cull);
    const hasRuns = list.runs.length > 0;
    const hasSameMeshes = !frame.last || this.#bindMotion(frame, frame.last);
    const hasUntried = this.#allTried !== plan.draws;
    if (hasRuns || hasUntried) this.#bindScene(frame);
    if (hasRuns && (camera.viewport || views)) {
      pass.setViewport(...view.viewport, 0, 1);
      pass.setScissorRect(...view.viewport);
    }
    if (plan.draws.length >= LARGE.draws && optimize && hasSameMeshes) this.#drawBundled(pass, frame, index);
    else if (hasRuns) this.#drawRuns(frame, 0, list.runs.length);
    if (hasUntried) this.#tryShaders(frame);
  }

  #bindScene({ context, view }: Frame): void {
    const { transforms, texels, chain, lighting, tables: { buffers, lights, contents } } = this.#plan;
    const { hasRemainders } = contents.transforms;
    const known = this.#sceneValues;
    const isKnown = known?.view === view && known.lightsRevision === lights.revision &&
      known.transforms === transforms && known.texels === texels &&
      known.hasRemainders === hasRemainders;
    if (!isKnown) {
      const values = unchecked(fixedValues({
        ...buffers,
        transforms,
        transforms_texels: texels?.transforms,
        materials_texels: texels?.materials,
        view: viewUniform(view, lights, hasRemainders),
      }));
      this.#sceneValues = { view, lightsRevision: lights.revision, transforms, texels, hasRemainders, values };
    }
    const { values } = this.#sceneValues!;
    context.bind(viewData, values);
    context.bind(sceneLights, values);
    context.bind(sceneData, values);
    if (texels) context.bind(tableTexels.now, values);
    if (chain) context.bind(chain, unchecked(chainValues(chain, lighting, view)));
  }

  #bindGlass({ context }: Frame): void {
    const { reads, setup } = this.#plan;
    if (setup.opaqueDepth) context.bind(opaqueDepth, unchecked({ opaque_depth: setup.opaqueDepth }));
    if (setup.behind && reads["#behind"]) context.bind(pictureBehind, unchecked({ behind_glass: reads["#behind"] }));
  }

  #refraction({ context, view }: Frame): object {
    const { behind, options: { views } } = this.#plan.setup;
    return refractionUniform(view, { awaitsSky: behind!.lacksSky || context.underneath, hasNeighbours: !!views });
  }

  /** Says whether the last frame drew the same meshes from the same vertices. */
  #bindMotion(frame: Frame, last: LastFrame): boolean {
    const { context, view } = frame;
    const { draws, reads, transforms, texels } = this.#plan;
    const lastView = last.exchange(`view into ${this.#plan.setup.depth.resource.name}`, view) ?? view;
    const motion = {
      steady_clip: view.steadyClip,
      last_clip: lastView.steadyClip,
      last_origin: lastView.origin,
      has_history: Number(last.exchange(resourceKey(transforms), true) ?? false),
      to_uv: [view.viewport[2] / context.size[0] / 2, -view.viewport[3] / context.size[1] / 2],
    };
    const values = { last_transforms: reads["#last transforms"], last_objects: reads["#last objects"], motion };
    context.bind(sceneMotion, unchecked(values));
    if (texels) {
      const hasHistory = last.exchange(texels.transforms, true);
      const lastTexels = hasHistory ? reads["#last texels"] : context.state(Placeholder, TEXELS).value;
      context.bind(tableTexels.last, unchecked({ last_transforms_texels: lastTexels }));
    }

    // What is out of view has to be remembered too, for when it comes in.
    if (this.#remembered?.draws !== draws) this.#remembered = rememberedOf(draws);
    for (const draw of this.#remembered.changing) {
      const { mesh, slots, count } = draw.batch;
      for (let i = 0; mesh.rig && i < count; i++) this.#lastPlacement(last, slots[i]);
      for (const source of draw.sources) if (source.lastFrame) this.#valueOf(frame, draw, source);
    }
    return last.noteVertices(this.#remembered.vertices);
  }

  /** For `graph.prepare()`: also the shaders of what is hidden or out of view, and those for any other lights. */
  #useEveryShader(frame: Frame): void {
    const { conditions } = frame;
    this.#plan.tables.isPrepared = true;
    const isShadowMap = this.#plan.setup.phase === "casters";
    // Whether the projection can clip by a plane depends on where the camera is.
    const unclipped = conditions & ~CONDITIONS.clipped;
    const anyClip = this.#plan.setup.options.camera.clipPlane
      ? [unclipped, unclipped | CONDITIONS.clipped]
      : [conditions];
    const anyLights = anyClip.flatMap((each) => [each | CONDITIONS.sunOnly, each & ~CONDITIONS.sunOnly]);
    for (const draw of [...this.#plan.draws, ...this.#plan.hiddenDraws()]) {
      // An update may close a mesh, and a move may put a view outside the scene.
      for (const step of [0, ...draw.steps ?? [], ...isShadowMap ? [CONDITIONS.frontFaces] : []]) {
        for (const lit of anyLights) this.#use({ ...frame, conditions: lit & ~CONDITIONS.outside }, draw, step);
      }
    }
  }

  /** A shader that is wrong must fail at once, and not when its object first comes into view. */
  #tryShaders(frame: Frame): void {
    const { draws } = this.#plan;
    for (const { draw } of frame.list.runs) this.#tried.add(draw);
    let last: BatchDraw | undefined;
    for (const draw of draws) {
      if (!this.#tried.has(draw) && !(last && sharesState(last, draw, frame.conditions))) this.#use(frame, draw, 0);
      this.#tried.add(draw);
      last = draw;
    }
    this.#allTried = draws;
  }

  #drawBundled(pass: GPURenderPassEncoder, frame: Frame, index: number): void {
    const { context, view, residency, conditions } = frame;
    const { draws, override, environments } = this.#plan;
    const dependsOn: unknown[] = [
      residency.viewRevision,
      conditions,
      view.mirrored,
      view.reversedDepth,
      override.material,
      frame.indirect,
    ];
    for (const environment of environments) addSettings(dependsOn, environment);
    if (environments.some(({ box }) => box)) dependsOn.push(...view.origin);
    this.#bundles ??= new BundledRuns();
    this.#bundles.draw(pass, context, {
      index,
      draws,
      list: frame.list,
      dependsOn,
      drawRuns: (encoder, start, end) => this.#drawRuns({ ...frame, pass: encoder }, start, end),
    });
  }

  /** Draws the list's runs from `start` up to `end`. */
  #drawRuns(frame: Frame, start: number, end: number): void {
    const { pass, context, residency, last, conditions } = frame;
    const { runs, slots } = frame.list;
    const { optimize: instanced = true } = this.#plan.setup.options;
    const base = runs[start].first;
    const own = slots.subarray(base, runs[end - 1].first + runs[end - 1].count);
    let instances: ReturnType<RenderContext["upload"]> | undefined;
    let hasInstances = false;

    let inUse: BatchDraw | undefined;
    let boundPack: PackBuffers | undefined;
    let boundDraw: BatchDraw | undefined;
    let indices = 0;
    for (let i = start; i < end; i++) {
      const { draw, first, count, indirect } = runs[i];
      const mesh = residency.meshes.get(draw.batch.mesh)!;
      if (!draw.steps && !(inUse && sharesState(inUse, draw, conditions))) this.#use(frame, draw, 0);
      inUse = draw.steps ? undefined : draw;

      if (frame.isReplayable && !hasInstances) bindLiveInstances(frame);
      else if (!indirect && !hasInstances) {
        instances ??= context.upload(own);
        pass.setVertexBuffer(1, instances.buffer, instances.offset);
      }
      hasInstances = !indirect;

      if (mesh.pack && draw.takesPacks && instanced) {
        if (mesh.pack !== boundPack) mesh.pack.bind(pass, !!last);
        boundPack = mesh.pack;
        boundDraw = undefined;
        if (indirect) drawIndirectly(frame, indirect);
        else if (frame.isReplayable) drawLive(frame, i, mesh);
        else pass.drawIndexed(mesh.indexCount, count, mesh.firstIndex, mesh.baseVertex, first - base);
        continue;
      }
      const isDeformed = !!draw.batch.mesh.rig;
      if (boundDraw?.batch.mesh !== draw.batch.mesh || boundDraw.wireframe !== draw.wireframe) {
        indices = mesh.bind(pass, context, draw.wireframe);
        if (last && !isDeformed) this.#bindLastVertices(frame, draw, mesh);
      }
      boundPack = undefined;
      boundDraw = draw;
      if (indirect) drawIndirectly(frame, indirect);
      else if (frame.isReplayable) drawLive(frame, i, { indexCount: indices, firstIndex: 0, baseVertex: 0 });
      else if (instanced && !isDeformed && !draw.steps) pass.drawIndexed(indices, count, 0, 0, first - base);
      else this.#drawEach(frame, runs[i], { indices, base });
    }
  }

  /** Draws a run's objects one by one. `base` is the first of the list's slots that was uploaded. */
  #drawEach(frame: Frame, { draw, first, count }: Run, { indices, base }: { indices: number; base: number }): void {
    const { pass } = frame;
    const { steps, batch: { mesh } } = draw;
    for (let at = first; at < first + count; at++) {
      if (mesh.rig) this.#bindDeformed(frame, frame.list.slots[at]);
      if (!steps) {
        pass.drawIndexed(indices, 1, 0, 0, at - base);
        continue;
      }
      for (const step of steps) {
        this.#use(frame, draw, step);
        pass.drawIndexed(indices, 1, 0, 0, at - base);
      }
    }
  }

  /** Where an object's deformed vertices were in the last frame, if they can be compared with this frame's. */
  #lastPlacement(last: LastFrame, slot: number): Placement | undefined {
    const now = this.#plan.tables.deformation.placementOf(slot);
    const before = last.exchange(now.entry, now);
    const isComparable = before?.mesh === now.mesh && before.bytes === now.bytes && before.vertices === now.vertices;
    return isComparable && before.offset + before.bytes <= now.vertices.resource.size ? before : undefined;
  }

  #bindDeformed({ pass, context, last }: Frame, slot: number): void {
    const { vertices, offset } = this.#plan.tables.deformation.placementOf(slot);
    const buffer = context.buffer(vertices);
    pass.setVertexBuffer(0, buffer, offset);
    if (!last) return;
    const before = this.#lastPlacement(last, slot);
    pass.setVertexBuffer(2, before ? context.buffer(vertices.previous()) : buffer, before?.offset ?? offset);
  }

  #bindLastVertices({ pass, context, last }: Frame, draw: BatchDraw, buffers: MeshBuffers | PackedMesh): void {
    const { gpuVertices, vertices } = draw.batch.mesh;
    const before = last!.verticesOf(draw.batch.mesh);
    if (gpuVertices) {
      const hasHistory = before === gpuVerticesKey(draw.batch.mesh);
      pass.setVertexBuffer(2, context.buffer(hasHistory ? (gpuVertices as Buffer).previous() : gpuVertices as Buffer));
    } else if (before instanceof Float32Array && before !== vertices && before.length === vertices.length) {
      const { buffer, offset } = context.upload(before);
      pass.setVertexBuffer(2, buffer, offset);
    } else buffers.bindVertices(pass, 2);
  }

  #use(frame: Frame, draw: BatchDraw, step: number): void {
    const { context, view, conditions } = frame;
    context.use(draw.shader(conditions | step), unchecked(this.#valuesOf(frame, draw)), orientationOf(draw, view));
  }

  #valuesOf(frame: Frame, draw: BatchDraw): object {
    const { sources } = draw;
    if (draw.bindsOnlyEnvironment) return this.#environmentValues.of(draw.environment!, frame.view);
    const values: Record<string, unknown> = sources.length ? {} : NO_VALUES;
    for (let i = 0; i < sources.length; i++) values[sources[i].name] = this.#valueOf(frame, draw, sources[i]);
    return values;
  }

  #valueOf(frame: Frame, draw: BatchDraw, source: Source): unknown {
    const { context, resources, view, residency, last } = frame;
    const { from, owner, valueName, binding } = source;
    const { override, setup } = this.#plan;
    if (from === "placeholder") return context.state(Placeholder, binding).value;
    if (from === "writes") return resources[valueName];
    if (from === "environment") {
      const environment = draw.environment!;
      return valueName === "environment"
        ? environmentUniform(environment, view)
        : environmentTextures(environment)[valueName];
    }

    const variant = owner === "override" ? override.material! : draw.batch.variant;
    if (valueName === ".numbers") return variant.numbers;
    const value = from === "material" ? variant.values[valueName] : now(setup.options.values![valueName]);
    if (draw.refracts && valueName === ".material_values") return { ...value!, refraction: this.#refraction(frame) };
    if (source.lastFrame) {
      const key = `${from === "material" ? variant.materialId : "values"} ${valueName}`;
      return last!.exchange(key, structuredClone(value)) ?? value;
    }
    if (value instanceof BoundImage) return residency.views.get(value) ?? imageView(context, value);
    return from === "values" && isImage(value) ? imageView(context, imageFor(valueName, binding, value)) : value;
  }

  [Symbol.dispose](): void {}
}

/** The {@linkcode CONDITIONS} that hold for all draws of a view. */
function conditionsOf({ tables: { scene, lights }, hasSolids, texels }: DrawPlan, view: View): number {
  const outside = hasSolids && seesFromOutside(view, scene) ? CONDITIONS.outside : 0;
  return outside | (texels ? CONDITIONS.texels : 0) | (lights.sunOnly ? CONDITIONS.sunOnly : 0) |
    (view.discardPlane ? CONDITIONS.clipped : 0);
}

/** A first instance in a command takes an optional feature, so each draw binds its instances at an offset. */
function drawIndirectly({ pass, context, indirect: lists }: Frame, draws: readonly IndirectDraw[]): void {
  const instances = context.buffer(lists!.instances);
  const commands = context.buffer(lists!.commands);
  for (const { command, firstInstance } of draws) {
    pass.setVertexBuffer(1, instances, 4 * firstInstance);
    pass.drawIndexedIndirect(commands, COMMAND_BYTES * command);
  }
}

function orientationOf({ batch }: BatchDraw, view: View): Orientation {
  return batch.flipped ? { mirrored: !view.mirrored, reversedDepth: view.reversedDepth } : view;
}

/** Whether one draw can follow another with the same pipeline and bindings. */
function sharesState(a: BatchDraw, b: BatchDraw, conditions: number): boolean {
  if (a.batch.flipped !== b.batch.flipped) return false;
  if (a.shaders === b.shaders) return true;
  return a.shader(conditions) === b.shader(conditions) &&
    a.environment === b.environment && (!a.sources.length || a.batch.variant.key === b.batch.variant.key);
}
