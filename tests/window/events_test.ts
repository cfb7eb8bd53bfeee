import { assertEquals } from "@std/assert";
import { Events } from "../../host/window/events.ts";
import type { Glfw } from "../../host/window/glfw.ts";

Deno.test("a click of the left button is reported once, even if it ends within the frame", () => {
  const definition = { parameters: ["pointer", "i32", "i32", "i32"], result: "void" } as const;
  let onButton!: Deno.UnsafeFnPointer<typeof definition>;
  const glfw = {
    glfwSetKeyCallback() {},
    glfwSetCursorPosCallback() {},
    glfwSetScrollCallback() {},
    glfwSetMouseButtonCallback(_: unknown, callback: Deno.PointerObject<typeof definition> | null) {
      if (callback) onButton = new Deno.UnsafeFnPointer(callback, definition);
    },
  };
  using events = new Events(glfw as unknown as Glfw, Deno.UnsafePointer.create(1n)!);
  function click(button: number): void {
    for (const action of [1, 0]) onButton.call(null, button, action, 0);
  }
  const clicked = () => events.take(0, 0, [1, 1]).clicked;

  click(1);
  assertEquals(clicked(), false);
  click(0);
  assertEquals([clicked(), clicked()], [true, false]);
});
