/** Step 4 of the protocol, for everyone at once: which other mentions are the people whose hunt is open? */
import { get } from "./lib/api.js";
import { choose, modal, toast } from "./lib/dialogs.js";
import { byId, count, fill, h, number, onAction } from "./lib/dom.js";
import { showEnding } from "./lib/loading.js";
import { allSaved } from "./lib/outbox.js";
import { likelyLeft } from "./person/figures.js";
import { SheetScreen } from "./sheet/screen.js";

const { people } = byId("hunts").dataset;
const MOST_LISTED = 100;
const PROGRESS_MS = 1000;

let overview = null;
let duplicates = [];

const screen = new SheetScreen({
  request: () => ["hunts/sheet", { people }],
  onSheet(sheet) {
    showLikelyLeft(sheet.likely_left);
    if (!sheet.rows.length) showEnding(sheet.held_by_others ? "held" : "finished");
    if (!sheet.rows.length) refresh();
  },
});

/** An estimate from the first few hunts can be twenty times too high. */
function showLikelyLeft(mentions) {
  const early = overview && overview.unsearched > overview.hunts.length;
  byId("likely-left").textContent = early ? "" : likelyLeft(mentions);
}

/** Each request waits for some more people's searches. It goes on until all are done, or the list is `enough`. */
async function refresh(enough = () => false) {
  await allSaved();
  do {
    overview = await get("hunts", { people });
    draw();
  } while (overview.unsearched && !enough(overview.hunts));
  return overview;
}

/** Once there is a sheet, the server searches for the others by itself. */
async function followSearch() {
  while (overview.unsearched) {
    await new Promise((resolve) => setTimeout(resolve, PROGRESS_MS));
    showLikelyLeft((await refresh(() => true)).likely_left);
  }
  duplicates = (await get("duplicates")).pairs;
  pointOutDuplicates(overview);
}

/** Two halves of one person would compete for every row. */
function pointOutDuplicates({ hunts }) {
  const open = new Set(hunts.map((hunt) => hunt.id));
  const pairs = duplicates.filter(({ a, b }) => open.has(a.id) && open.has(b.id));
  byId("duplicates").hidden = !pairs.length;
  byId("duplicates").textContent = `${count(pairs.length, "pair")} may be one person`;
}

function table(hunts) {
  const line = (hunt) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, h("a", { href: `/people/${hunt.id}` }, hunt.name)),
      h("td", { class: "num" }, number(hunt.mentions)),
      h("td", { class: "num" }, hunt.nothing_left ? "–" : number(hunt.rows)),
      h("td", { class: "muted" }, hunt.research),
    );
  const sorted = hunts.toSorted((one, other) => !one.research - !other.research || other.mentions - one.mentions);
  const heading = (text, numeric) => h("th", { scope: "col", class: numeric && "num" }, text);
  return [
    h(
      "table",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          heading("Person"),
          heading("Mentions", true),
          heading("Rows left", true),
          heading("Worth researching"),
        ),
      ),
      h("tbody", {}, sorted.slice(0, MOST_LISTED).map(line)),
    ),
    hunts.length > MOST_LISTED &&
      h("p", {}, h("a", { href: "/people?show=unfinished" }, `All ${number(hunts.length)}`)),
  ];
}

function draw() {
  const { hunts, unsearched } = overview;
  const worth = hunts.filter((hunt) => hunt.research).length;
  const everyone = count(hunts.length + unsearched, "person", "people");
  byId("open-hunts").textContent = unsearched ? `searched for ${number(hunts.length)} of ${everyone}` : everyone;
  byId("show-people").textContent = worth ? `${number(worth)} worth researching (p)` : "People (p)";
  pointOutDuplicates(overview);
  if (!hunts.length && !unsearched) showLikelyLeft(null);
  if (!byId("ending-people")) return;
  if (hunts.length) fill(byId("ending-people"), table(hunts));
  else showEnding("nobody");
}

async function showPeople() {
  const { hunts } = await refresh(() => true);
  await modal("Open hunts", (close) => [
    h("div", { class: "long" }, table(hunts)),
    h("div", { class: "row" }, h("button", { onclick: () => close() }, "Close")),
  ]);
}

async function finish() {
  const { hunts, posts } = await refresh();
  // Closing a name discards those who are mentioned once, but spares anyone who is finished.
  const awaitsClosing = (hunt) => hunt.mentions < 2 && byId("open-name");
  const done = hunts.filter((hunt) => hunt.nothing_left && !awaitsClosing(hunt));
  if (!done.length) {
    const waiting = hunts.some((hunt) => hunt.nothing_left);
    return toast(waiting ? "These are mentioned once. Close their name first." : "Everyone still has rows to read.", 5);
  }
  const plain = done.filter((hunt) => !hunt.research);
  const worth = done.length - plain.length;
  const message = [
    `${count(done.length, "person has", "people have")} nothing left that is worth reading. `,
    worth > 0 && `${count(worth, "of them is", "of them are")} worth researching first, as an alias may find more.`,
  ];
  const choices = worth && plain.length ? { plain: `Finish the other ${number(plain.length)}` } : {};
  choices.all = done.length > 1 ? `Finish all ${number(done.length)}` : `Finish ${done[0].name}`;
  const chosen = { plain, all: done }[await choose("Finish these hunts?", message, { ...choices, no: "Cancel" })];
  if (!chosen) return;
  const summary = `finishing ${count(chosen.length, "hunt")}`;
  if (await screen.steps.send(summary, { kind: "finish", entities: chosen.map((hunt) => hunt.id), posts })) {
    toast(`Finished ${count(chosen.length, "hunt")}`);
  }
  const left = await refresh();
  if (left.hunts.length) showLikelyLeft(left.likely_left);
}

onAction({ finish, people: showPeople, reload: () => screen.load() });

screen.bindKeys([
  { keys: ["p"], does: "List the people, and who is worth researching", run: showPeople },
  { keys: ["f"], does: "Finish everyone who has nothing left", hint: "finish", run: finish },
]);

fill(byId("no-rows"), h("p", { class: "muted late" }, "Searching the posts for everyone…"));
await refresh((hunts) => hunts.some((hunt) => hunt.rows)).catch(() => {}); // loading the sheet tells what is wrong
await screen.load();
if (overview) await followSearch().catch(() => {}); // likewise
