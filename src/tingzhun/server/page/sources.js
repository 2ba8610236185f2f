// Asking the browser for the microphone, and for the computer's own sound.

import { t } from "./preferences.js";

const AS_IT_IS = { noiseSuppression: false, autoGainControl: false };

/** @param {boolean} withComputer @returns {Promise<MediaStream[]>} */
export async function openSources(withComputer) {
  if (!navigator.mediaDevices)
    throw new Error(
      t(
        "浏览器只在本机或 HTTPS 下开放麦克风",
        "Browsers allow the microphone only on this machine, or over HTTPS",
      ),
    );
  // Sharing comes first, since a browser allows it only just after a click.
  const shared = withComputer ? [await openShared()] : [];
  try {
    return [await navigator.mediaDevices.getUserMedia({ audio: AS_IT_IS }), ...shared];
  } catch (cause) {
    closeSources(shared);
    throw new Error(advice(/** @type {Error} */ (cause).name), { cause });
  }
}

/** @param {MediaStream[]} sources */
export function closeSources(sources) {
  for (const track of sources.flatMap((each) => each.getTracks())) track.stop();
}

async function openShared() {
  const options = { video: true, audio: AS_IT_IS, systemAudio: "include" };
  const shared = await navigator.mediaDevices.getDisplayMedia?.(options).catch(() => undefined);
  if (shared?.getAudioTracks().length) return shared;
  closeSources(shared ? [shared] : []);
  throw new Error(
    t(
      "没有得到电脑的声音。请在 Chrome 或 Edge 里选择会议所在的标签页或整个屏幕，并打开“分享音频”",
      "No sound was shared. In Chrome or Edge, choose the call's tab or the whole screen, and turn on sharing its audio",
    ),
  );
}

/** @param {string} fault */
function advice(fault) {
  if (fault === "NotFoundError")
    return t("没有找到麦克风。请插好后再试", "No microphone was found. Plug one in, and try again");
  if (fault === "NotAllowedError")
    return t(
      "麦克风被禁用了。请点地址栏左边的图标，允许本页使用麦克风，并在系统的隐私设置里允许浏览器使用它",
      "The microphone is blocked. Allow it under the icon left of the address, and allow the browser in the system's privacy settings",
    );
  return t(
    "麦克风打不开。请关闭正在使用它的其他程序后再试",
    "The microphone would not open. Close any other program that uses it, and try again",
  );
}
