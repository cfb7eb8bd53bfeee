import { GraphError } from "../../shaders/error.ts";
import { codeOf, scoped } from "./faults.ts";
import type { ReadyStep, Recorder } from "./recorder.ts";

function named(error: GPUError, passes: string[], message: string = error.message): GraphError {
  const list = passes.slice(0, 12).map((name) => `"${name}"`).join(", ") + (passes.length > 12 ? "…" : "");
  const what = passes.length === 1 ? `pass ${list}` : `one of the passes ${list}`;
  return new GraphError(codeOf(error), `Cannot run ${what}: ${message.trim()}`, { passes, cause: error });
}

/**
 * Finds the pass behind a frame's GPU error. WebGPU reports one error for a whole command buffer, and an encoder for
 * each pass would double the cost of every good frame. So the passes of `ran` are recorded again, each on its own, and
 * never submitted. Without a `recorder`, or if the error does not come back, all of them are named.
 */
export async function diagnose(
  device: GPUDevice,
  recorder: Recorder | undefined,
  ran: readonly ReadyStep[],
  error: GPUError,
): Promise<GraphError> {
  const alone = ran.flatMap((step) =>
    step.nodes.map((node, i) => ({
      ...step,
      nodes: [node],
      label: node.task.name,
      runners: step.runners.slice(i, i + 1),
    }))
  );
  let errors: (GPUError | null)[] = [];
  try {
    errors = await Promise.all(
      !recorder ? [] : alone.map((step) =>
        scoped(device, () => {
          const encoder = device.createCommandEncoder();
          recorder.record(encoder, step, true);
          encoder.finish();
        })
      ),
    );
  } catch (thrown) {
    // By now a broken shader knows its own error, and throws it.
    if (thrown instanceof GraphError && thrown.code === "shader") return thrown;
  }
  let culprit = errors.findIndex((again) => again?.message === error.message);
  // A swap chain's texture is gone by now, which is an error of its own.
  if (culprit < 0) culprit = errors.findIndex((again, i) => again && !alone[i].imports);
  return named(error, (culprit < 0 ? alone : [alone[culprit]]).map(({ label }) => label));
}
