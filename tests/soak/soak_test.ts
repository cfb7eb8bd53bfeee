import { assert, assertEquals } from "@std/assert";
import { soak } from "./soak.ts";

Deno.test("a changing mirror frame, resized, remade and never awaited, leaves no GPU object behind", async () => {
  const parts = await soak({ frames: 80, resizes: 20, graphs: 10, unawaited: 70 });
  for (const [name, { live }] of Object.entries(parts)) {
    assertEquals(live.after, live.before, `${name}: ${JSON.stringify(live)}`);
    assert(name === "graphs" || live.most > live.before, `${name} made nothing`);
  }
});
