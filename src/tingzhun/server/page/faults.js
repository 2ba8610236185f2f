// Telling the operator of a request that has failed.

import { toast } from "./dom.js";
import { t } from "./preferences.js";

/** @param {Error} fault */
export const isOutage = (fault) =>
  fault instanceof TypeError && /fetch|load failed/i.test(fault.message);

/** @param {Error} fault */
export const describe = (fault) =>
  isOutage(fault) ? t("连不上服务器", "The server cannot be reached") : fault.message;

/** @param {Error} fault */
export const toastFault = (fault) => toast(describe(fault));
