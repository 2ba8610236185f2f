// Sending the microphone to the server. Sound is kept until the server says that it is saved.

import { openSocket } from "./api.js";
import { toast } from "./dom.js";
import { t } from "./preferences.js";

export class Microphone {
  /** It goes on while the operator looks at other views. @type {Microphone | undefined} */
  static current;
  level = 0;
  /** @type {number | undefined} */ recording;
  /** @type {Int16Array<ArrayBuffer>[]} */ #unsaved = [];
  /** The recording's time at the first of those. @type {number | undefined} */ #origin;
  /** Set while it may be sent to. @type {WebSocket | undefined} */ #socket;
  #isOver = false;

  /**
   * @param {Record<string, any>} settings for /api/live
   * @returns {Promise<number>} the recording
   */
  static async start(settings) {
    if (!navigator.mediaDevices)
      throw new Error(
        t(
          "浏览器只在本机或 HTTPS 下开放麦克风",
          "Browsers allow the microphone only on this machine, or over HTTPS",
        ),
      );
    const media = await navigator.mediaDevices.getUserMedia({
      audio: { noiseSuppression: false, autoGainControl: false },
    });
    const context = new AudioContext();
    await context.audioWorklet.addModule(new URL("capture.js", import.meta.url));
    const processorOptions = { samples: Math.round(settings.segment * context.sampleRate) };
    const node = new AudioWorkletNode(context, "capture", {
      processorOptions,
      numberOfOutputs: 0,
      channelCount: 1,
      channelCountMode: "explicit",
    });
    context.createMediaStreamSource(media).connect(node);
    const microphone = (Microphone.current = new Microphone(settings, media, context, node));
    return new Promise((resolve, reject) => microphone.#connect(resolve, reject));
  }

  /** @param {Record<string, any>} settings @param {MediaStream} media @param {AudioContext} context @param {AudioWorkletNode} node */
  constructor(settings, media, context, node) {
    this.settings = { ...settings, sample_rate: context.sampleRate };
    this.recording = settings.recording;
    this.media = media;
    this.context = context;
    this.node = node;
    node.port.onmessage = ({ data }) => this.#take(data.samples, data.isLast);
    media.getAudioTracks()[0].onended = () => {
      toast(t("麦克风已断开", "The microphone was disconnected"));
      this.stop();
    };
  }

  stop() {
    this.node.port.postMessage("flush");
  }

  /** @param {Int16Array<ArrayBuffer>} samples @param {boolean} isLast */
  #take(samples, isLast) {
    if (this.#isOver) return;
    this.level = samples.reduce((most, each) => Math.max(most, each), 0) / 32767;
    this.#unsaved.push(samples);
    this.#socket?.send(samples);
    if (!isLast) return;
    this.#release();
    this.#socket?.send(JSON.stringify({ type: "stop" }));
  }

  #release() {
    if (this.#isOver) return;
    this.#isOver = true;
    for (const track of this.media.getTracks()) track.stop();
    this.context.close();
  }

  /** @param {number} time */
  #dropUntil(time) {
    const rate = this.context.sampleRate;
    let count = Math.round((time - (this.#origin ?? time)) * rate);
    while (this.#unsaved.length && count >= this.#unsaved[0].length)
      count -= this.#unsaved.shift()?.length ?? 0;
    if (this.#unsaved.length && count > 0) this.#unsaved[0] = this.#unsaved[0].subarray(count);
    this.#origin = time;
  }

  /** @param {(recording: number) => void} opened @param {(error: Error) => void} failed */
  #connect(opened, failed) {
    const socket = openSocket("live");
    let isSettled = false;
    const settle = () => {
      isSettled = true;
      this.#release();
      Microphone.current = undefined;
    };
    socket.onopen = () =>
      socket.send(JSON.stringify({ ...this.settings, recording: this.recording }));
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if ("saved" in message) this.#dropUntil(message.saved);
      if (message.type === "ready") {
        [this.#socket, this.recording] = [socket, message.recording];
        for (const samples of this.#unsaved) socket.send(samples);
        if (this.#isOver) socket.send(JSON.stringify({ type: "stop" }));
        opened(message.recording);
      } else if (message.type === "done") settle();
      else if (message.type === "error") {
        // A full disk or a busy server may pass, and the sound is kept meanwhile.
        if (this.#origin === undefined || [400, 404].includes(message.status)) settle();
        if (this.#origin === undefined) failed(new Error(message.error.message));
        else toast(message.error.message);
      }
    };
    socket.onclose = () => {
      this.#socket = undefined;
      if (!isSettled) setTimeout(() => this.#connect(opened, failed), 1000);
    };
  }
}
