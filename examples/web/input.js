/** Listens to the keys and the mouse. The function that it gives returns the `Input` since its last call. */
export function listen(canvas) {
  const held = new Set(),
    nameOf = ({ code }) => code.replace(/^(Key|Digit|Arrow)|\B(?<!Arrow)(Left|Right)$/, "").toLowerCase();
  let pressed = [], drag = [0, 0], wheel = 0, last = 0, pointer;

  addEventListener("keydown", (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey) return;
    held.add(nameOf(event));
    pressed.push(nameOf(event));
  });
  addEventListener("keyup", (event) => held.delete(nameOf(event)));
  addEventListener("blur", () => held.clear());
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointer = event;
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!event.buttons || event.pointerId !== pointer?.pointerId) return;
    drag[0] += (event.clientX - pointer.clientX) / canvas.clientHeight;
    drag[1] += (event.clientY - pointer.clientY) / canvas.clientHeight;
    pointer = event;
  });
  canvas.addEventListener("wheel", (event) => wheel -= event.deltaY / 100, { passive: true });

  return (seconds) => {
    const input = { seconds, delta: seconds - last, held, pressed, drag, wheel };
    [pressed, drag, wheel, last] = [[], [0, 0], 0, seconds];
    return input;
  };
}
