// A sentence as SVG. Its looks are attributes, so that a saved copy needs no style sheet.

import { svg } from "./dom.js";

export const DOUBT = 0.8;
/** The rows under the words. @type {Record<string, string>} */
export const ROWS = {
  UPOS: "tag",
  XPOS: "own tag",
  NER: "entity",
  LEMMA: "lemma",
  MSeg: "morphemes",
  MGloss: "their glosses",
  Gloss: "gloss",
  FEATS: "features",
};

// These fonts stack tone marks and dots where they belong.
const FONT = '"Noto Sans", "Charis SIL", "Doulos SIL", "Segoe UI", "DejaVu Sans", sans-serif';
const COLOURS = { own: "#1c2128", guessed: "#0b62a4", doubted: "#b84a00", faint: "#7d8791" };
const [FORM_SIZE, CELL_SIZE, LABEL_SIZE] = [17, 12.5, 12];
const [FORM_ROW, CELL_ROW, LINE, LEVEL, GAP, MARGIN] = [50, 24, 14, 27, 16, 6];
const LABEL_REACH = 110; // from its word, so that both are in view
const [WIDEST_CELL, TALLEST_ARCS] = [220, 240];

const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);

/**
 * @typedef {object} Look
 * @property {string[]} rows
 * @property {boolean} [hasArcs]
 * @property {boolean} [isEditable] then a blank cell shows as a dot
 * @property {number} [selected] a word, counted from 1
 * @property {number | null} [candidate] the head that is about to be chosen, where 0 is the root
 */

/**
 * @param {Sentence} sentence
 * @param {Look} look
 */
export function drawTree(sentence, look) {
  const { words, rightToLeft } = sentence;
  const hasRoot = look.hasArcs && look.isEditable;
  const widths = [hasRoot ? 56 : 0, ...words.map((word) => widthOf(word, look.rows))];
  for (const [index, { head, cells }] of words.entries()) {
    if (!head || Math.abs(head - index - 1) > 1) continue;
    const needed = 2 * (measured(cells.DEPREL ?? "", LABEL_SIZE) + 30) - widths[head];
    widths[index + 1] = Math.max(widths[index + 1], needed);
  }
  const width = widths.reduce((a, b) => a + b) + 2 * MARGIN;
  let reached = MARGIN;
  const middles = widths.map((each) => {
    const middle = (reached += each) - each / 2;
    return rightToLeft ? width - middle : middle;
  });
  const levels = levelsOf(words);
  const highest = Math.max(1, ...levels) + 1;
  const step = Math.max(17, Math.min(LEVEL, TALLEST_ARCS / highest));
  const above = look.hasArcs ? highest * step + 16 : 0;
  const tops = topsOf(words, look.rows);
  const height = above + tops[look.rows.length] + MARGIN;
  const picture = svg("svg", {
    width: Math.ceil(width),
    height: Math.ceil(height),
    viewBox: `0 ${-above} ${Math.ceil(width)} ${Math.ceil(height)}`,
    "font-family": FONT,
    "text-anchor": "middle",
    role: "img",
    "aria-label": printable(sentence.text),
  });
  for (let place = hasRoot ? 0 : 1; place <= words.length; place++) {
    picture.append(drawWord(sentence, look, place, middles[place], widths[place], tops));
  }
  const arcs = words.map((word, index) => {
    const top = -step * (word.head ? levels[index] : word.head === 0 ? highest : 0.5);
    return drawArc(word, index + 1, middles, top, look);
  });
  // Labels go over every line, and the selected arc over the others.
  if (look.hasArcs) picture.append(...arcs.map((x) => x.line), ...arcs.map((x) => x.label));
  return { picture, above, tops, height };
}

/**
 * @param {Word} word
 * @param {string} column
 */
export function isDoubted(word, column) {
  return (word.chances[column] ?? 1) < DOUBT;
}

