// The buttons that steer a plan, and what stands between a press and its command.

import { call, describe } from "./api.js";
import { h } from "./dom.js";
import { isPair } from "./parts.js";

/** @import {Rollout, Status} from "./api.js" */
/** @typedef {{command: string, rollout: string, uid: string, gate?: string, to?: number}} Order */

const REFUSAL_MS = 20000;

/**
 * What is asked before a command that is hard to take back.
 * @type {Record<string, (order: Order) => string>}
 */
const QUESTIONS = {
  abort: ({ rollout }) => `Fail ${rollout}, and take its version back?`,
  promote: ({ rollout }) => `Skip the gates that ${rollout} has left, except pods and webhooks? This needs a reason.`,
  retry: () => "Release the version again, from the first gate?",
  undo: ({ to }) => `Return to ${to ? `rollout ${to}` : "the last good version"}, without gates?`,
  restart: () => "Replace every pod of the running version, without gates?",
};

export class Commands {
  reason = "";
  refusal = "";
  /** @type {Order | null} */
  #asking = null;
  #isSending = false;
  #key = "";
  /** @type {() => void} */
  #onChange;

  /**
   * @param {string} key
   * @param {() => void} onChange
   */
  constructor(key, onChange) {
    this.#key = key;
    this.#onChange = onChange;
  }

  /** @param {Order} order */
  press(order) {
    if (order.command in QUESTIONS) this.#asking = order;
    else this.#send(order);
  }

  confirm() {
    if (this.#asking) this.#send(this.#asking);
  }

  /** @returns {boolean} Whether there was a question. */
  cancel() {
    const wasAsking = this.#asking !== null;
    this.#asking = null;
    return wasAsking;
  }

  /** @param {Order} order */
  async #send(order) {
    if (this.#isSending) return;
    [this.#isSending, this.#asking, this.refusal] = [true, null, ""];
    try {
      await call(`plans/${this.#key}/${order.command}`, { ...order, reason: this.reason });
      this.reason = "";
    } catch (error) {
      const refusal = (this.refusal = `Could not ${order.command}: ${describe(error)}`);
      setTimeout(() => this.refusal === refusal && (this.refusal = ""), REFUSAL_MS);
    }
    this.#isSending = false;
    this.#onChange();
  }

  /**
   * Each button names the rollout and the gate on the screen, so that it cannot act on a later one.
   * @param {Status} plan
   * @param {Rollout | undefined} past An earlier rollout that is shown in place of the newest.
   * @param {boolean} isStale
   * @returns {Element}
   */
  view(plan, past, isStale) {
    const { rollout } = plan;
    if (!rollout) return h("div", {});
    const locked = (isStale || this.#isSending) && "true";
    const buttons = offers(plan, rollout, past).map(({ label, kind, ...offer }) => {
      const order = JSON.stringify({ rollout: rollout.name, uid: rollout.uid, ...offer });
      const id = `${offer.command}-${rollout.uid}-${offer.gate ?? ""}`;
      return h("button", { id, class: kind, "data-order": order, "aria-disabled": locked }, label);
    });
    const hint = { placeholder: "Reason", "aria-label": "Reason, for the record", maxlength: 512 };
    return h(
      "div",
      { id: "commands" },
      buttons.length > 0 &&
        h("div", { id: "buttons", class: "actions" }, h("input", { id: "reason", ...hint }), buttons),
      this.#asking?.uid === rollout.uid && this.#question(this.#asking, isStale),
    );
  }

  /**
   * @param {Order} order
   * @param {boolean} isStale
   * @returns {Element}
   */
  #question(order, isStale) {
    const locked = (isStale || (order.command === "promote" && !this.reason.trim())) && "true";
    const confirm = { id: "confirm", class: "danger", "data-action": "confirm", "aria-disabled": locked };
    return h(
      "div",
      { id: "question", class: "actions question", role: "group", tabindex: -1 },
      h("p", {}, QUESTIONS[order.command](order)),
      h("button", confirm, `Confirm ${order.command}`),
      h("button", { id: "cancel", "data-action": "cancel" }, "Cancel"),
    );
  }
}

/**
 * @param {Status} plan
 * @param {Rollout} rollout
 * @param {Rollout | undefined} past
 * @returns {{command: string, label: string, kind?: string, gate?: string, to?: number}[]}
 */
function offers({ waiting }, rollout, past) {
  if (past) {
    const isFit = past.phase === "Complete" && past.outcome !== "Tested" && !isPair(past);
    return isFit ? [{ command: "undo", label: "Return to this version", to: past.number }] : [];
  }
  const reason = waiting?.reason ?? "";
  const isLive = rollout.batches.length > 0 && !rollout.outcome && !rollout.aborted;
  const isTakenBack = ["Reverted", "RevisionBarred"].includes(reason);
  const isRestored = reason === "RestoredFromBackup";
  const hasStable = !isPair(rollout) && !(rollout.cause === "Install" && waiting);
  const isAtRest = hasStable && (!waiting || isTakenBack);
  const canSkip = rollout.gates.some(({ state }) => state === "Pending" || state === "Waiting");
  return [
    reason === "AwaitingApproval" && {
      command: "approve",
      label: "Approve",
      kind: "primary",
      gate: waiting?.gate ?? "",
    },
    isLive && !rollout.paused && { command: "pause", label: "Pause" },
    isLive && rollout.paused !== null && { command: "resume", label: "Resume", kind: "primary" },
    isLive && canSkip && !rollout.promoted && { command: "promote", label: "Promote" },
    (isLive || reason === "FailureHeld") && { command: "abort", label: "Abort", kind: "danger" },
    (isTakenBack || isRestored) && { command: "retry", label: "Retry" },
    ((isAtRest && rollout.number > 1) || isRestored) && { command: "undo", label: "Undo" },
    isAtRest && { command: "restart", label: "Restart" },
  ].filter((offer) => offer !== false);
}
