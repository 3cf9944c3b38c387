// The page of `annotate`: what each key and click does, and drawing the open sentence.

import { ask } from "./completion.js";
import { byId, download, html, request } from "./dom.js";
import { drawList, drawStatus, markCurrent } from "./progress.js";
import {
  change,
  changes,
  indexOfSentence,
  inTurn,
  move,
  open,
  poll,
  say,
  show,
  start,
  state,
} from "./session.js";
import { drawTree, isDoubted, ROWS, rowsIn } from "./tree.js";

/** @type {Record<string, string>} */
const COLUMN_OF_KEY = {
  l: "DEPREL",
  t: "UPOS",
  o: "XPOS",
  e: "LEMMA",
  g: "Gloss",
  f: "FEATS",
  m: "MSeg",
  G: "MGloss",
};
const USUAL_ROWS = ["UPOS", "LEMMA", "Gloss"];
const CHOOSING =
  "Choose its head: click a word, or use the arrows and Enter. Likely heads are green. Esc cancels.";
const RESTING = "Click a word and then its head. Click a label or a cell to type it.";

const tree = byId("tree", HTMLElement);
const overview = byId("text", HTMLElement);
const note = byId("note", HTMLInputElement);
const help = byId("help", HTMLDialogElement);

function draw() {
  const { sentence, selected, candidate } = state;
  const message = byId("message", HTMLElement);
  message.textContent = state.message || (candidate === null ? RESTING : CHOOSING);
  message.className = state.message ? "alert" : "faint";
  if (!sentence) return;
  const used = [...USUAL_ROWS, ...sentence.columns, ...rowsIn([sentence])];
  const rows = Object.keys(ROWS).filter((column) => used.includes(column));
  const look = { rows, selected, candidate, hasArcs: true, isEditable: true };
  const { picture, above, tops, height } = drawTree(sentence, look);
  tree.replaceChildren(picture);
  overview.dir = byId("sheet", HTMLElement).dir = sentence.rightToLeft ? "rtl" : "ltr";
  const names = rows.map((column, row) => {
    const key = Object.keys(COLUMN_OF_KEY).find((each) => COLUMN_OF_KEY[each] === column) ?? "";
    const name = html(
      "span",
      { dir: "ltr" },
      `${ROWS[column]} `,
      html("kbd", {}, key === "G" ? "⇧G" : key),
    );
    name.style.top = `${above + tops[row]}px`;
    return name;
  });
  byId("rows", HTMLElement).replaceChildren(...names);
  byId("rows", HTMLElement).style.height = `${height}px`;
  byId("place", HTMLElement).textContent = `${sentence.name}${sentence.done ? " · accepted" : ""}`;
  overview.replaceChildren(...wordsInALine(sentence));
  byId("translation", HTMLElement).textContent = sentence.translation;
  if (document.activeElement !== note) note.value = sentence.note;
  markCurrent(indexOfSentence());
  if (!pressed)
    partOf(candidate ?? selected)?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/**
 * A long tree does not fit the screen, so its words can be chosen here too.
 * @param {OpenSentence} sentence
 */
function wordsInALine({ words }) {
  const { selected, candidate } = state;
  const { head, heads } = words[selected - 1] ?? { head: null, heads: {} };
  return words.flatMap((word, index) => {
    const place = index + 1;
    const shown = html("bdi", { "data-word": place }, word.form);
    shown.classList.toggle("selected", place === selected);
    shown.classList.toggle("head", place === (candidate ?? head) && place !== selected);
    shown.classList.toggle("likely", candidate !== null && Boolean(heads[place]));
    shown.classList.toggle("doubted", isDoubted(word, "DEPREL"));
    return index ? [" ", shown] : [shown];
  });
}

/**
 * @param {number} word
 * @param {string} [column]
 */
function partOf(word, column) {
  const own = `[data-word="${word}"]`;
  const cell =
    column &&
    tree.querySelector(`${own}[data-column="${column}"], ${own} [data-column="${column}"]`);
  return cell || tree.querySelector(`${own} .form`);
}

/**
 * @param {number} word
 * @param {number | null} candidate
 */
function select(word, candidate = null) {
  Object.assign(state, { selected: word, candidate });
  say("");
}

/** @param {OpenSentence} sentence */
function likelyHeads(sentence) {
  const { heads, head } = sentence.words[state.selected - 1];
  const others = Object.keys(heads)
    .map(Number)
    .filter((x) => x !== head && x !== state.selected);
  return [
    ...others.sort((a, b) => (heads[b] ?? 0) - (heads[a] ?? 0)),
    ...(head === null ? [] : [head]),
  ];
}

/** @param {number} head */
function setHead(head) {
  if (head !== state.selected) change("set", { column: "HEAD", value: String(head) });
  select(state.selected);
}

/**
 * @param {OpenSentence} sentence
 * @param {string} column
 */
function edit(sentence, column) {
  const word = state.selected;
  const { form, cells } = sentence.words[word - 1];
  select(word);
  const closed = sentence.choices[column];
  ask({
    title: `The ${ROWS[column] ?? "label"} of \u2068${form}\u2069`,
    value: cells[column] ?? "",
    near: (partOf(word, column) ?? tree).getBoundingClientRect(),
    choices: closed ?? request(`/api/choices?column=${column}`).then((reply) => reply.json()),
    isClosed: Boolean(closed),
    answer: (value) => (value || cells[column]) && change("set", { word, column, value }),
  });
}

/** @param {OpenSentence} sentence */
function splitWord(sentence) {
  const word = state.selected;
  ask({
    title: "Put a space where it is to be split",
    value: sentence.words[word - 1].form,
    near: (partOf(word) ?? tree).getBoundingClientRect(),
    choices: [],
    answer: (value) => change("split word", { word, value }),
  });
}

/** Arcs come first, and then any other cell. @param {OpenSentence} sentence */
function nextDoubt({ words }) {
  const order = words.map((_, index) => (index + state.selected) % words.length);
  const ofArcs = order.find((x) => isDoubted(words[x], "DEPREL") || !words[x].cells.DEPREL);
  const found = ofArcs ?? order.find((x) => Object.keys(ROWS).some((y) => isDoubted(words[x], y)));
  if (found === undefined) say("The model doubts nothing here.");
  else select(found + 1);
}

/** @param {number} step */
function goBy(step) {
  move(async () => {
    const found = state.listing?.sentences[indexOfSentence() + step];
    if (found) await open([found[0], found[1]]);
  });
}

function offerExports() {
  const buttons = (state.listing?.files ?? []).flatMap(({ name, source }, file) =>
    [...(source ? [source] : []), name].map((each) => {
      const button = html(
        "button",
        {},
        each === name ? `Download ${name}` : `Download ${each} with your tiers`,
      );
      button.onclick = () =>
        inTurn(async () => {
          byId("export", HTMLDialogElement).close();
          const reply = await request(`/api/export?file=${file}&conllu=${each === name}`);
          const named = reply.headers.get("Content-Disposition")?.split("''")[1] ?? name;
          download(decodeURIComponent(named), await reply.blob());
        });
      return button;
    }),
  );
  byId("downloads", HTMLElement).replaceChildren(...buttons);
  byId("export", HTMLDialogElement).showModal();
}

/**
 * @param {OpenSentence} sentence
 * @returns {Record<string, (() => void) | undefined>}
 */
function actionsOn(sentence) {
  const { selected, candidate } = state;
  const [count, ahead] = [sentence.words.length, sentence.rightToLeft ? -1 : 1];
  const general = {
    u: () => move(() => show("undo", {}).then(poll)),
    x: offerExports,
    "?": () => help.showModal(),
    ArrowUp: () => goBy(-1),
    ArrowDown: () => goBy(1),
  };
  if (!count || state.moves) return general;
  /** @param {number} step */
  const along = (step) => {
    if (candidate === null) return select(Math.max(1, Math.min(count, selected + step)));
    const next = (candidate + step + count + 1) % (count + 1);
    select(selected, next === selected ? (next + step + count + 1) % (count + 1) : next);
  };
  /** @param {number} step */
  const likely = (step) => {
    const heads = likelyHeads(sentence);
    const place = candidate === null ? 0 : heads.indexOf(candidate) + step;
    select(selected, heads.at(place % heads.length) ?? selected);
  };
  const cells = Object.entries(COLUMN_OF_KEY).map(([key, x]) => [key, () => edit(sentence, x)]);
  return {
    ...general,
    ...Object.fromEntries(cells),
    ArrowRight: () => along(ahead),
    ArrowLeft: () => along(-ahead),
    Home: () => select(1),
    End: () => select(count),
    Escape: () => select(selected),
    Enter: () => (candidate === null ? change("accept") : setHead(candidate)),
    h: () => likely(1),
    r: () => setHead(0),
    d: () => nextDoubt(sentence),
    s: () => splitWord(sentence),
    j: () => change("join words"),
    S: () => change("split sentence"),
    J: () => change("join sentences"),
    n: () => note.focus(),
    ...(candidate === null ? {} : { ArrowDown: () => likely(1), ArrowUp: () => likely(-1) }),
  };
}

/** On a keyboard of another script, a letter goes by its place. @param {KeyboardEvent} event */
function keyOf(event) {
  const isLatin = /^[ -~]+$/.test(event.key) || !event.code.startsWith("Key");
  const key = isLatin ? event.key : event.code.slice(3);
  if (!/^[a-z]$/i.test(key)) return event.ctrlKey || event.metaKey || event.altKey ? "" : key;
  if (event.ctrlKey || event.metaKey) return key === "z" ? "u" : "";
  return event.altKey ? "" : event.shiftKey ? key.toUpperCase() : key.toLowerCase();
}

/** @param {KeyboardEvent} event */
document.onkeydown = (event) => {
  const isOnAButton = event.target instanceof HTMLButtonElement && event.key === "Enter";
  if (!state.sentence || isOnAButton || document.querySelector("dialog[open]")) return;
  const action = actionsOn(state.sentence)[keyOf(event)];
  if (action) event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) action?.(); // a held Enter must accept nothing unseen
};