/** @param {Sentence[]} sentences */
export function rowsIn(sentences) {
  const words = sentences.flatMap((sentence) => sentence.words);
  return Object.keys(ROWS).filter((column) => words.some((word) => word.cells[column]));
}

/** Each arc stands one level above all those that lie within it. @param {Word[]} words */
function levelsOf(words) {
  const spans = words
    .map((word, index) => ({
      index,
      ends: [index + 1, word.head || index + 1].sort((a, b) => a - b),
    }))
    .sort((a, b) => a.ends[1] - a.ends[0] - (b.ends[1] - b.ends[0]));
  const over = new Array(words.length + 1).fill(0); // the highest level after each word
  const levels = words.map(() => 0);
  for (const { index, ends } of spans.filter((span) => span.ends[0] < span.ends[1])) {
    levels[index] = 1 + Math.max(...over.slice(ends[0], ends[1]));
    over.fill(levels[index], ends[0], ends[1]);
  }
  return levels;
}

/**
 * Where each row begins, and where the last ends.
 * @param {Word[]} words
 * @param {string[]} rows
 */
function topsOf(words, rows) {
  const tops = [FORM_ROW];
  for (const column of rows) {
    const lines = Math.max(1, ...words.map((word) => linesOf(word, column).length));
    tops.push(tops[tops.length - 1] + CELL_ROW + (lines - 1) * LINE);
  }
  return tops;
}

/**
 * @param {Word} word
 * @param {string} column
 */
function linesOf(word, column) {
  const cell = word.cells[column];
  return cell ? (column === "FEATS" ? cell.split("|") : [cell]).map(shortened) : [];
}

/**
 * @param {Word} word
 * @param {string[]} rows
 */
function widthOf(word, rows) {
  const cells = rows.flatMap((x) => linesOf(word, x).map((line) => measured(line, sizeOf(x))));
  return Math.max(30, measured(word.form, FORM_SIZE), ...cells) + GAP;
}

/** @param {string} column */
function sizeOf(column) {
  return column === "FEATS" ? CELL_SIZE - 2 : CELL_SIZE;
}

/**
 * @param {Sentence} sentence
 * @param {Look} look
 * @param {number} place
 * @param {number} x
 * @param {number} width
 * @param {number[]} tops
 */
function drawWord(sentence, look, place, x, width, tops) {
  const word = sentence.words[place - 1];
  const group = svg("g", { "data-word": place, class: "word" });
  const box = { x: x - width / 2 + 2, width: width - 4, rx: 6 };
  const isChoosing = look.candidate != null && place !== look.selected;
  const chance = isChoosing ? (sentence.words[(look.selected ?? 1) - 1].heads[place] ?? 0) : 0;
  const isSelected = place === look.selected;
  const outline =
    isChoosing && place === look.candidate ? "#1a7f4b" : isSelected ? "#1c2128" : "none";
  const fill = chance
    ? `rgba(46, 190, 110, ${0.15 + 0.5 * chance})`
    : isSelected
      ? "#eef2f6"
      : "none";
  const shape = { y: 3, height: FORM_ROW - 6, fill, stroke: outline, "stroke-width": 1.5 };
  group.append(svg("rect", { ...box, ...shape, "pointer-events": "all", class: "form" }));
  const colour = word ? COLOURS.own : COLOURS.faint;
  group.append(text(word?.form ?? "root", x, 29, word ? FORM_SIZE : CELL_SIZE, colour));
  if (chance) group.append(text(`${Math.round(100 * chance)}%`, x, 44, 9, "#12552f"));
  for (const [row, column] of word ? look.rows.entries() : []) {
    const cell = svg("g", { "data-column": column, class: "cell" });
    const area = { y: tops[row], height: tops[row + 1] - tops[row], "pointer-events": "all" };
    cell.append(svg("rect", { ...box, ...area, fill: "none" }), titleOf(word, column));
    const lines = linesOf(word, column);
    for (const [number, line] of (lines[0] || !look.isEditable ? lines : ["·"]).entries()) {
      const y = tops[row] + 16 + number * LINE;
      cell.append(
        text(line, x, y, sizeOf(column), lines[0] ? colourOf(word, column) : COLOURS.faint),
      );
    }
    group.append(cell);
  }
  return group;
}

