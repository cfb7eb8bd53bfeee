import type { Contents } from "./contents.ts";
import type { Bounds } from "./mesh.ts";

/** The box around all that a scene shows. It is worked out only when it is asked for after an edit. */
export class SceneBounds {
  readonly #contents: Contents;
  #revision = -1;
  #bounds: Bounds | undefined;

  constructor(contents: Contents) {
    this.#contents = contents;
  }

  get current(): Bounds | undefined {
    const contents = this.#contents;
    contents.update();
    if (contents.revision === this.#revision) return this.#bounds;
    this.#revision = contents.revision;

    const { entries, transforms } = contents;
    const box = Float64Array.of(Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity);
    for (let slot = 0; slot < entries.length; slot++) {
      // Most objects lie within what is there already, and their spheres show that cheaply.
      if (transforms.isWithin(slot, box)) continue;
      const entry = entries[slot];
      if (entry?.mesh && entry.shown) transforms.enclose(slot, box);
    }
    const known = this.#bounds && [...this.#bounds.min, ...this.#bounds.max];
    if (box[0] > box[3]) this.#bounds = undefined;
    else if (box.some((x, i) => x !== known?.[i])) {
      this.#bounds = { min: [box[0], box[1], box[2]], max: [box[3], box[4], box[5]] };
    }
    return this.#bounds;
  }
}
