/** How often the file is read at most, in milliseconds. */
const PERIOD = 100;

/**
 * Follows a WGSL file, as the `source` of a `ShaderInfo`. Saving the file reloads the shader; an error in it is printed
 * and the last good pipeline stays. Throws if the file cannot be read at first. Needs `--allow-read`.
 *
 * The function that it gives reads the file when called, ten times a second at most. So there is nothing to close, and
 * it makes no difference how an editor saves.
 *
 * @example
 * ```ts
 * import { fullscreenPass, texture } from "@passgraph/core";
 * import { watchShader } from "@passgraph/core/window";
 *
 * const path = await Deno.makeTempFile({ suffix: ".wgsl" });
 * await Deno.writeTextFile(path, "@fragment fn main(in: Pixel) -> @location(0) vec4f { return vec4f(in.uv, 0, 1); }");
 * const frame = texture("frame", { format: "rgba8unorm" });
 * const gradient = fullscreenPass("gradient", { target: frame, source: watchShader(path) });
 * await Deno.remove(path);
 * ```
 */
export function watchShader(path: string | URL): () => string {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const refusal = (why: string) => `Cannot read the shader ${path}: ${why}`;
  const read = (): string => {
    let bytes: Uint8Array;
    try {
      bytes = Deno.readFileSync(path);
    } catch (cause) {
      throw new Error(refusal(`${(cause as Error).message}. Check the path and its permissions.`), { cause });
    }
    try {
      return decoder.decode(bytes);
    } catch {
      throw new Error(refusal("it is not UTF-8 text. Save it as UTF-8."));
    }
  };
  let text = read(), readAt = performance.now(), failures = 0;
  return () => {
    if (performance.now() - readAt < PERIOD) return text;
    readAt = performance.now();
    // In the middle of a save, the file may be empty or missing for a moment.
    try {
      text = read() || text;
      failures = 0;
    } catch (error) {
      if (++failures === 5) console.error(`${(error as Error).message}\nThe last good version stays in use.`);
    }
    return text;
  };
}
