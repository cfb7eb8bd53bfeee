import { bake } from "./bake.ts";
import { UsageError } from "./flags.ts";
import { HELP } from "./help.ts";
import { Job, type Surroundings } from "./job.ts";
import { render } from "./render.ts";

const COMMANDS = { render, bake };

function isCommand(name: string): name is keyof typeof COMMANDS {
  return Object.hasOwn(COMMANDS, name);
}

/** Runs a command, and resolves to its exit code. Whatever goes wrong is one message. */
export async function run(args: readonly string[], surroundings: Surroundings): Promise<number> {
  const [name = "", ...rest] = args;
  if (name === "help" || args.includes("--help") || args.includes("-h")) {
    surroundings.out(HELP[args.slice(0, 2).find(isCommand) ?? "main"]);
    return 0;
  }
  try {
    if (!isCommand(name)) throw new UsageError(name ? `"${name}" is no command` : "no command is given");
    let written;
    let notes;
    {
      using job = new Job(surroundings);
      written = await COMMANDS[name](rest, job);
      notes = job.notes;
    }
    for (const note of notes) surroundings.error(note);
    surroundings.out(`Wrote ${written}`);
    return 0;
  } catch (error) {
    if (error instanceof UsageError) {
      const [action, fix] = isCommand(name)
        ? [name, `See "${name} --help".`]
        : ["run", 'Use "render", "bake" or "--help".'];
      surroundings.error(`Cannot ${action}: ${error.message}. ${fix}`);
      return 2;
    }
    const message = error instanceof Error ? error.message : String(error);
    surroundings.error(message.startsWith("Cannot ") ? message : `Cannot ${name}: ${message}`);
    return 1;
  }
}
