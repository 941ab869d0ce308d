// Something that is fetched again when what it depends on changes, and never shows an answer to an earlier question.

import { call, describe } from "./api.js";

/** @template T */
export class Resource {
  /** @type {T | null} */
  value = null;
  error = "";
  #path = "";
  #version = "";
  #requests = 0;
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  get isAsked() {
    return this.#requests > 0;
  }

  /**
   * @param {string} path
   * @param {string} version What the answer depends on besides. The last answer stays up while only this changes.
   */
  want(path, version = "") {
    if (path === this.#path && version === this.#version) return;
    if (path !== this.#path) this.value = null;
    [this.#path, this.#version] = [path, version];
    this.reload();
  }

  async reload() {
    const request = ++this.#requests;
    this.error = "";
    const answer = await call(this.#path)
      .then(async (response) => ({ value: await response.json() }))
      .catch((error) => ({ value: null, error: describe(error) }));
    if (request === this.#requests) Object.assign(this, answer);
    this.#onChange();
  }
}
