// Runs on the browser's audio thread, and hands on the microphone's sound as 16-bit segments.

class Capture extends AudioWorkletProcessor {
  #filled = 0;

  /** @param {AudioWorkletNodeOptions} options */
  constructor(options) {
    super();
    this.segment = new Int16Array(options.processorOptions.samples);
    this.port.onmessage = () => this.#send(true);
  }

  /** @param {Float32Array[][]} inputs */
  process([[samples]]) {
    for (const sample of samples ?? []) {
      this.segment[this.#filled++] = Math.max(-1, Math.min(sample, 1)) * 32767;
      if (this.#filled === this.segment.length) this.#send(false);
    }
    return true;
  }

  /** @param {boolean} isLast */
  #send(isLast) {
    this.port.postMessage({ samples: this.segment.slice(0, this.#filled), isLast });
    this.#filled = 0;
  }
}

registerProcessor("capture", Capture);
