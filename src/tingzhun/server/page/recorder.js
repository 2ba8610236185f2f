// Recording live: one session for the page, which goes on while the operator looks at other views.

import { button, dialog, fill, h, toast } from "./dom.js";
import { unreachable } from "./faults.js";
import { preferred, t } from "./preferences.js";
import { closeSources, openSources } from "./sources.js";
import { Uplink, uplinks, waitingSound } from "./uplink.js";

/** @typedef {"idle" | "opening" | "recording" | "stopping"} State */

/** @type {Record<State, State[]>} */
const FOLLOWING = {
  idle: ["opening"],
  opening: ["recording", "idle"],
  recording: ["stopping", "idle"],
  stopping: ["idle"],
};

class Recorder {
  /** @type {State} */ state = "idle";
  /** @type {number | undefined} */ recording;
  level = 0;
  /** @type {MediaStream[]} */ #sources = [];
  /** @type {AudioContext | undefined} */ #context;
  /** @type {AudioWorkletNode | undefined} */ #node;

  /**
   * @param {Record<string, any>} settings for /api/live
   * @returns {Promise<number | undefined>} the recording, unless this has begun none
   */
  async start(settings) {
    if (!this.#enter("opening")) return undefined;
    try {
      await this.#open({ ...settings, segment: Number(preferred("segment", "0.1")) });
      this.#enter("recording");
    } catch (error) {
      this.#enter("idle");
      dialog(t("无法录音", "Cannot record"), h("p", "", /** @type {Error} */ (error).message));
    }
    return this.recording;
  }

  stop() {
    if (this.#enter("stopping")) this.#node?.port.postMessage("flush");
  }

  /** @param {State} state @returns {boolean} whether that may follow the present one */
  #enter(state) {
    if (!FOLLOWING[this.state].includes(state)) return false;
    this.state = state;
    if (state === "idle") {
      closeSources(this.#sources);
      this.#context?.close();
      [this.#sources, this.#context, this.#node] = [[], undefined, undefined];
      [this.recording, this.level] = [undefined, 0];
    }
    return true;
  }

  /** @param {Record<string, any>} settings */
  async #open(settings) {
    this.#sources = await openSources(preferred("source", "") === "computer");
    const context = (this.#context = new AudioContext());
    await context.audioWorklet.addModule(new URL("capture.js", import.meta.url)).catch(() => {
      throw new Error(unreachable());
    });
    const uplink = new Uplink({ ...settings, sample_rate: context.sampleRate });
    await uplink.open();
    this.recording = uplink.recording;
    const node = (this.#node = new AudioWorkletNode(context, "capture", {
      processorOptions: { samples: Math.round(settings.segment * context.sampleRate) },
      numberOfOutputs: 0,
      channelCount: 1,
      channelCountMode: "explicit",
    }));
    const leave = () => this.#node === node && this.#enter("idle");
    node.port.onmessage = ({ data: { samples, isLast } }) => {
      if (this.#node !== node) return;
      this.level = Math.sqrt(samples.reduce((a = 0, b = 0) => Math.max(a, b), 0) / 32767);
      uplink.add(samples);
      if (isLast) uplink.stop();
      if (isLast) leave();
    };
    uplink.finished.then(leave);
    for (const source of this.#sources) {
      context.createMediaStreamSource(source).connect(node);
      source.getAudioTracks()[0].onended = () => this.#lose(source);
    }
  }

  /** @param {MediaStream} source */
  #lose(source) {
    toast(
      source === this.#sources[0]
        ? t("麦克风已断开", "The microphone was disconnected")
        : t("电脑的声音已停止分享", "The computer's sound is no longer shared"),
    );
    const tracks = this.#sources.flatMap((each) => each.getAudioTracks());
    if (tracks.every((track) => track.readyState === "ended")) this.stop();
  }
}

export const recorder = new Recorder();

/** Whether closing the page would end a recording, or lose sound. */
export const isRecordingAtRisk = () =>
  recorder.state !== "idle" || [...uplinks].some((each) => each.isAtRisk);

/** Keep a banner up to date, so that no view is without the Stop button.
 * @param {HTMLElement} banner */
export function showRecorder(banner) {
  const [link, meter, waiting] = [h("a"), h("meter", { max: 0.7 }), h("span", "waiting")];
  const stop = button("", () => recorder.stop(), "record small");
  fill(banner, link, meter, stop, waiting);
  /** @param {HTMLElement} element @param {string} text */
  const write = (element, text) => element.textContent !== text && fill(element, text);
  setInterval(() => {
    const [isOn, seconds] = [recorder.state === "recording", waitingSound()];
    banner.hidden = !(isOn || seconds);
    if (banner.hidden) return;
    link.hidden = meter.hidden = stop.hidden = !isOn;
    [link.href, meter.value] = [`#/${recorder.recording}`, recorder.level];
    write(link, t("● 正在录音", "● Recording"));
    write(stop, t("■ 停止", "■ Stop"));
    const kept = [...uplinks].some((each) => each.isAtRisk)
      ? t("浏览器存不下，请勿关闭本页", "the browser cannot store it, so keep this page open")
      : t("已存在这个浏览器里", "it is kept in this browser");
    const said = t(`${seconds} 秒声音待发送，${kept}`, `${seconds} s of sound is waiting; ${kept}`);
    write(waiting, seconds ? said : "");
  }, 100);
}
