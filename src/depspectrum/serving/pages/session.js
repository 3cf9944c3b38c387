// The open sentence, and the requests that change it. They go out one at a time, in order.

import { messageOf, request } from "./dom.js";

const POLL_MILLISECONDS = 1500;

export const state = {
  /** @type {OpenSentence | null} */ sentence: null,
  /** @type {Listing | null} */ listing: null,
  /** @type {Status | null} */ status: null,
  selected: 1,
  /** While a head is being chosen. @type {number | null} */ candidate: null,
  message: "",
  isOffline: false,
  /** Requests under way that open another sentence. Meanwhile, nothing can be changed. */ moves: 0,
};

/** Is told of each change of the `sentence`, the `listing` and the `status`. */
export const changes = new EventTarget();

let queue = Promise.resolve();
let waiting = 0;

/** @param {() => Promise<void>} step */
export function inTurn(step) {
  document.body.dataset.busy = String(++waiting);
  queue = queue
    .then(step)
    .catch((error) => say(messageOf(error)))
    .finally(() => (document.body.dataset.busy = String(--waiting)));
}

/** @param {string} message */
export function say(message) {
  state.message = message;
  changes.dispatchEvent(new Event("sentence"));
}

/**
 * @param {string} call
 * @param {object} body
 */
export async function show(call, body) {
  /** @type {OpenSentence} */
  const sentence = await (await request(`/api/${call}`, body)).json();
  const isAnother =
    sentence.name !== state.sentence?.name || sentence.file !== state.sentence?.file;
  const word = sentence.fault ?? (isAnother ? 1 : state.selected);
  state.selected = Math.max(1, Math.min(word, sentence.words.length));
  if (isAnother || sentence.words.length !== state.sentence?.words.length) state.candidate = null;
  state.sentence = sentence;
  history.replaceState(null, "", `#${sentence.file}/${encodeURIComponent(sentence.name)}`);
  const finished = sentence.finished ? "Every sentence is done. Press x to export." : "";
  say(sentence.refusal ?? (sentence.malformed || finished));
}

/** @param {Place} place */
export function open([file, name]) {
  return show("open", { file, name });
}

/**
 * Of the sentence that is shown now, even if another has opened by the time that it is sent.
 * @param {string} action
 * @param {{word?: number, column?: string, value?: string}} details
 */
export function change(action, details = {}) {
  const [seen, word] = [state.sentence, state.selected];
  if (!seen) return;
  const { file, name, version } = seen;
  const forms = seen.words.map((each) => each.form);
  const send = () => show("change", { action, file, name, version, forms, word, ...details });
  (action === "accept" ? move : inTurn)(send);
  inTurn(poll);
}

/** @param {() => Promise<void>} step */
export function move(step) {
  state.moves++;
  inTurn(() => step().finally(() => state.moves--));
}

export async function poll() {
  const status = /** @type {Status} */ (await (await request("/api/status")).json());
  const isNew = state.isOffline || status.revision !== state.listing?.revision;
  state.status = status;
  changes.dispatchEvent(new Event("status"));
  if (isNew) {
    state.listing = await (await request("/api/sentences")).json();
    changes.dispatchEvent(new Event("listing"));
  }
}

export function indexOfSentence() {
  const { file, name } = state.sentence ?? {};
  return state.listing?.sentences.findIndex((each) => each[0] === file && each[1] === name) ?? -1;
}

export function start() {
  inTurn(async () => {
    await poll();
    const { sentences, next } = /** @type {Listing} */ (state.listing);
    const asked = sentences.find((x) => location.hash === `#${x[0]}/${encodeURIComponent(x[1])}`);
    const [file, name] = asked ?? next ?? sentences[0];
    await open([file, name]);
  });
  setInterval(() => waiting || document.hidden || inTurn(watch), POLL_MILLISECONDS);
}

/** A tree never changes under a person's eyes, unless it had no model's answers at all. */
async function watch() {
  const wasOffline = state.isOffline;
  try {
    await poll();
  } catch (error) {
    state.isOffline = true;
    throw error;
  }
  state.isOffline = false;
  const { sentence, status } = state;
  if (sentence && (wasOffline || (!sentence.generation && status?.generation))) {
    await open([sentence.file, sentence.name]);
  }
}
