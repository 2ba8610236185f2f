// The server's API.

import { unreachable } from "./faults.js";
import { t } from "./preferences.js";

/**
 * @typedef {object} Recording
 * @property {number} id
 * @property {string} name
 * @property {string} added
 * @property {number | null} length
 * @property {number} reached
 * @property {number} utterances
 * @property {number} confirmed
 * @property {"live" | "complete" | "recognising" | "stopped"} state
 * @property {number | null} ahead recordings that are to be recognised before it
 * @property {number | null} seconds_left
 * @property {boolean} is_live
 * @property {string | null} note
 * @property {string | null} speaker
 * @property {string | null} domain
 *
 * @typedef {object} Server
 * @property {string} status
 * @property {string} workspace
 * @property {string} fault
 * @property {{step: string, name: string, done: number, total: number} | null} progress
 * @property {string[]} domains
 * @property {string[]} proposers
 * @property {number} max_upload_bytes
 */

export class Refusal extends Error {
  /** @param {number} status @param {any} body */
  constructor(status, body) {
    super(
      body?.error?.message ??
        (status ? t(`服务器回应 ${status}`, `The server answered ${status}`) : unreachable()),
    );
    this.status = status;
    this.body = body;
  }
}

/** Every request names it, since another one may be served at this address later. */
export let workspace = "";

export async function identifyWorkspace() {
  ({ workspace } = await call("GET", "server"));
}

/** @param {string} path @param {Record<string, unknown>} [query] */
export function address(path, query = {}) {
  const url = new URL(`api/${path}`, location.href);
  for (const [name, value] of Object.entries({ ...query, workspace, lang: t("zh", "en") })) {
    if (value !== "" && value != null) url.searchParams.set(name, String(value));
  }
  return url.href;
}

/** @param {string} path @param {Record<string, unknown>} [query] */
export const openSocket = (path, query) =>
  new WebSocket(address(path, query).replace("http", "ws"));

/** @param {string} url @param {RequestInit} [options] */
export async function checked(url, options) {
  const response = await fetch(url, options);
  if (!response.ok) throw new Refusal(response.status, await response.json().catch(() => null));
  return response;
}

/**
 * @param {string} method
 * @param {string} path
 * @param {Record<string, unknown>} [query]
 * @param {object} [body] a file, a form, or what is to be sent as JSON
 * @returns {Promise<any>}
 */
export async function call(method, path, query, body) {
  const sent =
    body instanceof Blob || body instanceof FormData || !body
      ? { body }
      : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await checked(address(path, query), { method, ...sent });
  return response.status === 204 ? null : response.json();
}

/**
 * `fetch` tells nothing of an upload's progress.
 * @param {File} file
 * @param {Record<string, unknown>} options
 * @param {(share: number) => void} progress
 * @returns {Promise<Recording>}
 */
export function upload(file, options, progress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", address("recordings", { name: file.name.slice(-255), ...options }));
    request.responseType = "json";
    request.upload.onprogress = (event) => progress(event.loaded / event.total);
    request.onloadend = () =>
      request.status === 201
        ? resolve(request.response)
        : reject(new Refusal(request.status, request.response));
    request.send(file);
  });
}
