/** WebGPU's answers on some work: the error of the inner scope, and that of validation. */
export type Answers = readonly [Promise<GPUError | null>, Promise<GPUError | null>];

/** Does `work` in a validation scope, with one for `filter` inside that. */
export function inScopes(device: GPUDevice, filter: GPUErrorFilter, work: () => void): Answers {
  device.pushErrorScope("validation");
  device.pushErrorScope(filter);
  let answers: Answers;
  try {
    work();
  } finally {
    answers = [device.popErrorScope(), device.popErrorScope()];
  }
  return answers;
}
