// Telling the operator of a request that has failed.

import { toast } from "./dom.js";
import { t } from "./preferences.js";

/** @param {Error} fault */
export function toastFault(fault) {
  const isNetwork = fault instanceof TypeError && /fetch|load failed/i.test(fault.message);
  toast(isNetwork ? t("连不上服务器", "The server cannot be reached") : fault.message);
}
