/**
 * `use` sets a pipeline and all its bind groups, though from one material to the next mostly one group differs. wgpu
 * binds a group with dynamic offsets again even if it is set already. So the encoder of a pass that uses many shaders
 * drops the calls that change nothing. It also sees those that the pass makes by itself.
 */

/** From so many calls of `use` in a run, that saves more than it costs. */
export const MANY_USES = 16;

/** What one index of the pipeline layout is set to. */
interface SetGroup {
  readonly group: GPUBindGroup;
  readonly offsets: readonly number[];
}

/** `setBindGroup`, in the form that `use` calls. */
type GroupArguments = [index: number, group: GPUBindGroup, offsets: Uint32Array, start: number, count: number];

const filtered = new WeakSet<object>();

function isSet(known: SetGroup | undefined, args: GroupArguments): boolean {
  const { 1: group, 2: offsets, 3: start, 4: count } = args;
  if (!known || known.group !== group || known.offsets.length !== count) return false;
  for (let i = 0; i < count; i++) if (known.offsets[i] !== offsets[start + i]) return false;
  return true;
}

function groupSetBy({ 1: group, 2: all, 3: start, 4: count }: GroupArguments): SetGroup {
  const offsets: number[] = [];
  for (let i = 0; i < count; i++) offsets.push(all[start + i]);
  return { group, offsets };
}

/** From now on, has a render or compute pass ignore a pipeline or a bind group that it already has. */
export function dropRepeatedState(encoder: GPURenderPassEncoder): void {
  if (filtered.has(encoder)) return;
  filtered.add(encoder);
  const { setPipeline, setBindGroup, executeBundles } = encoder;
  let pipeline: GPURenderPipeline | undefined;
  const groups: (SetGroup | undefined)[] = [];

  encoder.setPipeline = (wanted) => {
    if (!pipeline || wanted !== pipeline) setPipeline.call(encoder, wanted);
    pipeline = wanted;
  };
  encoder.setBindGroup = ((...args: GroupArguments) => {
    const index = args[0];
    if (isSet(groups[index], args)) return;
    Reflect.apply(setBindGroup, encoder, args);
    groups[index] = args.length === 5 ? groupSetBy(args) : undefined;
  }) as GPURenderPassEncoder["setBindGroup"];
  if (!executeBundles) return;
  encoder.executeBundles = (bundles) => {
    executeBundles.call(encoder, bundles);
    pipeline = undefined;
    groups.length = 0;
  };
}
