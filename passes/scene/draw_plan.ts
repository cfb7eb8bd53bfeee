/**
 * What one pass draws of a scene, and how, before anything is culled. The pass's reads, its coverage and its errors all
 * follow from this, and so none of them depends on what is in view. It is worked out again only when the scene's
 * structure or one of the pass's options has changed.
 */

import { GraphError } from "../../gpu/error.ts";
import type { Coverage, Reads } from "../../graph/passes.ts";
import type { Buffer, Handle } from "../../graph/resources.ts";
import { ChangeWatch } from "../../scene/change_watch.ts";
import { isGraphResource, resourceKey } from "../../scene/graph_resource.ts";
import { LARGE } from "../../scene/large.ts";
import { materialState } from "../../scene/materials/material.ts";
import { mayReadTables, usersPieces } from "../../scene/materials/program.ts";
import { isGpuObject } from "../../scene/materials/values.ts";
import { ObjectHandle } from "../../scene/object_handle.ts";
import type { LightingChain } from "../../shaders/lib/lighting_chain.ts";
import { now } from "../live.ts";
import { BatchDraw, type Override } from "./batch_draw.ts";
import type { Batch } from "./batches.ts";
import { isAttached } from "./binding_sources.ts";
import { isFlat } from "./draw_states.ts";
import { checkEnvironment, type Environment, environmentOf, environmentTextures } from "./environment.ts";
import { chainOf, chainReads, type Lighting, lightingFor, valuesNow } from "./lighting.ts";
import { gpuVerticesKey } from "./mesh_buffers.ts";
import type { ScenePassSetup } from "./options.ts";
import { COVERAGE_OF_PHASE, isGlass, isInPhase, type Materials } from "./phases.ts";
import { SceneTables } from "./scene_tables.ts";
import { CONDITIONS } from "./shader_request.ts";
import { castsAsClosed } from "./solid_casters.ts";
import type { Texels } from "./table_texels.ts";

const NO_OVERRIDE: Override = {};

/** From the easiest for a sky to get beneath, to the hardest. */
const COVERAGES: readonly Coverage[] = ["depth", "alpha", "none"];

/** All of a mesh that a `BatchDraw` goes by. */
function traitsOf(batch: Batch, setup: ScenePassSetup): string {
  const { mesh } = batch;
  const shape = `${isFlat(mesh)} ${castsAsClosed(batch, setup)}`;
  return `${mesh.topology} ${mesh.colored} ${mesh.generatedTangents} ${shape} ${gpuVerticesKey(mesh)}`;
}

/** Whether a batch's material runs WGSL that its user wrote, which may look at anything. */
function hasUsersCode({ variant: { program } }: Batch): boolean {
  return "shader" in program || !!program.hooks.displace || !!program.hooks.surface;
}

/** The plan of one pass. */
export class DrawPlan {
  readonly setup: ScenePassSetup;
  readonly tables: SceneTables;
  readonly hasVelocity: boolean;
  override: Override = NO_OVERRIDE;
  /** The pass's environments, whether or not a material uses them. */
  environments: readonly Environment[] = [];
  /** The pass's `lighting`, if it lights anything, and their pieces joined. */
  lighting: readonly Lighting[] = [];
  chain: LightingChain | undefined;
  /** In drawing order. Another array whenever it is worked out again. */
  draws: readonly BatchDraw[] = [];
  /** How many objects the batches of those have. */
  objectCount = 0;
  /** For a batch that the pass draws only part of: whether it draws a slot. */
  filters: ReadonlyMap<Batch, (slot: number) => boolean> = new Map();
  reads: Reads = {};
  /** The textures that its draws read in place of buffers. */
  texels: Texels | undefined;
  coverage: Coverage = "depth";
  untracked = false;
  /** Whether the scene's lights can change what it draws. */
  usesLights = true;
  /** Whether any of its draws goes from back to front. */
  hasSorted = false;
  /** Whether any of its draws can do without back faces, as `solid_casters.ts` explains. */
  hasSolids = false;
  /** Whether what it draws may depend on objects that a culling does not find. */
  looksAtOthers = false;
  /** Whether objects that move change no more of its commands than which of them each draw takes. */
  isReplayable = false;
  /** Whether it is worth a culling to find out which moves it can see. */
  seesMoves = false;
  /** In the phase `"none"`: whether the others have any glass. What is hidden counts, so that showing it builds nothing. */
  hasGlass = false;
  readonly #optionsWatch = new ChangeWatch();
  readonly #selectionWatch = new ChangeWatch();
  #known = new WeakMap<Batch, { readonly traits: string; readonly draw: BatchDraw }>();
  /** The latest that was worked out. The next batch often differs from its own in nothing that a draw goes by. */
  #latest: { readonly traits: string; readonly draw: BatchDraw } | undefined;
  #optionsRevision = 0;
  #wasPlain = false;
  #failure: { readonly error: unknown } | undefined;

