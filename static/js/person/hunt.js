/** Step 4 of the protocol: which other mentions are this person? */
import { confirmed } from "../lib/dialogs.js";
import { byId, count, fill, h } from "../lib/dom.js";
import { bindKeys } from "../lib/keys.js";
import { send } from "../lib/outbox.js";
import { pickPerson } from "../lib/picker.js";
import { marked, offered, RowList } from "../lib/rows.js";
import { labelling, Session } from "../lib/session.js";
import { Checklist } from "./checklist.js";
import { person } from "./dossier.js";

let slice = { query: {} };
let remaining = 0;

const list = new RowList({
  badges: (row) => h("span", { class: "badge", title: row.why }, row.mentions.length ? row.channel : "select a name"),
  onChange() {
    const [yes, no] = [list.ticked.length, list.rows.filter((row) => !row.ticked && row.mentions.length).length];
    byId("verdict").textContent = list.rows.length ? `Enter accepts ${yes} and rejects ${no}.` : "";
  },
  onNewSpan: (row, span) => session.addMention(row, span, { initial: person.name }),
});
const session = new Session({
  list,
  entity: person.id,
  request: () => [`entities/${person.id}/next`, slice.query],
  show: showBatch,
});
const checklist = new Checklist(narrow);

/** `label` names a part of the candidates, and `query` asks for it. With neither, all channels. */
function narrow(label, query = {}) {
  slice = { label, query };
  document.activeElement.blur();
  byId("whole-hunt").hidden = !label;
  byId("slice").textContent = label ?? "All channels, likeliest first";
  session.load();
}

function showBatch(batch) {
  remaining = batch.remaining;
  list.show(batch.rows.map((row) => ({ ...row, ticked: row.likely })));
  if (!batch.rows.length) fill(byId("no-rows"), byId(slice.label ? "slice-done" : "hunt-done").content.cloneNode(true));
  checklist.refresh();
}

function decide(summary, rows, decision) {
  const shown = list.snapshot();
  session.act(summary, [decision], () => {
    list.show(shown);
    checklist.refresh();
  });
  const left = list.rows.filter((row) => !rows.includes(row));
  if (left.length) list.show(left, list.at);
  else session.load();
}

function settle(accepted) {
  const { rows } = list;
  if (!rows.length || !list.revealed(rows)) return;
  const rejected = rows.filter((row) => !accepted.includes(row)).flatMap(offered);
  const mentions = accepted.flatMap(marked);
  slice.query.seen = (slice.query.seen ?? 0) + rows.filter((row) => !row.mentions.length).length;
  if (!mentions.length && !rejected.length) return session.load();
  const decision = mentions.length
    ? labelling(person, mentions, { rejected, suggested: accepted.every((row) => row.likely) })
    : { kind: "reject", entity: person.id, mentions: rejected };
  decide(`Accepted ${mentions.length}, rejected ${rejected.length}`, rows, decision);
}

async function someoneElse() {
  const row = list.current;
  const other = row?.mentions.length && (await pickPerson("Who is this instead?"));
  if (other && list.rows.includes(row)) decide(`1 row → ${other.name}`, [row], labelling(other, marked(row)));
}

async function finish() {
  const open = checklist.openSteps();
  const doubts = [
    remaining > 0 && `${count(remaining, "candidate is", "candidates are")} unreviewed.`,
    open.length > 0 && `Not ticked: ${open.join(", ")}.`,
  ].filter(Boolean);
  if (!person.complete) {
    if (doubts.length && !(await confirmed(`Finish the hunt for ${person.name}?`, doubts.join(" "), "Finish"))) return;
    if (!(await send({ kind: "edit", entity: person.id, set: { complete: true } }).saved)) return;
  }
  location.assign(`/people/${person.id}/onward`);
}

bindKeys([
  {
    keys: ["Enter"],
    does: "Accept the ticked rows, and reject the others",
    hint: "accept ticked",
    run: () => settle(list.ticked),
  },
  { keys: ["r"], does: "Reject every row", hint: "reject all", run: () => settle([]) },
  ...list.keys(),
  { keys: ["/"], does: "This row is another person", hint: "someone else", run: someoneElse },
  {
    keys: ["x"],
    does: "Skip this row: it cannot be told, so no hunt offers it again",
    run: () =>
      list.current?.mentions.length &&
      decide("Skipped 1 row", [list.current], { kind: "skip", mentions: offered(list.current) }),
  },
  { keys: ["t"], does: "Hunt for a term that you type", hint: "term", run: () => byId("term").focus() },
  { keys: ["Escape"], does: "Go back to all channels", run: () => slice.label && narrow() },
  { keys: ["u"], does: "Undo", hint: "undo", run: () => session.undo() },
  { keys: ["f"], does: "Finish this hunt, and go to the next person", hint: "finish", run: finish },
]);

document.addEventListener("click", ({ target }) => {
  ({ finish, whole: () => narrow() })[target.closest("[data-action]")?.dataset.action]?.();
});

byId("term-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const term = byId("term").value.trim();
  byId("term").value = "";
  narrow(`“${term}”`, { term });
});
byId("term").addEventListener("keydown", ({ key, target }) => key === "Escape" && target.blur());

// New aliases give new candidates, but rows that are being read stay.
document.addEventListener("dossier-saved", () => (list.rows.length ? checklist.refresh() : session.load()));

const term = new URLSearchParams(location.search).get("term");
if (term) narrow(`“${term}”`, { term });
else narrow();
