/** The kinds of mistake and failure that a {@linkcode GraphError} reports. */
export type GraphErrorCode =
  | "invalid"
  | "duplicate-name"
  | "two-writers"
  | "no-writer"
  | "cycle"
  | "feedback"
  | "attachments"
  | "shader"
  | "callback"
  | "gpu"
  | "limit"
  | "out-of-memory"
  | "device-lost"
  | "disposed";

/** What the library throws. The message says what went wrong and how to fix it; the fields say the same to code. */
export class GraphError extends Error {
  /** Always `"GraphError"`. */
  override readonly name = "GraphError";
  /** The kind of error. */
  declare readonly code: GraphErrorCode;
  /** The passes involved, by name. */
  declare readonly passes: readonly string[];
  /** The texture or buffer involved, by name. */
  declare readonly resource: string | undefined;

  /** Makes an error. Built-in passes throw these, and so can yours. */
  constructor(
    code: GraphErrorCode,
    message: string,
    details: { passes?: readonly string[]; resource?: string; cause?: unknown } = {},
  ) {
    super(message, "cause" in details ? { cause: details.cause } : undefined);
    this.code = code;
    this.passes = details.passes ?? [];
    this.resource = details.resource;
  }
}
