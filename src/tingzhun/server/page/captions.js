// Captions for an audience: the last lines, large, as the operator has corrected them.

import { call } from "./api.js";
import { lineIn } from "./cells.js";
import { button, fill, h } from "./dom.js";
import { prefer, preferred, script, t } from "./preferences.js";
import { Sheet } from "./sheet.js";

const LINES = 8;

/** @param {HTMLElement} view @param {number} id @param {AbortSignal} signal */
export async function showCaptions(view, id, signal) {
  const sheet = new Sheet(await call("GET", `recordings/${id}`), signal);
  const lines = h("div", { className: "lines", lang: "zh-CN" });
  /** @param {number} step */
  const resize = (step) => {
    const size = Math.min(Math.max(Number(preferred("caption_size", "6")) + step, 2), 16);
    prefer("caption_size", String(size));
    lines.style.fontSize = `${size}vmin`;
  };
  resize(0);
  sheet.listeners.push(() =>
    fill(
      lines,
      ...sheet.ordered.slice(-LINES).map((each) => h("p", "", lineIn(each, script()))),
      h("p", "partial", sheet.partial),
    ),
  );
  const enlarge = () =>
    document.fullscreenElement ? document.exitFullscreen() : view.requestFullscreen();
  const controls = h(
    "nav",
    "",
    button("A−", () => resize(-1)),
    button("A+", () => resize(1)),
    button(t("全屏", "Full screen"), enlarge),
  );
  if (!signal.aborted) fill(view, h("div", "captions", lines, controls));
  await sheet.load();
}
