// Calls `tranche dashboard`. The shapes are those of `tranche status -o json`.

/**
 * @typedef {{size: number, upgraded: number, upgradedReady: number, old: number, oldReady: number}} Pods
 * @typedef {{time: string, value: number | null, stable: number | null, good: boolean}} Reading
 * @typedef {{name: string, phase: string, message: string | null, logTail: string}} PodRun
 * @typedef {{id: string, name: string | null, kind: string, wait: string | null, when: string | null, state: string,
 *   batchesBefore: number, user: string | null, reason: string | null, answer: string | null, message: string | null,
 *   pod: PodRun | null, readings: Reading[], during: boolean, afterSwitch: boolean, min?: number | null,
 *   max?: number | null, policy: string | null, required: boolean, approvals: Act[]}} Gate
 * @typedef {{percent: number, summary: string}} Shift
 * @typedef {{previewService: string, previewHash: string | null, shift: Shift, switched: boolean,
 *   summary: string}} Traffic
 * @typedef {{number: number, wave: number | null, numberInWave: number, goal: number, state: string,
 *   traffic: Shift | null}} Batch
 * @typedef {{user: string, reason: string | null}} Act
 * @typedef {{time: string, reason: string, message: string, warning: boolean}} Milestone
 * @typedef {{name: string, uid: string, number: number, cause: string, phase: string, outcome: string | null,
 *   message: string | null, createTime: string, deadline: string | null, requested: Act | null, commit: string | null,
 *   paused: Act | null, promoted: Act | null, aborted: Act | null, batches: Batch[], milestones: Milestone[],
 *   gates: Gate[], deployer: PodRun | null, crash: {pod: string, container: string, logTail: string} | null,
 *   switches: {service: string, state: string, batchesBefore: number}[],
 *   spec: {strategy?: {pair?: object}} | null, targets: {images: Record<string, string>, idle: boolean}[]}} Rollout
 * @typedef {{reason: string, message: string, gate: string | null, until: string | null}} Waiting
 * @typedef {{workload: {name: string}, rollout: string | null, images: Record<string, string> | null,
 *   pods: number}} Running
 * @typedef {{namespace: string, name: string, state: string, waiting: Waiting | null, rollout: Rollout | null,
 *   targets: {workload: {name: string}, pods: Pods | null}[], running: Running[], traffic: Traffic[],
 *   warnings: Waiting[], staleReason: string | null, next: string | null, freeze: {summary: string} | null,
 *   resolution: {summaries: string[], windows: string[]} | null, planned: string[]}} Status
 * @typedef {{workload: string | null, path: string, before: string | null, after: string | null}} Change
 * @typedef {{comparedWith: string | null, noComparison: string | null, changes: Change[]}} Comparison
 * @typedef {{severity: string, message: string, advice: string}} Finding
 * @typedef {{statuses: Status[], removed: {namespace: string, name: string}[], synced: boolean}} Update
 */

const RECONNECT_MS = 1000;
const PATIENCE_MS = 15000;
const UNREACHABLE = "`tranche dashboard` does not answer; it may have been stopped";

/** It is kept for the origin and not for the tab, so that a link opens in a new one. */
const token = () => localStorage.getItem("token") ?? "";

/**
 * With a body, it is a command.
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<Response>}
 */
export async function call(path, body) {
  const headers = { "x-tranche-token": token(), "content-type": "application/json" };
  const request = { headers, method: body ? "POST" : "GET", body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, { ...request, signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * @param {{namespace: string, name: string}} plan
 * @returns {string}
 */
export function keyOf(plan) {
  return `${plan.namespace}/${plan.name}`;
}

/**
 * Follows statuses until `signal` aborts, and connects again whenever the stream breaks.
 * @param {string} key A plan, or empty for all.
 * @param {AbortSignal} signal
 * @param {(plans: Map<string, Status>) => void} onChange
 * @param {(cause: string) => void} onBreak
 */
export function follow(key, signal, onChange, onBreak) {
  if (signal.aborted) return;
  const socket = new WebSocket(`ws://${location.host}/live`);
  /** @type {Map<string, Status>} */
  const plans = new Map();
  let cause = UNREACHABLE;
  signal.onabort = () => socket.close();
  socket.onopen = () => {
    cause = "the stream ended";
    socket.send(JSON.stringify({ token: token(), plan: key ? key.split("/") : null }));
  };
  socket.onmessage = ({ data }) => {
    /** @type {Update | {error: string}} */
    const update = JSON.parse(data);
    if ("error" in update) {
      cause = update.error;
      return;
    }
    update.statuses.forEach((status) => plans.set(keyOf(status), status));
    update.removed.forEach((plan) => plans.delete(keyOf(plan)));
    if (update.synced) onChange(plans);
  };
  socket.onclose = () => {
    if (!signal.aborted) onBreak(cause);
    setTimeout(() => follow(key, signal, onChange, onBreak), RECONNECT_MS);
  };
}

/**
 * @param {unknown} error
 * @returns {string}
 */
export function describe(error) {
  return error instanceof Error ? error.message : String(error);
}
