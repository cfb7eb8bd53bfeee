/** What some buffers and textures add to the plans that name them. */

import type { Feature } from "../compile/feature.ts";
import type { Pass } from "../pass_options.ts";
import type { BufferResource } from "../resources.ts";

/** A buffer whose size can change. */
export interface ResizableResource extends BufferResource {
  /** Its size, unchecked. A wrong one is another than the plan's, and is refused when the next is made. */
  sizeNow(): number;
}

/** A plan is good for as long as such a buffer keeps its size. */
export const RESIZABLE: Feature = {
  named({ origin, shape: { bytes } }, { assumed }) {
    const { sizeNow } = origin as ResizableResource;
    assumed.push({ option: sizeNow, answer: bytes });
  },
};

/** The pass that writes such a resource joins the end of the list, unless it is there already. */
export const OWN_WRITER: Feature = {
  named({ origin }, listing) {
    const writer = origin.writer!() as Pass | undefined;
    if (!writer || listing.listed.some(({ pass }) => pass === writer)) return;
    listing.add(writer, { scope: "", hold: undefined, off: false });
  },
};