  constructor(setup: ScenePassSetup) {
    this.setup = setup;
    this.tables = SceneTables.of(setup.options.scene);
    this.hasVelocity = setup.outputs.some(([name]) => name === "velocity");
    this.#takeOptions();
  }

  /** The buffer that it takes world transforms from. */
  get transforms(): Buffer {
    return this.tables.scene.gpuTransforms as Buffer | undefined ?? this.tables.buffers.transforms;
  }

  /** Follows the scene and the options. It is called several times a frame, so it is quick when nothing has changed. */
  refresh(): this {
    try {
      this.#failure = undefined;
      this.#follow();
    } catch (error) {
      this.#failure = { error };
    }
    return this;
  }

  /** Throws what went wrong in `refresh`. That waits until the pass is to run, so one that is off or culled harms nothing. */
  check(): void {
    if (this.#failure) throw this.#failure.error;
  }

  #follow(): void {
    const { tables } = this;
    const { camera, objects } = this.setup.options;
    tables.update();
    this.#watchOptions();

    const watch = this.#selectionWatch;
    watch.begin();
    watch.see(this.#optionsRevision);
    watch.see(tables.structureRevision);
    watch.see(tables.scene.gpuTransforms);
    watch.seeAll(camera.exclude);
    watch.seeAll(objects && now(objects));
    for (let i = 0; i < this.lighting.length; i++) {
      const values = valuesNow(this.lighting[i]);
      for (const name in values) watch.see(isGraphResource(values[name]) && values[name]);
    }
    watch.end(this.#plan);
  }

  #watchOptions(): void {
    const { override, probe, environment, probes, values, lighting } = this.setup.options;
    // Most passes have nothing here that could change.
    const isPlain = !override && !probe && !environment && !probes && !values && !lighting;
    if (isPlain && this.#wasPlain) return;
    const watch = this.#optionsWatch;
    watch.begin();

    const given = now(override);
    if (!given) this.override = NO_OVERRIDE;
    else this.override = "set" in given ? { material: materialState(given).variant } : { states: given };
    watch.see(this.override.material?.key ?? (given && JSON.stringify(given)));

    this.#watchEnvironment(probe);
    this.#watchEnvironment(environment);
    for (const name in probes) {
      watch.see(name);
      this.#watchEnvironment(probes[name]);
    }
    for (const name in values) {
      const value = now(values[name]);
      watch.see(name);
      watch.see(isGraphResource(value) ? resourceKey(value) : value !== undefined && Number(isGpuObject(value)));
    }
    this.#wasPlain = isPlain;
    watch.seeAll(lighting);
    watch.end(this.#takeOptions);
  }

  #watchEnvironment(given: ScenePassSetup["options"]["probe"]): void {
    const watch = this.#optionsWatch;
    watch.see(given);
    if (!given || !("specular" in given)) return;
    watch.see(given.specular);
    watch.see(given.irradiance);
    watch.see(given.brdf);
    watch.see(!given.box);
  }

  readonly #takeOptions = (): void => {
    const { name, targets, options: { probe, environment, probes = {}, camera, views } } = this.setup;
    const lighting = lightingFor(this.setup.options.lighting ?? [], views ? undefined : camera);
    const given = [probe, environment, ...Object.values(probes)].flatMap((each) => each ? [environmentOf(each)] : []);
    for (const each of given) checkEnvironment(each, name);
    this.environments = [...new Set(given)];
    this.chain = targets.length && lighting.length !== 0 ? chainOf(lighting) : undefined;
    this.lighting = this.chain ? [...lighting] : [];
    this.#known = new WeakMap();
    this.#latest = undefined;
    this.#optionsRevision++;
  };

  /** The slots of some objects and all below them. */
  #slotsOf(objects: readonly unknown[]): Set<number> {
    const { contents } = this.tables;
    const roots = objects.flatMap((object) => ObjectHandle.entryOf(object, contents) ?? []);
    return new Set(roots.flatMap((root) => contents.subtree(root)).map(({ slot }) => slot));
  }

