// Telling the operator of a request that has failed.

import { toast } from "./dom.js";
import { t } from "./preferences.js";

export const unreachable = () => t("连不上服务器", "The server cannot be reached");

/** @param {Error} fault */
export const isOutage = (fault) =>
  fault instanceof TypeError && /fetch|load failed/i.test(fault.message);

/** @param {Error} fault */
export const describe = (fault) => (isOutage(fault) ? unreachable() : fault.message);

/** @param {Error} fault */
export const toastFault = (fault) => toast(describe(fault));
