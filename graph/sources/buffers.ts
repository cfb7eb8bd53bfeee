/** What some buffers add to the plans that name them. */

import type { Feature } from "../compile/feature.ts";
import type { Pass } from "../pass_options.ts";
import type { BufferResource } from "../resources.ts";

/** A plan is good for as long as such a buffer keeps its size. */
export const RESIZABLE: Feature = {
  named({ origin, shape: { bytes } }, { assumed }) {
    assumed.push(() => origin.size === bytes);
  },
};

/** The pass that writes such a buffer joins the end of the list, unless it is there already. */
export const OWN_WRITER: Feature = {
  named({ origin }, listing) {
    const writer = (origin as BufferResource).writer!() as Pass | undefined;
    if (!writer || listing.listed.some(({ pass }) => pass === writer)) return;
    listing.add(writer, { scope: "", hold: undefined, off: false });
  },
};
