// Which view is shown, and what concerns them all.

import { Refusal, call, identifyWorkspace } from "./api.js";
import { showAsking } from "./asking.js";
import { showCaptions } from "./captions.js";
import { fill, h, sleep } from "./dom.js";
import { describe, isOutage, toastFault } from "./faults.js";
import { showLibrary } from "./library.js";
import { outbox } from "./outbox.js";
import { applyPreferences, t } from "./preferences.js";
import { isRecordingAtRisk, showRecorder } from "./recorder.js";
import { askAboutRefusal, showSetbacks } from "./unsent.js";
import { sendLeftoverSound } from "./uplink.js";
import { isUploading } from "./uploads.js";
import { showWorkbench } from "./workbench.js";

/** @import { Server } from "./api.js" */

const [view, notice, setbacks, recording] = ["view", "notice", "setbacks", "recorder"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);
let leaving = new AbortController();

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  applyPreferences();
  // A question about her text stays until it is answered.
  for (const box of document.querySelectorAll("dialog")) if (!box.matches(".clash")) box.close();
  const [place, time] = location.hash.split("@");
  const [, id, part] = place.split("/");
  try {
    if (id === "ask") await showAsking(view, signal);
    else if (part) await showCaptions(view, Number(id), signal);
    else if (id) await showWorkbench(view, Number(id), signal, time ? Number(time) : undefined);
    else await showLibrary(view, signal);
  } catch (error) {
    const fault = /** @type {Error} */ (error);
    if (!(fault instanceof Refusal || isOutage(fault))) throw fault;
    if (!signal.aborted) await showObstacle(fault, Boolean(part));
  }
}

/** Say why a view cannot be shown. An audience is never led to the other recordings.
 * @param {Error} fault @param {boolean} isForAudience */
async function showObstacle(fault, isForAudience) {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const isGone = fault instanceof Refusal && [400, 404].includes(fault.status);
  const gone = isForAudience
    ? t("字幕已结束", "The captions have ended")
    : t("这段录音已被删除，或并不存在", "This recording has been deleted, or never was");
  const way =
    !isForAudience &&
    location.hash.length > 1 &&
    h("a", { href: "#" }, t("‹ 所有录音", "‹ All recordings"));
  const again = !isGone && h("p", "hint", t("正在重试", "Trying again"));
  fill(
    view,
    h(
      "div",
      isForAudience ? "alone captions" : "alone",
      h("h2", "", isGone ? gone : describe(fault)),
      again,
      way,
    ),
  );
  if (isGone) return;
  await sleep(1000);
  if (!signal.aborted) route();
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
  (event) => (isRecordingAtRisk() || isUploading() || outbox.isAtRisk) && event.preventDefault(),
);
// A dropped file would otherwise take the page's place.
for (const kind of ["dragover", "drop"]) addEventListener(kind, (event) => event.preventDefault());
await identifyWorkspace();
outbox.refused = askAboutRefusal;
outbox.listeners.add(() => showSetbacks(setbacks));
outbox.start();
sendLeftoverSound();
showRecorder(recording);
addEventListener("hashchange", route);
route();
showLoading();
