import type { Input } from "./controls.ts";
import type { Glfw } from "./glfw.ts";

type SetCallback = Glfw["glfwSetKeyCallback"];

const RELEASE = 0;
const PRESS = 1;

const KEY_NAMES: Record<number, string> = {
  32: "space",
  256: "escape",
  257: "enter",
  258: "tab",
  262: "right",
  263: "left",
  264: "down",
  265: "up",
  340: "shift",
  341: "control",
  342: "alt",
  344: "shift",
  345: "control",
  346: "alt",
};

// GLFW numbers letters and digits as ASCII does.
function keyName(key: number): string | undefined {
  return (key >= 48 && key <= 57) || (key >= 65 && key <= 90) ? String.fromCharCode(key).toLowerCase() : KEY_NAMES[key];
}

const LEFT_BUTTON = 0;

/** Gathers a window's keys and mouse between frames. No user code runs inside GLFW's callbacks. */
export class Events implements Disposable {
  readonly #listeners = new DisposableStack();
  /** By GLFW's number, as the left and right shift share a name. */
  readonly #held = new Map<number, string>();
  #pressed: string[] = [];
  #drag: [number, number] = [0, 0];
  #wheel = 0;
  #clicked = false;
  #cursor: [number, number] | undefined;

  constructor(glfw: Glfw, window: Deno.PointerObject) {
    const listen = (set: SetCallback, parameters: ("i32" | "f64")[], handle: (...values: number[]) => void) => {
      const definition: Deno.UnsafeCallbackDefinition = { parameters: ["pointer", ...parameters], result: "void" };
      const callback = new Deno.UnsafeCallback(definition, (...values) => handle(...values.slice(1) as number[]));
      set(window, callback.pointer);
      this.#listeners.defer(() => {
        set(window, null);
        callback.close();
      });
    };
    const buttons = new Set<number>();

    listen(glfw.glfwSetKeyCallback, ["i32", "i32", "i32", "i32"], (key, _scancode, action) => {
      const name = keyName(key);
      if (action === RELEASE) this.#held.delete(key);
      if (action !== PRESS || !name) return;
      this.#held.set(key, name);
      this.#pressed.push(name);
    });
    listen(glfw.glfwSetMouseButtonCallback, ["i32", "i32", "i32"], (button, action) => {
      if (action === PRESS) buttons.add(button);
      else buttons.delete(button);
      if (action === PRESS && button === LEFT_BUTTON) this.#clicked = true;
    });
    listen(glfw.glfwSetCursorPosCallback, ["f64", "f64"], (x, y) => {
      const cursor = this.#cursor;
      if (cursor && buttons.size) this.#drag = [this.#drag[0] + x - cursor[0], this.#drag[1] + y - cursor[1]];
      this.#cursor = [x, y];
    });
    listen(glfw.glfwSetScrollCallback, ["f64", "f64"], (_, y) => {
      this.#wheel += y;
    });
  }

  /** What has happened since the last call. The size is the window's, in the cursor's units. */
  take(seconds: number, delta: number, [width, height]: readonly [number, number]): Input {
    const drag = [this.#drag[0] / height, this.#drag[1] / height] as const;
    const held = new Set(this.#held.values());
    const pointer = this.#cursor && [this.#cursor[0] / width, this.#cursor[1] / height] as const;
    const clicked = this.#clicked;
    const input = { seconds, delta, held, pressed: this.#pressed, drag, pointer, clicked, wheel: this.#wheel };
    this.#clicked = false;
    this.#pressed = [];
    this.#drag = [0, 0];
    this.#wheel = 0;
    return input;
  }

  [Symbol.dispose](): void {
    this.#listeners.dispose();
  }
}