for (const button of document.querySelectorAll("button")) {
  const { key } = button.dataset;
  if (!key) continue;
  button.onclick = () => {
    button.blur();
    if (key === "Enter") select(state.selected);
    if (state.sentence) actionsOn(state.sentence)[key]?.();
  };
}

/** @param {PointerEvent} event */
function targetOf(event) {
  const element = document.elementFromPoint(event.clientX, event.clientY);
  const word = element?.closest("[data-word]")?.getAttribute("data-word");
  const column = element?.closest("[data-column]")?.getAttribute("data-column");
  return word ? { word: Number(word), column } : null;
}

let pressed = false; // on a word, from which a drag may be under way
/** @param {PointerEvent} event */
tree.onpointerdown = (event) => {
  const target = targetOf(event);
  if (event.button || !state.sentence || state.moves) return;
  if (!target) return select(state.selected);
  if (!(event.pointerType === "touch" && !target.column)) event.preventDefault();
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  if (state.candidate !== null && target.column !== "DEPREL") return setHead(target.word);
  if (target.column) {
    state.selected = target.word;
    edit(state.sentence, target.column);
  } else if (target.word) {
    pressed = true;
    select(target.word, target.word);
  }
};
/** @param {PointerEvent} event */
tree.onpointermove = (event) => {
  const word = state.candidate === null ? undefined : targetOf(event)?.word;
  if (word !== undefined && word !== state.candidate) select(state.selected, word);
};
document.onpointerup = document.onpointercancel = (event) => {
  const word = pressed && event.type === "pointerup" ? targetOf(event)?.word : undefined;
  pressed = false;
  if (word !== undefined && word !== state.selected) setHead(word);
};

