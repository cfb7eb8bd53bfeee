// Serves the mirror example to a browser on this machine: `./dev web [--port N]`.
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const ROOT = new URL("../", import.meta.url);

/** One script for a browser, from `entry` and all that it imports. */
async function bundle(entry: URL): Promise<Response> {
  const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["bundle", "--quiet", "--platform=browser", fileURLToPath(entry)],
    cwd: ROOT,
    env: { NO_COLOR: "1" },
  }).output();
  if (success) return new Response(stdout, { headers: { "content-type": "text/javascript" } });
  const message = new TextDecoder().decode(stderr);
  console.error(message);
  return new Response(message, { status: 500 });
}

/** Serves the page and `entry` as its script, and nothing else. Each load bundles afresh, so edits show. */
export function servePage(
  port: number,
  entry: URL = new URL("examples/web/main.js", ROOT),
): Deno.HttpServer<Deno.NetAddr> {
  return Deno.serve({ hostname: "127.0.0.1", port, onListen() {} }, async (request) => {
    const { hostname, pathname } = new URL(request.url);
    // Another site's name can be pointed at this address.
    if (hostname !== "localhost" && hostname !== "127.0.0.1") return new Response("Use localhost.", { status: 403 });
    if (pathname === "/main.js") return await bundle(entry);
    if (pathname !== "/") return new Response("Not found.", { status: 404 });
    const page = await Deno.readFile(new URL("examples/web/index.html", ROOT));
    return new Response(page, { headers: { "content-type": "text/html" } });
  });
}

if (import.meta.main) {
  try {
    const { port } = parseArgs({ args: Deno.args, options: { port: { type: "string", default: "8000" } } }).values;
    if (!/^\d+$/.test(port) || Number(port) > 65535) throw new Error(`"${port}" is not a port`);
    console.log(`Open http://localhost:${servePage(Number(port)).addr.port}/ in a browser with WebGPU. Ctrl+C stops.`);
  } catch (error) {
    console.error(`Cannot serve the example: ${(error as Error).message}. Choose a free port with --port N.`);
    Deno.exit(1);
  }
}
