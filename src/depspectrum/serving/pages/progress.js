// Beside the sentence: the list of all, the corrections over time, and what the model is doing.

import { byId, html, svg } from "./dom.js";

const list = byId("list", HTMLElement);
const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [230, 84, 30, 10, 18];

/**
 * Only the rows that have changed are made again, since there may be thousands.
 * @param {Listing} listing
 */
export function drawList({ sentences }) {
  const rows = /** @type {HTMLElement[]} */ ([...list.children]);
  sentences.forEach(([, , text, done, hasNote], index) => {
    const row = rows[index] ?? list.appendChild(html("li", { "data-index": index }));
    const state = `${done} ${hasNote} ${text}`;
    if (row.dataset.state === state) return;
    row.dataset.state = state;
    row.classList.toggle("done", done);
    const number = html("small", {}, `${done ? "✓ " : ""}${hasNote ? "✎ " : ""}${index + 1}`);
    row.replaceChildren(number, html("span", { dir: "auto" }, text || "(not valid CoNLL-U)"));
  });
  for (const row of rows.slice(sentences.length)) row.remove();
}

/** @param {number} index */
export function markCurrent(index) {
  const [earlier, row] = [list.querySelector("[aria-current]"), list.children[index]];
  if (row === earlier) return;
  earlier?.removeAttribute("aria-current");
  row?.setAttribute("aria-current", "true");
  row?.scrollIntoView({ block: "nearest" });
}

/** @param {Status} status */
export function drawStatus(status) {
  Object.assign(byId("progress", HTMLProgressElement), { max: status.total, value: status.done });
  const counts = [status.done, status.total].map((count) => count.toLocaleString("en"));
  byId("count", HTMLElement).textContent = `${counts[0]} of ${counts[1]} done`;
  byId("learning", HTMLElement).textContent = status.trouble || learningInWords(status);
  const waiting = html("p", { class: "faint" }, "This shows once you have accepted a sentence.");
  byId("chart", HTMLElement).replaceChildren(
    status.effort.length ? chartOf(status.effort) : waiting,
  );
}

/** @param {Status} status */
function learningInWords({ model, training, nextRound, done, lastRound, metric }) {
  if (model === "loading") return "Opening the model…";
  if (training) return "A model is learning from your sentences. You can go on.";
  const more = Math.max(1, nextRound - done);
  const next = `after ${more} more sentence${more === 1 ? "" : "s"}.`;
  if (!lastRound)
    return model === "none" ? `No model yet. One is trained ${next}` : `It learns ${next}`;
  const { tookOver, before, after, held_out: count } = lastRound;
  const scores = `${after.toFixed(0)}${before === null ? "" : ` against ${before.toFixed(0)}`}`;
  const verdict = tookOver ? "A new model took over" : "The new model was not used";
  return `${verdict}: ${metric} ${scores} on ${count} held-out sentences. It learns again ${next}`;
}

/** @param {Status["effort"]} points */
function chartOf(points) {
  const [last, latest] = points[points.length - 1];
  const most = 10 * Math.ceil(Math.max(1, ...points.map(([, value]) => value)) / 10);
  const floor = HEIGHT - BOTTOM;
  const places = points.map(([count, value]) => [
    LEFT + ((WIDTH - LEFT - 6) * count) / last,
    floor - ((floor - TOP) * value) / most,
  ]);
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `Lately ${latest}` },
    svg("path", { d: `M${LEFT} ${TOP}V${floor}H${WIDTH}`, class: "axis" }),
    svg("polyline", { points: places.join(" ") }),
    ...places.map(([cx, cy]) => svg("circle", { cx, cy, r: 2.2 })),
    svg("text", { x: LEFT - 4, y: TOP + 4 }, String(most)),
    svg("text", { x: LEFT - 4, y: floor }, "0"),
    svg("text", { x: WIDTH, y: HEIGHT - 3 }, `lately ${Math.round(latest)}, at sentence ${last}`),
  );
}
