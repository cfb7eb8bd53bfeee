import type { RenderContext, Values } from "../../graph/context.ts";
import type { Batch } from "../../scene/batches.ts";
import { DrawList } from "../../scene/draw_list.ts";
import { LIGHT_STRIDE } from "../../scene/lights.ts";
import { CONDITIONS, type Look } from "../../scene/material.ts";
import { dataOf, type SceneData } from "../../scene/scene.ts";
import { materialState } from "../../scene/scene_object.ts";
import type { Bindings } from "../../shaders/bindings.ts";
import { GraphError } from "../../shaders/error.ts";
import { ambience, reflection, typedSceneData } from "../../shaders/scene.wgsl.ts";
import type { ShaderInfo } from "../../shaders/shader_info.ts";
import { forMesh, withFields } from "../draw_mesh.ts";
import { now } from "../live.ts";
import { DEFAULTS, type Environment, surroundingsOf } from "./environment.ts";
import { type Named, SceneBuffers, valuesOf } from "./scene_buffers.ts";
import type { ScenePassOptions } from "./scene_pass.ts";

/** A pass's options, with its environments gathered. */
export interface SceneSetup extends ScenePassOptions {
  readonly environments: ReadonlyMap<string | symbol, Environment>;
}

/** What one scene pass keeps between frames, and how it draws. */
export class SceneView implements Disposable {
  readonly #setup: SceneSetup;
  readonly #list = new DrawList();
  #bound: Environment | undefined;
  #sunOnly = false;
  /** The view's uniform, and the lights that it was made with. */
  #view: Values<NonNullable<typeof typedSceneData.bindings>>["view"] | undefined;
  #lights: Float32Array | undefined;

  constructor(_: GPUDevice, setup: SceneSetup) {
    this.#setup = setup;
  }

  /** Draws the scene, and says whether any of it was blended. */
  draw(pass: GPURenderPassEncoder, context: RenderContext): boolean {
    const { scene, camera, only, optimize = true } = this.#setup, data = dataOf(scene), list = this.#list;
    const override = now(this.#setup.override);
    const replacement = override && "set" in override ? materialState(override).compiled.look : undefined;
    const states = override && !replacement ? JSON.stringify(override) : undefined;

    const buffers = context.state(SceneBuffers, scene).update(context);
    const replaced = replacement && valuesOf(replacement, context);
    const matrices = camera.matrices(context.size[0] / context.size[1]), { reversedDepth, exclude } = camera;
    list.fill(data.contents, {
      matrices,
      reversedDepth,
      exclude,
      only,
      cull: optimize && (replacement?.bounded ?? true),
    });
    if (!list.count) return false;
    const instances = context.upload(list.slots.subarray(0, list.count));
    pass.setVertexBuffer(1, instances.buffer, instances.offset);
    this.#bindView(context, data, buffers, matrices.viewProjection, matrices.view);

    let blended = false, lastShader: ShaderInfo | undefined, last: Batch | undefined;
    this.#bound = undefined;
    for (let i = 0; i < list.draws.length; i++) {
      const { batch, first, count } = list.draws[i], look = replacement ?? batch.look;
      let shader = this.#shaderFor(look, batch, context);
      if (!shader) continue;
      shader = forMesh(states ? withFields(shader, states) : shader, batch.mesh);
      if (shader !== lastShader || batch.flipped !== last!.flipped || (!replacement && look.key !== last!.look.key)) {
        context.use(shader, this.#withShared(replaced ?? buffers.values[batch.rank]) as Values<Bindings>, {
          mirrored: camera.mirrored !== batch.flipped,
          reversedDepth,
        });
      }
      const indices = buffers.meshes[batch.rank].bind(pass, shader);
      if (optimize) pass.drawIndexed(indices, count, 0, 0, first);
      else for (let k = 0; k < count; k++) pass.drawIndexed(indices, 1, 0, 0, first + k);
      blended ||= !!shader.blend || shader.depthWrite === false || shader.depth === "off";
      lastShader = shader;
      last = batch;
    }
    return blended;
  }

  /** A look's own values, with those of the pass. */
  #withShared(own: Named): Named {
    const { values } = this.#setup;
    return values
      ? { ...Object.fromEntries(Object.entries(values).map(([name, value]) => [name, now(value)])), ...own }
      : own;
  }

  #bindView(
    context: RenderContext,
    { lights }: SceneData,
    buffers: SceneBuffers,
    clip: Float32Array,
    view: Float32Array,
  ): void {
    const { position, height } = this.#setup.camera, end = lights.length - LIGHT_STRIDE;
    this.#sunOnly = end <= LIGHT_STRIDE && lights[3] === 0;
    if (this.#view?.clip !== clip || this.#lights !== lights) {
      this.#lights = lights;
      this.#view = {
        clip,
        eye: height === undefined ? [position[0], position[1], position[2], 1] : [view[2], view[6], view[10], 0],
        ambient: lights.subarray(end, end + 3),
        light_count: end / LIGHT_STRIDE,
        to_sun: lights.subarray(0, 3),
        sun: lights.subarray(8, 11),
      };
    }
    context.bind(typedSceneData, {
      view: this.#view,
      transforms: buffers.transforms.buffer,
      material_of: buffers.materialOf.buffer,
      materials: buffers.materials.buffer,
      lights: buffers.lights.buffer,
    });
  }

  /** Binds the surroundings that a look asks for, and gives its shader; or nothing if it is not to be drawn. */
  #shaderFor(look: Look, { mesh }: Batch, context: RenderContext): ShaderInfo | undefined {
    const { environments, camera } = this.#setup, { light, probe } = look;
    const conditions = (mesh.colored ? CONDITIONS.vertexColors : 0) | (this.#sunOnly ? CONDITIONS.sunOnly : 0);
    if (!light) return look.shader(conditions);
    if (!context.targets.colors.length) return look.shader(conditions | CONDITIONS.depthOnly);
    const environment = environments.get(probe ?? DEFAULTS[light]) ?? environments.get(DEFAULTS[light]);
    // Captures seldom have the probes that they are making, so there a mirror is absent and the rest do without.
    if (!camera.mirrored && (probe === undefined ? !environment && light === "mirror" : !environments.has(probe))) {
      const fix = probe === undefined ? "a probe or an environment" : `probes: { ${JSON.stringify(probe)}: … }`;
      throw new GraphError("invalid", `Cannot draw a material that reflects its surroundings. Give the pass ${fix}.`);
    }
    if (!environment) return light === "mirror" ? undefined : look.shader(conditions);
    const { specular, irradiance, brdf } = environment;
    if (light === "environment" && !(irradiance && brdf)) {
      throw new GraphError(
        "invalid",
        `Cannot light a material with "${specular.name}" alone. Give the pass skyLight() of it.`,
      );
    }
    if (environment !== this.#bound) {
      context.bind(reflection, { probe: specular, surroundings: surroundingsOf(this.#bound = environment) });
      if (irradiance && brdf) context.bind(ambience, { irradiance, brdf });
    }
    return look.shader(conditions | CONDITIONS.environment | (environment.box ? CONDITIONS.boxed : 0));
  }

  [Symbol.dispose](): void {}
}
