/** The second annotator's screen, for all three kinds of review. */
import { get, post } from "../lib/api.js";
import { askText, toast } from "../lib/dialogs.js";
import { byId, fill, h, number } from "../lib/dom.js";
import { bindKeys } from "../lib/keys.js";
import { newPerson } from "../lib/picker.js";
import { spanText } from "../lib/posts.js";
import {
  chosenRows,
  desk,
  dropRows,
  isBusy,
  numberKeys,
  path,
  rowKeys,
  showOptions,
  showRows,
  showTrouble,
  whileBusy,
} from "./desk.js";

const { kind } = desk.dataset;
const SKIPPED = { id: "skipped" };
const REJECTED = { id: "rejected" };

let batch;
let saving = Promise.resolve();
let unsaved = 0;

function showStanding() {
  const { answered, total } = batch;
  fill(
    byId("standing"),
    h("progress", { value: answered, max: total, "aria-label": "Answered" }),
    `${number(answered)} of ${number(total)}`,
  );
}

function showPeople(people, found = "") {
  if (kind === "completeness") {
    const options = people.map((person) => ({
      key: "y",
      title: `Yes, ${person.name}`,
      person,
      run: () => answer(person),
    }));
    return showOptions(`Is this ${people[0]?.name}?`, [
      ...options,
      { key: "n", title: "No", run: () => answer(REJECTED) },
    ]);
  }
  const option = (person, at) => ({
    key: at < 9 && String(at + 1),
    title: person.name,
    person,
    run: () => answer(person),
  });
  const hint = kind === "double" && !people.length ? " Press n to name the first person." : "";
  showOptions(found ? `People who match “${found}”` : `Who is this?${hint}`, people.map(option));
}

async function load() {
  await saving;
  batch = await get(`${path}/next`);
  showRows(batch.rows);
  showPeople(batch.people);
  showStanding();
}

async function save(rows, person) {
  try {
    const body = { rows: rows.map(({ row }) => row), answer: person.id, create: person.create };
    batch.turn = (await post(`${path}/answers`, body)).turn;
  } catch (error) {
    showTrouble(`An answer was not saved, so its post will be asked again. ${error.message}`);
    batch.answered -= mentionsIn(rows);
    showStanding();
  } finally {
    unsaved -= 1;
  }
}

const mentionsIn = (rows) => rows.reduce((sum, row) => sum + row.copies, 0);

function answer(person) {
  if (isBusy()) return;
  const rows = chosenRows();
  if (!rows.length) return whileBusy(load); // the last load failed
  showTrouble("");
  unsaved += 1;
  saving = saving.then(() => save(rows, person));
  batch.answered += mentionsIn(rows);
  showStanding();
  if (!dropRows(rows)) return whileBusy(load);
  if (person.name && !batch.people.some(({ id }) => id === person.id)) {
    batch.people.push({ examples: rows.slice(0, 1), ...person });
  }
  showPeople(batch.people);
}

async function find() {
  const [row] = chosenRows();
  const typed = row && (await askText("Find a person", "A word of their name or dossier", "", "Find"));
  if (!typed) return;
  await whileBusy(async () => {
    await saving;
    const { people } = await get(`${path}/people`, { row: row.row, q: typed });
    if (people.length) showPeople(people, typed);
    else toast(`Nobody matches “${typed}”.`);
  });
}

async function nameNew() {
  const [row] = chosenRows();
  const name =
    row && (await askText("New person", "A name that you will know them by", spanText(row.text, row), "Create"));
  if (name) answer(newPerson(name));
}

function undo() {
  if (isBusy()) return;
  whileBusy(async () => {
    await saving;
    if (!batch?.turn) return toast("You have no answer to take back.");
    await post(`${path}/undo`, { turn: batch.turn });
    await load();
  });
}

const finding = [
  numberKeys,
  { keys: ["/"], does: "Find a person who is not shown", hint: "find", run: find },
  { keys: ["Escape"], does: "Show the likely people again", run: () => batch && showPeople(batch.people) },
];
const keys = {
  labels: [
    ...finding,
    { keys: ["n"], does: "Someone who is not in the project", hint: "someone else", run: () => answer(REJECTED) },
  ],
  completeness: [
    { keys: ["y"], does: "It is this person", hint: "yes", run: () => answer(batch.people[0]) },
    { keys: ["n"], does: "It is not this person", hint: "no", run: () => answer(REJECTED) },
  ],
  double: [...finding, { keys: ["n"], does: "A new person", hint: "new person", run: nameNew }, ...rowKeys],
};
const skipHint = kind === "completeness" ? "cannot be told" : "no person, or cannot be told";
bindKeys([
  ...keys[kind],
  { keys: ["s"], does: "No person, or cannot be told", hint: skipHint, run: () => answer(SKIPPED) },
  { keys: ["u"], does: "Take back your last answer", hint: "undo", run: undo },
]);

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
desk.classList.toggle("listing", kind === "double");
whileBusy(load);
