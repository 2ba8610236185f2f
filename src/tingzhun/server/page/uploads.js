// Files on their way to the server. One that is refused stays as a row, with the reason.

import { upload } from "./api.js";
import { button, fill, h, singleButton } from "./dom.js";
import { t } from "./preferences.js";

/** @import { Recording } from "./api.js" */

/** Outside the view, since uploads go on when it is left. */
export const uploads = h("div", "stack");

/** Each file waits for those before it. @type {Promise<unknown>} */
let turn = Promise.resolve();

export const isUploading = () => Boolean(uploads.querySelector("progress"));

/** @param {number} seconds */
export function timeLeft(seconds) {
  const minutes = Math.round(seconds / 60);
  return minutes
    ? t(`还需约 ${minutes} 分钟`, `about ${minutes} min left`)
    : t("还需不到 1 分钟", "under a minute left");
}

/**
 * @param {File} file @param {Record<string, unknown>} options @param {number} most bytes
 * @returns {Promise<Recording | undefined>}
 */
export function addFile(file, options, most) {
  const [status, progress] = [
    h("small", "", t("等待上传", "Waiting to upload")),
    h("progress", { value: 0 }),
  ];
  const about = h("div", "grow", h("strong", "", file.name), status);
  const row = uploads.appendChild(h("div", "card upload", about, progress));
  const send = async () => {
    if (file.size > most)
      throw new Error(t(`超过 ${most / 1e9} GB 的上限`, `larger than ${most / 1e9} GB`));
    const begun = performance.now();
    const recording = await upload(file, options, (share) => {
      const seconds = ((performance.now() - begun) / 1000) * (1 / share - 1);
      const percent = `${Math.floor(100 * (progress.value = share))}%`;
      fill(
        status,
        t(`上传中 ${percent}`, `Uploading ${percent}`),
        seconds < Infinity && ` · ${timeLeft(seconds)}`,
      );
    });
    row.remove();
    return recording;
  };
  const refused = (/** @type {Error} */ { message }) => {
    const again = () => (row.remove(), addFile(file, options, most));
    status.className = "fault";
    fill(status, message.replace(`${file.name}: `, "").replace(`${file.name}：`, ""));
    fill(
      row,
      about,
      singleButton(t("重试", "Try again"), again, "quiet"),
      button("✕", () => row.remove(), "quiet", t("移除", "Dismiss")),
    );
    return undefined;
  };
  const sent = turn.then(send).catch(refused);
  turn = sent;
  return sent;
}
