/** The compute passes of a round. Each runs in its turn, and sees the scene's lights from the middle of the grid. */

import type { PassContext, Values } from "../../../graph/context.ts";
import { computePass, type Pass } from "../../../graph/passes.ts";
import type { Handle } from "../../../graph/resources.ts";
import { Camera } from "../../../scene/camera.ts";
import { isGraphResource } from "../../../scene/graph_resource.ts";
import type { Scene } from "../../../scene/scene.ts";
import type { View } from "../../../scene/view.ts";
import type { Bindings } from "../../../shaders/bindings.ts";
import type { ShaderInfo } from "../../../shaders/shader_info.ts";
import type { Environment } from "../../scene/environment.ts";
import { addLightingValues, chainOf, chainReads, chainValues, type Lighting } from "../../scene/lighting.ts";
import { lightingValues } from "../lighting_values.ts";
import { gridUniform } from "./layout.ts";
import type { Rounds } from "./rounds.ts";

/** One compute pass of a round. */
interface Step {
  readonly turn: number;
  readonly shader: ShaderInfo;
  /** The handles that it binds. */
  readonly reads: Readonly<Record<string, Handle | undefined>>;
  readonly writes: Readonly<Record<string, Handle>>;
  /** Its workgroups, for some number of probes. */
  readonly groups: (probes: number) => [number, number, number];
  readonly lighting?: readonly Lighting[];
  readonly dependsOn?: () => readonly unknown[];
}

/** What the steps of one grid share. */
interface StepOptions {
  readonly scene: Scene;
  readonly environment: Environment | undefined;
  readonly rounds: Rounds;
  /** Probes in a layer. */
  readonly batch: number;
}

/** Makes the compute passes of one grid. */
export function stepMaker({ scene, environment, rounds, batch }: StepOptions): (name: string, step: Step) => Pass {
  const camera = new Camera();
  const shared = lightingValues({ scene, camera, environment }) as Record<string, unknown>;

  function viewFromAnchor(): View {
    const { anchor } = rounds.layout;
    camera.position = anchor;
    camera.target = [anchor[0], anchor[1], 2 * Math.abs(anchor[2]) + 1];
    return camera.view([1, 1]);
  }

  function bind({ shader, reads, writes, lighting }: Step, context: PassContext): void {
    const view = viewFromAnchor();
    const values = {
      ...Object.fromEntries(
        Object.entries(shared).map(([name, value]) => [name, typeof value === "function" ? value([1, 1]) : value]),
      ),
      ...lighting && chainValues(chainOf(lighting), lighting, view),
      ...reads,
      ...writes,
      grid: gridUniform(rounds.layout, { batch, revision: rounds.revision }),
    };
    context.use(shader, values as Values<Bindings>);
  }

  return (name, step) => {
    const { turn, lighting = [] } = step;
    const handles = () => [...Object.values(step.reads), ...chainReads(lighting)].filter(isGraphResource) as Handle[];
    // No probe reads the tiles of one that is not there. The layout must start as zeros, which say that there is no grid yet.
    const writes = Object.entries(step.writes).map((
      [name, target],
    ) => [name, { target, overwrite: target.kind === "texture" }]);
    const reads = () => Object.fromEntries(handles().map((handle, i) => [`#${i}`, handle]));
    return computePass(name, {
      reads: lighting.length ? reads : reads(),
      writes: Object.fromEntries(writes),
      when: () => rounds.turn === turn,
      dependsOn() {
        const list = [rounds.layout, ...step.dependsOn?.() ?? []];
        addLightingValues(list, lighting, viewFromAnchor);
        return list;
      },
      run(pass, _, context) {
        // A pass that has no result is run out of turn: in the first frame, or after a failure or a switch.
        if (rounds.turn !== turn && !context.preparing) {
          rounds.restart();
          return context.runAgain();
        }
        bind(step, context);
        pass.dispatchWorkgroups(...step.groups(rounds.layout.count));
      },
    });
  };
}
