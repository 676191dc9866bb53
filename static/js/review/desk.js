/** What answering and settling share: a list of rows with a cursor and ticks, and numbered options. */
import { byId, fill, h, number } from "../lib/dom.js";
import { byline, renderPost } from "../lib/posts.js";

export const desk = byId("desk");
export const path = `reviews/${desk.dataset.review}`;

let rows = [];
let cursor = 0;
let options = [];
const ticked = new Set();

function drawRows() {
  const line = (row, at) => {
    const onchange = () => {
      cursor = at;
      toggle();
    };
    const onclick = (event) => event.target.matches("input") || moveTo(at);
    return h(
      "li",
      { "aria-current": at === cursor && "true", onclick },
      rows.length > 1 &&
        h("input", { type: "checkbox", checked: ticked.has(row), "aria-label": `Post ${row.doc}`, onchange }),
      renderPost(row.text, [row]),
      row.copies > 1 && h("span", { class: "badge" }, `×${number(row.copies)}`),
      h("span", { class: "byline muted small" }, byline(row)),
    );
  };
  fill(byId("rows"), rows.map(line));
  byId("rows").children[cursor]?.scrollIntoView({ block: "nearest" });
}

function moveTo(at) {
  const next = Math.max(0, Math.min(at, rows.length - 1));
  if (next === cursor) return; // drawing again would drop a selection of text
  cursor = next;
  drawRows();
}

function toggle() {
  if (rows.length && !ticked.delete(rows[cursor])) ticked.add(rows[cursor]);
  drawRows();
}

function tickAll() {
  if (ticked.size === rows.length) ticked.clear();
  else for (const row of rows) ticked.add(row);
  drawRows();
}

export function showRows(shown) {
  rows = shown;
  cursor = 0;
  ticked.clear();
  desk.hidden = !rows.length;
  byId("nothing-left").hidden = rows.length > 0;
  if (!rows.length) byId("nothing-left").querySelector(".primary").focus();
  drawRows();
}

/** The ticked rows, or else the one at the cursor. */
export const chosenRows = () => (ticked.size ? [...ticked] : rows.slice(cursor, cursor + 1));

/** Returns how many rows are left. */
export function dropRows(gone) {
  const first = Math.min(...gone.map((row) => rows.indexOf(row)));
  rows = rows.filter((row) => !gone.includes(row));
  cursor = Math.max(0, Math.min(first, rows.length - 1));
  ticked.clear();
  drawRows();
  return rows.length;
}

function dossier({ description, aliases = [], wikipedia, notes, discarded, examples = [] }) {
  return [
    discarded && h("p", {}, h("span", { class: "badge warning" }, "discarded")),
    description && h("p", {}, description),
    aliases.length > 0 && h("p", { class: "muted" }, `Also: ${aliases.join(", ")}`),
    notes && h("p", { class: "muted post" }, notes),
    wikipedia && h("p", {}, h("a", { href: wikipedia, target: "_blank", rel: "noreferrer" }, "Wikipedia")),
    examples.map((example) =>
      h("p", { class: "example", title: byline(example) }, renderPost(example.text, [example])),
    ),
  ];
}

/** An option is `{key, title, run(), person?, note?}`. */
export function showOptions(question, shown) {
  options = shown;
  byId("question").textContent = question;
  const card = ({ key, title, run, person, note }) => {
    const onclick = (event) => {
      event.currentTarget.blur();
      run();
    };
    return h(
      "li",
      { class: "card" },
      note && h("p", { class: "muted" }, note),
      h("button", { type: "button", onclick }, key && h("kbd", {}, key), " ", title),
      person && dossier(person),
    );
  };
  fill(byId("options"), options.map(card));
}

export const chooseOption = (key) => options.find((option) => option.key === key)?.run();

export const isBusy = () => desk.getAttribute("aria-busy") === "true";

export function showTrouble(message) {
  byId("trouble").hidden = !message;
  byId("trouble").textContent = message;
}

/** Keys that decide are ignored meanwhile, so that none lands on a row that nobody has read. */
export async function whileBusy(work) {
  desk.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch (error) {
    if (error.status === undefined) throw error;
    showTrouble(error.message);
  } finally {
    desk.setAttribute("aria-busy", "false");
  }
}

export const numberKeys = { keys: [..."123456789"], shown: ["1–9"], does: "Give that answer", run: chooseOption };

export const rowKeys = [
  { keys: ["j", "ArrowDown"], does: "Next row", hint: "down", repeats: true, run: () => moveTo(cursor + 1) },
  { keys: ["k", "ArrowUp"], does: "Previous row", hint: "up", repeats: true, run: () => moveTo(cursor - 1) },
  {
    keys: [" "],
    does: "Tick the row. An answer goes to the ticked rows, or else to this one",
    hint: "tick",
    run: toggle,
  },
  { keys: ["a"], does: "Tick all rows, or none", hint: "all", run: tickAll },
];
