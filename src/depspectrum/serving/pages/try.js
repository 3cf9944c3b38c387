// The page of `serve`: pasted text, and its trees.

import { byId, download, html, messageOf, request } from "./dom.js";
import { drawTree, rowsIn } from "./tree.js";

const models = byId("model", HTMLSelectElement);
const input = byId("text", HTMLTextAreaElement);
const message = byId("message", HTMLElement);
const trees = byId("trees", HTMLElement);
const save = byId("save", HTMLButtonElement);

async function parse() {
  const tokenizer = byId("lines", HTMLInputElement).checked ? "presegmented" : "";
  const steps = { tokenizer, tagger: "", parser: "", confidence: "" };
  message.textContent = "Parsing…";
  const fields = new URLSearchParams({ model: models.value, data: input.value, ...steps });
  /** @type {{result: string, count: number, sentences: Sentence[]}} */
  const { result, count, sentences } = await (await request("/trees", fields)).json();
  const rows = rowsIn(sentences);
  trees.replaceChildren(...sentences.map((each, index) => figureOf(each, index + 1, rows)));
  for (const each of trees.querySelectorAll(".scroll")) each.scrollLeft = 0;
  const rest = count > sentences.length ? ` The first ${sentences.length} are drawn.` : "";
  message.textContent = `${count} sentence${count === 1 ? "" : "s"}.${rest}`;
  save.hidden = byId("legend", HTMLElement).hidden = !count;
  save.onclick = () => download("parsed.conllu", result);
}

/**
 * @param {Sentence} sentence
 * @param {number} number
 * @param {string[]} rows
 */
function figureOf(sentence, number, rows) {
  const hasArcs = sentence.words.some((word) => word.head !== null);
  const { picture } = drawTree(sentence, { rows, hasArcs });
  const button = html("button", { type: "button" }, "Download SVG");
  button.onclick = () =>
    download(`tree${number}.svg`, new XMLSerializer().serializeToString(picture));
  const caption = html("figcaption", {}, html("bdi", {}, sentence.text), button);
  const dir = sentence.rightToLeft ? "rtl" : "ltr";
  return html("figure", {}, caption, html("div", { class: "scroll", dir, tabindex: 0 }, picture));
}

/** @param {unknown} error */
function show(error) {
  message.textContent = messageOf(error);
}

byId("form", HTMLFormElement).onsubmit = (event) => {
  event.preventDefault();
  parse().catch(show);
};
/** @param {KeyboardEvent} event */
input.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) parse().catch(show);
};
request("/models")
  .then((reply) => reply.json())
  .then((found) =>
    models.append(...Object.keys(found.models).map((x) => html("option", { value: x }, x))),
  )
  .catch(show);
