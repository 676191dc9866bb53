/** Step 2 of the protocol: who is each mention of a name? */
import { get, post } from "./lib/api.js";
import { askText, confirmed, toast } from "./lib/dialogs.js";
import { byId, count, fill, h, number } from "./lib/dom.js";
import { bindKeys } from "./lib/keys.js";
import { allSaved, send } from "./lib/outbox.js";
import { newPerson, pickPerson } from "./lib/picker.js";
import { spanText } from "./lib/posts.js";
import { marked, offered, RowList, spanOf } from "./lib/rows.js";
import { labelling, Session } from "./lib/session.js";

const { name } = byId("labelling").dataset;
const path = `names/${encodeURIComponent(name)}`;
const DIGITS = [..."123456789"];

let view = { people: [], remaining: 0, total: 0, group: null, ranked: true };
const seen = new Map();

const list = new RowList({
  badges: (row) => [
    row.doubtful && h("span", { class: "badge warning", title: "Less like the other rows" }, "check"),
    row.missed && h("span", { class: "badge", title: "Extraction missed this one, so it may be no person" }, "missed"),
  ],
  onChange: draw,
  onNewSpan: (row, span) => session.addMention(row, span, { name }),
});
const session = new Session({ list, request: () => [`${path}/next`], show: showBatch });

const suggesting = () => byId("suggestions").checked;
const size = (rows) => rows.reduce((sum, row) => sum + row.mentions.length, 0);

/** The spelling to call a new person by: the commonest of those with more than one word. */
function bestName(rows) {
  const votes = new Map();
  for (const row of rows) {
    const spelling = spanText(row.text, spanOf(row)).replace(/\s+/g, " ").slice(0, 200);
    const oneCase = [spelling.toLowerCase(), spelling.toUpperCase()].includes(spelling);
    const written = oneCase
      ? spelling.toLowerCase().replace(/(?<!\p{L})\p{L}/gu, (letter) => letter.toUpperCase())
      : spelling;
    votes.set(written, (votes.get(written) ?? (written.includes(" ") ? rows.length : 0)) + 1);
  }
  return [...votes].sort((one, other) => other[1] - one[1])[0]?.[0] ?? name;
}

/** Whom Enter chooses: a person, "new", or null when it has to ask. */
function usual() {
  if (!suggesting() || !view.ranked) return null;
  if (view.people[0]?.likely) return view.people[0];
  // The people were ranked before any span was corrected.
  const corrected = list.ticked.some((row) => row.corrected) && bestName(list.ticked).toLowerCase();
  return view.people.find((person) => person.name.toLowerCase() === corrected) ?? "new";
}

function draw() {
  byId("progress").max = Math.max(1, view.total);
  byId("progress").value = view.total - view.remaining;
  byId("counted").textContent = view.total
    ? `${number(view.total - view.remaining)} of ${count(view.total, "mention")}`
    : "";
  byId("who").textContent = list.rows.length
    ? `Who is in the ${count(list.ticked.length, "ticked row")}?`
    : "Who is this?";
  const choice = (key, isUsual, onclick, ...content) =>
    h("li", { class: isUsual ? "default" : null, onclick }, h("kbd", {}, key), content);
  const people = view.people
    .slice(0, DIGITS.length)
    .map((person, index) =>
      choice(
        DIGITS[index],
        usual() === person,
        () => assign(person),
        h("b", {}, person.name),
        h("span", { class: "muted small" }, number(person.mentions)),
        h("span", { class: "why" }, person.reason || person.words?.join(", ")),
      ),
    );
  const someoneNew = choice("n", usual() === "new", create, h("b", {}, `New person: ${bestName(list.ticked)}`));
  fill(byId("people"), list.rows.length > 0 && (usual() === "new" ? [someoneNew, people] : [people, someoneNew]));
  byId("group").hidden = !(view.group && list.rows.length);
  if (view.group) {
    const who = seen.get(view.group.entity)?.name ?? "one person";
    byId("group-text").textContent = `A varied sample of this group was all ${who}.`;
    fill(byId("group-button"), h("kbd", {}, "g"), ` Apply to the remaining ${number(view.group.size)}`);
  }
}

function showBatch(batch) {
  view = { ...batch, ranked: true };
  for (const person of batch.people) seen.set(person.id, person);
  list.show(batch.rows.map((row) => ({ ...row, channel: "name", ticked: row.likely })));
  if (batch.rows.length) return;
  const ending = batch.remaining ? "held" : batch.total ? "finished" : "absent";
  fill(byId("no-rows"), byId(ending).content.cloneNode(true));
}

