import type { Cell, Picture } from "../report.ts";
import { body, type Child, type Element, h } from "./dom.ts";
import { type App, counted, faultBadges, total } from "./model.ts";

/** A cell's layer. Six square layers are taken for a cube. */
export function layerText({ report }: App, { resource }: Picture, { layer }: Cell): string {
  const [width, height, layers] = report.plan.resources.find(({ name }) => name === resource)?.size ?? [0, 0, 1];
  if (layers === 6 && width === height) return `${layer} ${["+X", "−X", "+Y", "−Y", "+Z", "−Z"][layer]}`;
  return layers > 1 ? `layer ${layer}` : "";
}

/** Shows one cell as large as the window allows. */
export function enlarge(app: App, picture: Picture, cell: Cell): void {
  const { size: [width, height], mip, image } = cell, close = () => dialog.remove();
  const caption = [picture.resource, layerText(app, picture, cell), `mip ${mip}`, `${width}×${height}`, picture.note];
  const dialog = h(
    "dialog",
    { click: close, close },
    h("img", { src: app.report.images[image], alt: "", style: `width:min(90vw,${82 * width / height}vh)` }),
    h("p", {}, caption.filter(Boolean).join(" · ")),
  );
  body().append(dialog);
  dialog.showModal();
}

/** The least and greatest finite value of each channel. */
export function rangesLine({ aspect, ranges }: Picture): Child {
  const text = (value: number) => Number.isInteger(value) && value < 2 ** 32 ? value : Number(value.toPrecision(4));
  return h(
    "p.ranges",
    {},
    ranges.map((range, channel) =>
      h(
        "span",
        {},
        h("i", {}, aspect === "color" ? "RGBA"[channel] : aspect),
        range ? ` ${[...new Set(range.map(text))].join(" … ")}` : " not finite",
      )
    ),
  );
}

/** What a pass left in one texture: a row of layers for each mip. */
export function pictureCard(app: App, picture: Picture): Element {
  const { resource, aspect, note, cells } = picture, mips = [...Map.groupBy(cells, ({ mip }) => mip)];
  const nan = total(cells, (cell) => cell.nan), inf = total(cells, (cell) => cell.inf);
  const shot = (cell: Cell) => {
    const label = layerText(app, picture, cell);
    const tall = `max-width:${Math.max(24, 250 * cell.size[0] / cell.size[1])}px`;
    return h(
      "button.shot",
      { click: () => enlarge(app, picture, cell), title: "Enlarge", style: tall },
      h("img", { src: app.report.images[cell.image], alt: `${resource} ${label} mip ${cell.mip}` }),
      h("small", {}, label && h("span", {}, label), cells.length > 1 && faultBadges([cell])),
    );
  };
  const layers = mips[0]?.[1].length;
  const columns = layers === 1 ? 1 : mips.length > 1 || layers > 12 ? 6 : Math.min(3, layers);
  return h(
    "figure",
    {},
    h("figcaption", {}, h("b", {}, resource), aspect !== "color" && aspect !== resource && h("span.badge", {}, aspect)),
    h(
      `div.mips${layers === 1 && mips.length > 1 ? ".chain" : ""}`,
      {},
      mips.map(([mip, level]) =>
        h(
          "div",
          {},
          h("div.layers", { style: `--columns:${columns}` }, level.map(shot)),
          h("small", {}, `${mip || mips.length > 1 ? `mip ${mip}, ` : ""}${level[0].size.join("×")}`),
        )
      ),
    ),
    !!nan && h("p.fault.nan", {}, `NaN in ${counted(nan, "texel")}, marked magenta`),
    !!inf && h("p.fault.inf", {}, `Inf in ${counted(inf, "texel")}, marked cyan`),
    rangesLine(picture),
    h("p.note", {}, note),
  );
}
