import { GraphError, type GraphErrorCode } from "./error.ts";

/** The error "Cannot `what`", about one resource or none. */
export function cannot(what: string, resource?: string, code: GraphErrorCode = "invalid"): GraphError {
  return new GraphError(code, `Cannot ${what}`, { resource });
}

/** The same about a shader, or its bindings. */
export function shaderCannot(what: string): GraphError {
  return cannot(what, undefined, "shader");
}
