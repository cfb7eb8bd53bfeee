import { assertEquals } from "@std/assert";
import { fromFileUrl } from "@std/path";

/** The checkout. */
export const ROOT = fromFileUrl(new URL("..", import.meta.url));

/** Runs a program, fails the test unless it succeeds, and gives what it printed. */
export async function run(program: string, args: string[], cwd: string): Promise<string> {
  const { code, stdout, stderr } = await new Deno.Command(program, { args, cwd, env: { NO_COLOR: "1" } }).output();
  const [out, errors] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  assertEquals(code, 0, `${args.join(" ")}\n${out}${errors}`);
  return out + errors;
}

export const deno = (args: string[], cwd: string) => run(Deno.execPath(), args, cwd);

/** A folder outside the checkout, which goes when the test ends. */
export function scratch() {
  const path = Deno.realPathSync(Deno.makeTempDirSync());
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}
