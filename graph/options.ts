import type { Pass, Switch } from "./pass_options.ts";
import type { Handle, Size } from "./resources.ts";

/** Switches for what the compiler does beyond ordering and culling. None of them changes a pixel. */
export interface Optimizations {
  /** Choose the order that allocates least. */
  readonly schedule: boolean;
  /** Let resources whose lifetimes do not overlap share memory. */
  readonly share: boolean;
  /** Run neighbours on the same attachments as one GPU pass. */
  readonly merge: boolean;
  /** Leave out passes whose result has not changed. */
  readonly skip: boolean;
  /** Do not store attachments that nothing reads. */
  readonly discard: boolean;
  /** Save history by swapping memory, in place of a copy. */
  readonly swap: boolean;
}

/** A frame, as data. */
export interface GraphOptions {
  /** What textures without a size follow. */
  readonly size: Size;
  /** In any order. */
  readonly passes: readonly Pass[];
  /** What the frame is for, and what `read` can return. Passes that write imports need none. */
  readonly outputs?: readonly Handle[];
  /** What starts switched off: passes and groups by name, and effects or other switches by name or as themselves. */
  readonly off?: Iterable<string | Switch>;
  /** Labels each GPU pass with its passes' names, for GPU debuggers. It costs some CPU a pass. Default false. */
  readonly labels?: boolean;
  /** Default: everything. `false` is the reference mode: nothing, and fresh targets are filled with garbage. */
  readonly optimize?: boolean | Partial<Optimizations>;
}