/** @param {PointerEvent} event */
overview.onpointerdown = (event) => {
  const word = targetOf(event)?.word;
  if (!word || event.button || state.moves) return;
  if (state.candidate === null) select(word, word);
  else setHead(word);
};

byId("list", HTMLElement).onclick = ({ target }) => {
  const index = target instanceof Element ? target.closest("li")?.dataset.index : undefined;
  const found = index === undefined ? undefined : state.listing?.sentences[Number(index)];
  if (found) move(() => open([found[0], found[1]]));
};

let noteTimer = 0;
let isNoteSaved = true;
function saveNote() {
  clearTimeout(noteTimer);
  if (!isNoteSaved) change("note", { value: note.value });
  isNoteSaved = true;
}
note.oninput = () => {
  isNoteSaved = false;
  clearTimeout(noteTimer);
  noteTimer = setTimeout(saveNote, 300);
};
note.onblur = saveNote;
/** @param {KeyboardEvent} event */
note.onkeydown = (event) => {
  event.stopPropagation();
  if (!event.isComposing && ["Enter", "Escape"].includes(event.key)) note.blur();
};

changes.addEventListener("sentence", draw);
changes.addEventListener("status", () => state.status && drawStatus(state.status));
changes.addEventListener("listing", () => {
  if (!state.listing) return;
  drawList(state.listing);
  markCurrent(indexOfSentence());
  for (const id of ["folder", "saved"]) byId(id, HTMLElement).textContent = state.listing.folder;
});
help.onclose = () => localStorage.setItem("hasSeenHelp", "yes");
if (!localStorage.getItem("hasSeenHelp")) help.showModal();
start();
