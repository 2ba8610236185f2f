// Which view is shown, and what concerns them all.

import { call, identifyWorkspace } from "./api.js";
import { showCaptions } from "./captions.js";
import { fill, h, sleep } from "./dom.js";
import { toastFault } from "./faults.js";
import { showLibrary, uploads } from "./library.js";
import { Microphone } from "./microphone.js";
import { outbox } from "./outbox.js";
import { applyPreferences, t } from "./preferences.js";
import { askAboutRefusal, showSetbacks } from "./unsent.js";
import { showWorkbench } from "./workbench.js";

/** @import { Server } from "./api.js" */

const [view, notice, setbacks] = ["view", "notice", "setbacks"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);
let leaving = new AbortController();

async function route() {
  leaving.abort();
  leaving = new AbortController();
  applyPreferences();
  const [, id, part] = location.hash.split("/");
  if (!id) return showLibrary(view, leaving.signal);
  await (part ? showCaptions : showWorkbench)(view, Number(id), leaving.signal).catch((error) => {
    location.hash = "";
    throw error;
  });
}

async function showLoading() {
  /** @type {Server} */
  const { status, fault, progress } = await call("GET", "server");
  const { step, name = "", done = 0, total = 0 } = progress ?? {};
  const doing =
    step === "downloading"
      ? t(`正在下载 ${name}（仅首次）`, `Downloading ${name} (first use only)`)
      : step
        ? t("正在准备模型（仅首次）", "Preparing the models (first use only)")
        : t("正在载入模型", "Loading the models");
  const megabytes = `${Math.round(done / 1e6)} / ${Math.round(total / 1e6)} MB`;
  fill(
    notice,
    fault || doing,
    !fault && h("progress", total ? { value: done, max: total } : {}),
    total > 0 && megabytes,
  );
  notice.hidden = status === "ready";
  if (status === "loading") await sleep(500).then(showLoading);
}

addEventListener("unhandledrejection", ({ reason }) => toastFault(reason));
addEventListener(
  "beforeunload",
  (event) =>
    (Microphone.current || uploads.firstChild || outbox.isAtRisk) && event.preventDefault(),
);
// A dropped file would otherwise take the page's place.
for (const kind of ["dragover", "drop"]) addEventListener(kind, (event) => event.preventDefault());
await identifyWorkspace();
outbox.refused = askAboutRefusal;
outbox.listeners.add(() => showSetbacks(setbacks));
outbox.start();
addEventListener("hashchange", route);
route();
showLoading();
