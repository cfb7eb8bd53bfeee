/** A setting, or a function that gives it in each frame. The pass runs again when it changes. */
export type Live<T> = T | (() => T);

/** A setting's value now. */
export function now<T>(setting: Live<T>): T {
  return typeof setting === "function" ? (setting as () => T)() : setting;
}
