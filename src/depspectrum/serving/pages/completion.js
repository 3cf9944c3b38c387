// The box in which a cell is typed, with the treebank's own values to complete it.

import { byId, html } from "./dom.js";

const SHOWN = 7;
const box = byId("editor", HTMLElement);
const input = byId("typed", HTMLInputElement);
const list = byId("choices", HTMLElement);

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {string} value
 * @property {DOMRect} near
 * @property {string[] | Promise<string[]>} choices the commonest first
 * @property {boolean} [isClosed] then Enter takes the first match, as it should for a label
 * @property {(value: string) => void} answer
 */

/** @param {Question} question */
export function ask({ title, value, near, choices, isClosed, answer }) {
  let known = Array.isArray(choices) ? choices : [];
  let [shown, chosen] = [known, -1];

  function draw() {
    const items = shown.map((choice, index) => {
      const note = known.includes(choice) ? [] : [html("i", {}, " (new)")];
      const selected = String(index === chosen);
      const item = html(
        "li",
        { role: "option", "aria-selected": selected },
        html("bdi", {}, choice),
        ...note,
      );
      item.onpointerdown = (event) => {
        event.preventDefault();
        close(choice);
      };
      return item;
    });
    list.replaceChildren(...items);
    box.style.left = `${Math.max(8, Math.min(near.left, innerWidth - box.offsetWidth - 8))}px`;
    box.style.top = `${Math.max(8, Math.min(near.bottom + 4, innerHeight - box.offsetHeight - 8))}px`;
  }

  function match() {
    const typed = input.value.trim();
    const isTyped = typed !== value && typed !== "";
    shown = (isTyped ? matching(known, typed) : known).slice(0, SHOWN);
    if (isClosed && isTyped && !known.includes(typed)) shown.push(typed);
    chosen = isClosed && isTyped ? 0 : -1;
    draw();
  }

  /** @param {string} [given] */
  function close(given) {
    input.onblur = null;
    box.hidden = true;
    input.blur();
    if (given !== undefined) answer(given);
  }

  input.oninput = match;
  // A click elsewhere keeps what was typed. A look at another window leaves the box open.
  input.onblur = () =>
    document.hasFocus() &&
    close(input.value === value ? undefined : (shown[chosen] ?? input.value));
  input.onkeydown = (event) => {
    event.stopPropagation();
    const step = { ArrowDown: 1, ArrowUp: -1, Tab: event.shiftKey ? -1 : 1 }[event.key];
    if (event.isComposing || !(step || ["Enter", "Escape"].includes(event.key))) return;
    event.preventDefault();
    if (!step) return close(event.key === "Enter" ? (shown[chosen] ?? input.value) : undefined);
    chosen = (Math.max(chosen, -step) + step + shown.length) % (shown.length || 1);
    draw();
  };
  byId("editing", HTMLElement).textContent = title;
  box.hidden = false;
  input.value = value;
  input.focus();
  input.select();
  match();
  if (!Array.isArray(choices)) {
    const later = (/** @type {string[]} */ found) => {
      known = found;
      if (input.oninput === match) match();
    };
    choices.then(later, () => {});
  }
}

/**
 * The value itself, those that begin so, and those that have it inside.
 * @param {string[]} known
 * @param {string} typed
 */
function matching(known, typed) {
  const small = typed.toLowerCase();
  const found = [
    ...known.filter((each) => each === typed),
    ...known.filter((each) => each.toLowerCase() === small),
    ...known.filter((each) => each.toLowerCase().startsWith(small)),
    ...known.filter((each) => each.toLowerCase().includes(small)),
  ];
  return [...new Set(found)];
}