/**
 * @param {Word} word
 * @param {number} place
 * @param {number[]} middles
 * @param {number} top
 * @param {Look} look
 */
function drawArc(word, place, middles, top, look) {
  const [end, colour] = [middles[place], colourOf(word, "DEPREL")];
  const doubted = isDoubted(word, "DEPREL");
  const line = svg("g", { class: doubted ? "arc doubted" : "arc" });
  let middle = end;
  if (word.head !== null) {
    let path = `M${end} ${top}V-5`;
    if (word.head) {
      const side = Math.sign(end - middles[word.head]);
      const start = middles[word.head] + 8 * side;
      const [first, second] = [start + 8 * side, end - 8 * side];
      path = `M${start} 0V${top + 8}Q${start} ${top} ${first} ${top}H${second}`;
      path += `Q${end} ${top} ${end} ${top + 8}V-5`;
      middle = end - side * Math.min(Math.abs(start - end) / 2, LABEL_REACH);
    }
    const weight = place === look.selected ? 2.6 : doubted ? 1.8 : 1.1;
    const stroke = {
      stroke: colour,
      "stroke-width": weight,
      "stroke-dasharray": doubted ? "5 3" : "none",
    };
    line.append(svg("path", { d: path, fill: "none", ...stroke }));
    line.append(svg("path", { d: `M${end} 1l-4 -8h8z`, fill: colour }));
  }
  const label = svg("g", { "data-word": place, "data-column": "DEPREL", class: "cell" });
  const name = word.cells.DEPREL ?? (look.isEditable ? (word.head === null ? "·" : "label?") : "");
  const width = measured(name, LABEL_SIZE) + 8;
  const box = { x: middle - width / 2, y: top - 8, width, height: 16, rx: 4, fill: "#fff" };
  const written = text(
    name,
    middle,
    top + 4,
    LABEL_SIZE,
    word.cells.DEPREL ? colour : COLOURS.faint,
  );
  if (doubted || place === look.selected) written.setAttribute("font-weight", "600");
  if (name) label.append(svg("rect", box), written, titleOf(word, "DEPREL"));
  return { line, label };
}

/**
 * @param {Word} word
 * @param {string} column
 */
function colourOf(word, column) {
  if (isDoubted(word, column)) return COLOURS.doubted;
  return word.guessed.includes(column) ? COLOURS.guessed : COLOURS.own;
}

/**
 * @param {Word} word
 * @param {string} column
 */
function titleOf(word, column) {
  const chance = word.chances[column];
  const sure = chance === undefined ? "" : ` (${Math.round(100 * chance)}% sure)`;
  return svg("title", {}, printable((word.cells[column] ?? "blank") + sure));
}

/**
 * @param {string} content
 * @param {number} x
 * @param {number} y
 * @param {number} size
 * @param {string} fill
 */
function text(content, x, y, size, fill) {
  const attributes = { x, y, fill, "font-size": size, "unicode-bidi": "plaintext" };
  return svg("text", attributes, printable(content));
}

/**
 * @param {string} content
 * @param {number} size
 */
function measured(content, size) {
  ruler.font = `${size}px ${FONT}`;
  return ruler.measureText(content).width;
}

/** @param {string} cell */
function shortened(cell) {
  const share = WIDEST_CELL / measured(cell, CELL_SIZE);
  return share < 1 ? `${[...cell].slice(0, [...cell].length * share).join("")}…` : cell;
}

/** XML cannot hold control characters. @param {string} content */
function printable(content) {
  return content.replace(/[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g, "\ufffd");
}
