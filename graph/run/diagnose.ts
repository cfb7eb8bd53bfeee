import { GraphError } from "../../gpu/error.ts";
import { codeOf, scoped } from "./faults.ts";
import type { ReadyStep, Recorder } from "./recorder.ts";

/** Lists the first few of some names. */
export function quoted(names: readonly string[]): string {
  return names.slice(0, 12).map((name) => `"${name}"`).join(", ") + (names.length > 12 ? "…" : "");
}

/** A GPU error, put down to one of some passes. */
export function errorOfPasses(
  passes: readonly string[],
  error: GPUError,
  { fix = "", resource }: { fix?: string; resource?: string },
): GraphError {
  const what = `${passes.length === 1 ? "pass" : "one of the passes"} ${quoted(passes)}`;
  const message = `Cannot run ${what}: ${error.message.trim()}${fix}`;
  return new GraphError(codeOf(error), message, { passes, resource, cause: error });
}

/** Gives a better error, if it knows why one of the `guilty` steps failed. */
export interface Explainer {
  explain?(error: GPUError, guilty: readonly ReadyStep[], recorder: Recorder): GraphError | undefined;
}

/** What is known of a frame that WebGPU refused. It has no `recorder` if the plan has changed since. */
interface FailedFrame {
  readonly device: GPUDevice;
  readonly recorder: Recorder | undefined;
  readonly ran: readonly ReadyStep[];
  readonly explainers: readonly Explainer[];
  /** How to mend the error, if that is known. */
  readonly fix: string | undefined;
}

/**
 * Finds the pass behind a frame's GPU error. WebGPU reports one error for a whole command buffer, and an encoder for
 * each pass would double the cost of every good frame. So the passes of `ran` are recorded again, each on its own, and
 * never submitted. Without a `recorder`, or if the error does not come back, all of them are named.
 */
export async function diagnose(
  error: GPUError,
  { device, recorder, ran, explainers, fix }: FailedFrame,
): Promise<GraphError> {
  const alone = ran.flatMap((step) =>
    step.nodes.map((node, i) => ({
      ...step,
      nodes: [node],
      label: node.task.name,
      runners: step.runners.slice(i, i + 1),
    }))
  );
  const putDownTo = (steps: readonly ReadyStep[]) => errorOfPasses(steps.map(({ label }) => label), error, { fix });
  if (!recorder) return putDownTo(alone);

  let errors: (GPUError | null)[] = [];
  try {
    errors = await Promise.all(alone.map((step) =>
      scoped(device, () => {
        const encoder = device.createCommandEncoder();
        recorder.record(encoder, step);
        encoder.finish();
      })
    ));
  } catch (thrown) {
    // By now a broken shader knows its own error, and throws it.
    if (thrown instanceof GraphError && thrown.code === "shader") return thrown;
  }
  // A swap chain's texture is gone by now, which is an error of its own.
  const culprit = alone.find((_, i) => errors[i]?.message === error.message) ??
    alone.find((step, i) => errors[i] && !step.varies);
  const guilty = culprit ? [culprit] : alone;
  for (const explainer of explainers) {
    const explained = explainer.explain?.(error, guilty, recorder);
    if (explained) return explained;
  }
  // An external pass is not called again, so it is suspected when no other is at fault.
  const external = guilty.filter(({ nodes }) => nodes[0].task.kind === "external");
  return putDownTo(external.length ? external : guilty);
}