  /** Sets `filters`, and gives the batches that the pass draws any of. */
  #select(): Batch[] {
    const { batches } = this.tables;
    const { camera, objects } = this.setup.options;
    const excluded = this.#slotsOf(camera.exclude);
    const given = now(objects);
    const chosen = given && this.#slotsOf(given).difference(excluded);
    const listed = Map.groupBy(chosen ?? excluded, (slot) => batches.shownIn(slot));
    const drawnOf = (batch: Batch) => {
      const count = listed.get(batch)?.length ?? 0;
      return chosen ? count : batch.count - count;
    };
    const isDrawn = chosen ? (slot: number) => chosen.has(slot) : (slot: number) => !excluded.has(slot);
    const selected = batches.sorted.filter((batch) => drawnOf(batch) > 0);
    this.filters = new Map(selected.filter((batch) => drawnOf(batch) < batch.count).map((batch) => [batch, isDrawn]));
    return selected;
  }

  #drawOf(batch: Batch): BatchDraw {
    const traits = traitsOf(batch, this.setup);
    const known = this.#known.get(batch);
    if (known?.traits === traits) return known.draw;
    const draw = this.#drawLikeLatest(batch, traits) ?? this.#newDraw(batch);
    this.#latest = { traits, draw };
    this.#known.set(batch, this.#latest);
    return draw;
  }

  #drawLikeLatest(batch: Batch, traits: string): BatchDraw | undefined {
    const latest = this.#latest;
    const isAlike = latest?.traits === traits && latest.draw.batch.variant.key === batch.variant.key;
    return isAlike && this.tables.batches.all.size >= LARGE.draws ? latest.draw.of(batch) : undefined;
  }

  #newDraw(batch: Batch): BatchDraw {
    const conditions = (this.tables.lights.sunOnly ? CONDITIONS.sunOnly : 0) | (this.texels ? CONDITIONS.texels : 0);
    return new BatchDraw(batch, this.setup, { override: this.override, lighting: this.chain, conditions });
  }

  #materialsOf({ variant }: Batch): Materials {
    return { own: variant, override: this.override.material };
  }

  #isInPhase(batch: Batch): boolean {
    return isInPhase(this.setup.phase, this.#materialsOf(batch));
  }

  #hiddenBatches(): Batch[] {
    return [...this.tables.batches.all].filter(({ count }) => !count);
  }

  /** How it would draw the batches whose objects are all hidden. One that it could not draw is no error until it shows. */
  hiddenDraws(): BatchDraw[] {
    const hidden = this.#hiddenBatches().filter((batch) => this.#isInPhase(batch));
    return hidden.flatMap((batch) => {
      try {
        return [this.#drawOf(batch)];
      } catch {
        return [];
      }
    }).filter(({ absent }) => !absent);
  }

  readonly #plan = (): void => {
    const { scene, lights } = this.tables;
    lights.update(scene.lights, scene.ambient);
    this.texels = scene.gpuTransforms ? undefined : this.tables.texels;
    const inPhase = (batch: Batch) => this.#isInPhase(batch);
    const selected = this.#select();
    if (this.setup.phase === "none") {
      this.hasGlass = [...selected, ...this.#hiddenBatches()].some((batch) => isGlass(this.#materialsOf(batch)));
    }
    this.draws = selected.filter(inPhase).map((batch) => this.#drawOf(batch)).filter(({ absent }) => !absent);
    this.objectCount = this.draws.reduce((sum, { batch }) => sum + batch.count, 0);
    this.coverage = COVERAGE_OF_PHASE[this.setup.phase] ??
      COVERAGES.findLast((coverage) => this.draws.some((draw) => draw.coverage === coverage)) ?? "depth";
    this.untracked = this.draws.some(({ untracked }) => untracked);
    this.usesLights = this.setup.targets.length > 0 || !!this.override.material ||
      this.draws.some(({ batch }) => hasUsersCode(batch));
    this.hasSorted = this.draws.some(({ sorted }) => sorted);
    this.hasSolids = this.draws.some(({ isSolid }) => isSolid);
    this.isReplayable = this.#isReplayable();
    this.looksAtOthers = (this.isReplayable || this.setup.options.redrawFor === "in view") && this.#looksAtOthers();
    this.seesMoves = this.isReplayable && !this.looksAtOthers && !scene.gpuTransforms;
    this.reads = this.#gatherReads();
    this.#latest = undefined;
  };

  #isReplayable(): boolean {
    const { draws, hasVelocity, hasSolids, setup: { options: { views, redrawFor, optimize = true } } } = this;
    if (!optimize || views || redrawFor === "in view" || hasVelocity || hasSolids) return false;
    return draws.length < LARGE.draws && draws.every(({ batch, steps }) => !steps && !batch.mesh.rig);
  }

  #looksAtOthers(): boolean {
    const { draws, override, lighting, tables, setup } = this;
    // The view's edges are not known until the frame's scale is.
    if (setup.depth.resource.dynamicScale) return true;
    const programs = new Set([override.material?.program, ...draws.map(({ batch }) => batch.variant.program)]);
    const given = [...draws.flatMap(({ reads }) => reads), ...chainReads(lighting)];
    const isTable = ({ resource }: Handle) => tables.allResources.some((table) => table.resource === resource);
    const pieces = [...programs.values().flatMap(usersPieces), ...lighting.map(({ piece }) => piece)];
    return pieces.some(mayReadTables) || given.some(isTable);
  }

  /** What it is given is read even while no material uses it, so that an edit seldom takes another plan. */
  #gatherReads(): Reads {
    const { setup, transforms, texels, tables: { buffers, deformation } } = this;
    if (transforms.kind !== "buffer" || transforms.resource.size < buffers.transforms.resource.size) {
      const why = "it is no buffer with room for them all. Use sceneBuffers(scene).transforms.next().";
      throw new GraphError("invalid", `Cannot take the scene's transforms from "${transforms.name}": ${why}`);
    }
    const handles = new Set<unknown>([
      ...this.environments.flatMap((environment) => Object.values(environmentTextures(environment))),
      ...Object.values(setup.options.values ?? {}).map(now).filter((value) => !isAttached(setup, value)),
      ...chainReads(this.lighting),
      ...Object.values(texels ?? {}),
      ...this.draws.flatMap(({ reads }) => reads),
      ...deformation.buffers.map((buffer) => buffer.as("vertex"))
        .flatMap((vertices) => this.hasVelocity ? [vertices, vertices.previous()] : [vertices]),
    ]);
    const byKey = new Map(
      [...handles].filter(isGraphResource).map((handle) => [resourceKey(handle), handle as Handle]),
    );
    const inOrder = [...byKey.keys()].sort().map((key, i) => [`#${i}`, byKey.get(key)!]);
    return Object.freeze({
      ...Object.fromEntries(inOrder),
      "#transforms": transforms,
      "#objects": buffers.objects,
      "#materials": buffers.materials,
      "#lights": buffers.lights,
      ...this.draws.some(({ refracts }) => refracts) && { "#behind": setup.behind!.picture },
      ...setup.opaqueDepth && { "#opaque depth": setup.opaqueDepth },
      ...this.hasVelocity && { "#last transforms": transforms.previous(), "#last objects": buffers.objects.previous() },
      ...this.hasVelocity && texels && { "#last texels": texels.transforms.previous() },
    });
  }
}
