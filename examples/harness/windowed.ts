import { RenderGraph } from "@passgraph/core";
import { openWindow } from "@passgraph/core/window";
import { fail, type Flags } from "./flags.ts";
import type { App, Show } from "./show.ts";
import { controlsOf, steer } from "./steer.ts";

/** Opens the window, which closes when its run ends. */
export async function windowedApp(title: string, device: GPUDevice, flags: Flags): Promise<App> {
  const opened = await openWindow(device, { title, size: flags.size }).catch(fail);
  const run = async (show: Show) => {
    using win = opened;
    using graph = new RenderGraph(device, { size: win.size, passes: show.passes, outputs: [show.output] });
    await show.start?.(graph);
    console.log([...controlsOf(show), "Escape: close"].join("\n"));
    const step = steer(show, graph);
    await win.run(graph, {
      frames: flags.frames,
      update: (input) => input.pressed.includes("escape") ? win.close() : step(input),
    });
  };
  return { device, frame: opened.frame, windowed: true, run };
}
