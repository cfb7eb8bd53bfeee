/**
 * Why a file was not read or written.
 *
 * - `"io"`: it is missing, or the file system or the server refused.
 * - `"unsupported"`: it is of a kind, or uses a feature, that cannot serve here.
 * - `"corrupt"`: it is empty, cut short or inconsistent.
 * - `"too-large"`: it is past a stated limit.
 */
export type AssetErrorCode = "io" | "unsupported" | "corrupt" | "too-large";

/** What every function of this module throws. Its message names the file, the cause and the fix. */
export class AssetError extends Error {
  /** Always `"AssetError"`. */
  override readonly name = "AssetError";
  /** The kind of cause. */
  readonly code: AssetErrorCode;
  /** The path or URL at fault, or a description such as "the given bytes". */
  readonly file: string | undefined;

  /** Makes an error whose message is taken as it is. */
  constructor(code: AssetErrorCode, message: string, options: { file?: string; cause?: unknown } = {}) {
    super(message, "cause" in options ? { cause: options.cause } : {});
    this.code = code;
    this.file = options.file;
  }
}

/** The error of a parser that meets damage. Parsers give only the cause and the fix; `naming` adds the file. */
export function corrupt(state: string): AssetError {
  return new AssetError("corrupt", `${state}. Download or export it again.`);
}

/** The first line of anything thrown, without its full stop. */
export function reason(error: unknown): string {
  return String((error as Error | null)?.message ?? error).split("\n")[0].replace(/\.$/, "");
}

/** Runs `work`, and turns whatever it throws into an `AssetError` that reads `Cannot <verb> <file>: ...`. */
export async function naming<T>(verb: string, file: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof AssetError && error.file !== undefined) throw error;
    const { code, message } = error instanceof AssetError ? error : explain(error);
    const cause = error instanceof AssetError ? error.cause : error;
    throw new AssetError(code, `Cannot ${verb} ${file}: ${message}`, cause ? { file, cause } : { file });
  }
}

function explain(error: unknown): AssetError {
  const { name, code } = Object(error);
  if (name === "NotFound") return new AssetError("io", "there is no such file or folder. Check the path.");
  if (name === "NotCapable") return new AssetError("io", `${reason(error)}.`);
  if (typeof code === "string" && /^E[A-Z]+$/.test(code)) {
    return new AssetError("io", `${reason(error).replace(/ \(os error.*/, "")}. Check the path and its permissions.`);
  }
  if (/allocation failed|out of memory/i.test(reason(error))) {
    return new AssetError("too-large", "there is not enough memory for it. Use a smaller image.");
  }
  return corrupt(`it is damaged or cut short (${reason(error)})`);
}
