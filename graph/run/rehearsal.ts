/**
 * Builds pipelines ahead of the frames that need them. Only a pass's `run` knows which shaders it uses, so each is called
 * with an encoder that ignores its commands. No plan is made: it takes every pass, under any state of the switches.
 */

import { idOf } from "../../gpu/memo.ts";
import { pipelineError, type PipelineOptions } from "../../shaders/pipeline_cache.ts";
import type { ShaderInfo } from "../../shaders/shader_info.ts";
import type { Orientation } from "../../shaders/states.ts";
import { blame } from "../blame.ts";
import { addImplied, taskOf } from "../compile/expand.ts";
import type { Feature } from "../compile/feature.ts";
import { flatten } from "../compile/flatten.ts";
import { createMemories } from "../compile/memories.ts";
import type { Task } from "../compile/model.ts";
import type { GraphOptions } from "../options.ts";
import type { GpuObjects } from "./declared.ts";
import type { Executor } from "./executor.ts";
import { shaderOf } from "./runner.ts";

/** Waits for all of some work, and then throws the first error. */
async function allDone(work: readonly (Promise<void> | undefined)[]): Promise<void> {
  await Promise.allSettled(work);
  for (const piece of work) await piece;
}

/** Builds every pipeline that a list of passes may need. Each goes into `built`, as the device's cache may not keep it. */
export function buildPipelines(executor: Executor, options: GraphOptions, built: Set<object>): Promise<void> {
  const { services } = executor;

  async function build(info: ShaderInfo, supplied: PipelineOptions): Promise<void> {
    const shader = shaderOf(services, info);
    shader.refresh();
    const { program } = shader;
    const pipeline = await services.cache.pipelineAsync(info, program, supplied);
    await Promise.all([program.module.checked, pipeline.checked]);
    built.add(program.module).add(pipeline);
    const error = pipelineError(info, program, pipeline);
    if (error) throw error;
  }

  async function rehearse(task: Task, objects: GpuObjects | undefined): Promise<void> {
    const uses = new Map<string, [ShaderInfo, Orientation]>();
    const runner = executor.makeRunner();
    runner.onUse = (info, { mirrored = false, reversedDepth = false } = {}) => {
      uses.set(`${idOf(info)} ${mirrored} ${reversedDepth}`, [info, { mirrored, reversedDepth }]);
    };
    runner.attach(task, objects!, options.size);
    runner.run(new Proxy({} as GPURenderPassEncoder, { get: () => () => {} }));
    try {
      await allDone([...uses.values()].map(([info, view]) => build(info, { targets: runner.targets, view })));
    } catch (error) {
      throw blame(task.name, error);
    }
  }

  const listing = flatten(options, "prepare");
  const memories = createMemories(listing);
  const tasks: Task[] = [];
  for (const listed of listing.listed) tasks.push(taskOf(memories, listed));
  addImplied(tasks, listing, memories);
  const features: Feature[] = [...listing.features];
  executor.extend(features);
  for (const extension of executor.extensions) extension.buildAhead?.(tasks);

  const work: (Promise<void> | undefined)[] = [];
  function callPasses(objects?: GpuObjects): void {
    for (const task of tasks) {
      if (task.kind === "copy") continue;
      work.push(rehearse(task, objects));
      // A pass need not be able to take every form.
      const forms = features.flatMap(({ formsOf }) => formsOf?.(task) ?? []);
      for (const form of forms) work.push(rehearse(form, objects).catch(() => {}));
    }
  }
  const host = executor.extensions.find(({ rehearse }) => rehearse);
  if (host) work.push(host.rehearse!(callPasses));
  else callPasses();
  return allDone(work);
}
