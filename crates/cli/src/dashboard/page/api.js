// Calls `tranche dashboard`. The shapes are those of `tranche status -o json`.

/**
 * @typedef {{size: number, upgraded: number, upgradedReady: number, old: number, oldReady: number}} Pods
 * @typedef {{time: string, value: number | null, good: boolean}} Reading
 * @typedef {{name: string, phase: string, message: string | null, logTail: string}} PodRun
 * @typedef {{id: string, name: string | null, kind: string, wait: string | null, state: string, batchesBefore: number,
 *   user: string | null, message: string | null, pod: PodRun | null, readings: Reading[],
 *   during: boolean, min?: number | null, max?: number | null}} Gate
 * @typedef {{number: number, goal: number, done: boolean}} Batch
 * @typedef {{name: string, uid: string, cause: string, phase: string, outcome: string | null, message: string | null,
 *   createTime: string, deadline: string | null, paused: object | null, aborted: object | null, batches: Batch[],
 *   milestones: {reason: string, message: string, warning: boolean}[], gates: Gate[], deployer: PodRun | null,
 *   targets: {images: Record<string, string>}[]}} Rollout
 * @typedef {{reason: string, message: string, gate: string | null, until: string | null}} Waiting
 * @typedef {{namespace: string, name: string, state: string, waiting: Waiting | null, rollout: Rollout | null,
 *   targets: {pods: Pods | null}[], staleReason: string | null, next: string | null}} Status
 * @typedef {{path: string, before: string | null, after: string | null}} Change
 * @typedef {{statuses: Status[], removed: {namespace: string, name: string}[], synced: boolean}} Update
 */

const RECONNECT_MS = 1000;

/**
 * @param {string} path
 * @param {RequestInit} [options]
 * @returns {Promise<Response>}
 */
export async function call(path, options) {
  const headers = { "x-tranche-token": sessionStorage.getItem("token") ?? "" };
  const response = await fetch(`api/${path}`, { ...options, headers });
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
 * Follows a stream until `signal` aborts, and connects again whenever it breaks.
 * @param {string} path
 * @param {AbortSignal} signal
 * @param {(plans: Map<string, Status>) => void} onChange
 * @param {(cause: string) => void} onBreak
 * @returns {Promise<void>}
 */
export async function follow(path, signal, onChange, onBreak) {
  while (!signal.aborted) {
    let cause = "the stream ended";
    try {
      /** @type {Map<string, Status>} */
      const plans = new Map();
      for await (const update of updates(await call(path, { signal }))) {
        update.statuses.forEach((status) => plans.set(keyOf(status), status));
        update.removed.forEach((plan) => plans.delete(keyOf(plan)));
        if (update.synced) onChange(plans);
      }
    } catch (error) {
      cause = describe(error);
    }
    if (!signal.aborted) onBreak(cause);
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
}

/**
 * @param {unknown} error
 * @returns {string}
 */
export function describe(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * @param {Response} response
 * @returns {AsyncGenerator<Update>}
 */
async function* updates(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line);
  }
}