/** Takes the rows off the screen at once. Those that are left get suggestions of their own. */
async function decide(summary, rows, decisions) {
  const [before, shown] = [view, list.snapshot()];
  session.act(summary, decisions, () => {
    view = before;
    list.show(shown);
  });
  const left = list.rows.filter((row) => !rows.includes(row));
  view = { ...view, remaining: view.remaining - size(rows), group: null, ranked: false };
  if (!left.length) return session.load();
  const keepsTicks = left.some((row) => row.ticked);
  list.show(
    left.map((row) => ({ ...row, ticked: row.ticked || !keepsTicks })),
    keepsTicks ? list.at : 0,
  );
  const { turn } = session;
  await allSaved();
  const { people } = await post(`${path}/suggest`, { mentions: list.ticked.map((row) => offered(row)[0]) });
  if (turn !== session.turn) return;
  view = { ...view, people, ranked: true };
  draw();
}

/** Wraps an action that needs ticked rows. */
const onTicked = (run) => (key) => {
  if (list.ticked.length) return list.revealed(list.ticked) && run(list.ticked, key);
  if (list.rows.length) toast("No row is ticked. Tick one with space, or all with a.");
};

function assign(person, rows = list.ticked) {
  if (!person || !rows.length || !rows.every((row) => list.rows.includes(row))) return;
  const suggested = usual()?.id ? usual().id === person.id : null;
  seen.set(person.id, { ...person, create: undefined });
  return decide(`${count(size(rows), "mention")} → ${person.name}`, rows, [
    labelling(person, rows.flatMap(marked), { suggested }),
  ]);
}

const find = onTicked(async (rows) =>
  assign(await pickPerson("Who is this?", { name, known: [...seen.values()] }), rows),
);

const create = onTicked(async (rows) => {
  const typed = await askText("New person", "Their name. Two people may have the same one.", bestName(rows), "Create");
  if (typed) await assign(newPerson(typed), rows);
});

const accept = onTicked((rows) => {
  if (!usual()) return find();
  return assign(usual() === "new" ? newPerson(bestName(rows)) : usual());
});

const createEach = onTicked((rows) =>
  decide(
    count(rows.length, "new person", "new people"),
    rows,
    rows.map((row) => labelling(newPerson(bestName([row])), marked(row))),
  ),
);

const skip = (rows) =>
  decide(`Skipped ${count(size(rows), "mention")}`, rows, [{ kind: "skip", mentions: rows.flatMap(offered) }]);

async function applyToGroup() {
  const { group } = view;
  if (!group) return toast("This is offered once a varied sample of a very large group has been read.");
  const { mentions } = await get(`${path}/groups/${encodeURIComponent(group.token)}`);
  const message = `${count(mentions.length, "mention")} will be labelled without being read. Audits and the report count them as unread.`;
  if (!(await confirmed("Apply to the rest of this group?", message, "Apply"))) return;
  const decision = { kind: "label", entity: group.entity, mentions, channel: "name", suggested: true, unread: true };
  session.act(`${count(mentions.length, "unread mention")} labelled`, [decision]);
  await session.load();
}

async function closeName() {
  const message = `${count(view.remaining, "mention is", "mentions are")} still undecided. People with one mention so far will be discarded.`;
  if (view.remaining && !(await confirmed(`Close ${name} early?`, message, "Close the name"))) return;
  if (await send({ kind: "close", name }).saved) location.assign(`/people?name=${encodeURIComponent(name)}`);
}

bindKeys([
  { keys: ["Enter"], does: "The ticked rows are the highlighted person", hint: "accept", run: accept },
  {
    keys: DIGITS,
    shown: ["1–9"],
    does: "The ticked rows are that person",
    hint: "choose",
    run: onTicked((_, key) => assign(view.people[key - 1])),
  },
  {
    keys: DIGITS.map((digit) => `shift+${digit}`),
    shown: ["shift", "1–9"],
    does: "This row alone is that person",
    run: (key) => list.current && assign(view.people[key.at(-1) - 1], [list.current]),
  },
  { keys: ["/"], does: "Find the person by typing", hint: "find", run: find },
  { keys: ["n"], does: "The ticked rows are one new person", hint: "new", run: create },
  { keys: ["e"], does: "Each ticked row is a different new person", hint: "each new", run: createEach },
  ...list.keys(),
  { keys: ["s"], does: "Skip the ticked rows: no person, or cannot be told", hint: "skip", run: onTicked(skip) },
  { keys: ["x"], does: "Skip this row alone", hint: "skip row", run: () => list.current && skip([list.current]) },
  { keys: ["g"], does: "Apply the label to the rest of a very large group", run: applyToGroup },
  { keys: ["u"], does: "Undo", hint: "undo", run: () => session.undo() },
  { keys: ["c"], does: "Close the name", run: closeName },
]);

document.addEventListener("click", ({ target }) => {
  const action = { close: closeName, group: applyToGroup, reload: () => session.load() }[
    target.closest("[data-action]")?.dataset.action
  ];
  action?.();
});

byId("suggestions").addEventListener("change", ({ target }) => {
  target.blur();
  send({ kind: "suggestions", name, shown: target.checked });
  session.load();
});

session.load();
