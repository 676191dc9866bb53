/** Points out people who may be one, once the list itself is on screen. */
import { get } from "./lib/api.js";
import { byId, fill, h, number } from "./lib/dom.js";
import { allSaved, send } from "./lib/outbox.js";
import { renderExcerpt } from "./lib/posts.js";

const MOST_SHOWN = 50;

const link = (person) => [
  h("a", { href: `/people/${person.id}/mentions` }, person.name),
  ` (${number(person.mentions)})`,
  samples[person.id] && h("div", { class: "sample muted small" }, renderExcerpt(samples[person.id])),
];

function dismiss(pair) {
  send({ kind: "distinct", entity: pair.a.id, other: pair.b.id });
  pairs.splice(pairs.indexOf(pair), 1);
  draw();
}

function line(pair) {
  const { a, b, reason } = pair;
  const [kept, gone] = a.mentions >= b.mentions ? [a, b] : [b, a];
  const decision = JSON.stringify({ kind: "merge", entity: gone.id, into: kept.id, size: gone.mentions });
  const question = `${gone.name} will become part of ${kept.name}. History can undo it.`;
  return h(
    "tr",
    {},
    h("td", {}, link(kept)),
    h("td", {}, link(gone)),
    h("td", { class: "muted" }, reason),
    h(
      "td",
      { class: "num" },
      h("button", { class: "small", "data-decision": decision, "data-confirm": question }, "Merge"),
      " ",
      h("button", { class: "small", onclick: () => dismiss(pair) }, "Not the same"),
    ),
  );
}

function draw() {
  const shown = pairs.length > MOST_SHOWN ? `the likeliest ${MOST_SHOWN} of ` : "";
  fill(byId("duplicate-count"), shown + number(pairs.length));
  fill(byId("duplicate-list"), pairs.slice(0, MOST_SHOWN).map(line));
  byId("duplicates").hidden = !pairs.length;
}

await allSaved();
const called = byId("duplicates").dataset.people?.split(","); // set on the page of one name
const among = byId("duplicates").dataset.among?.split(","); // those to hunt, whose pairs the Hunts page counts
const pairs = (await get("duplicates")).pairs
  .filter(({ a, b }) => !called || called.includes(a.id) || called.includes(b.id))
  .filter(({ a, b }) => !among || (among.includes(a.id) && among.includes(b.id)));
const ids = [...new Set(pairs.slice(0, 2 * MOST_SHOWN).flatMap(({ a, b }) => [a.id, b.id]))].join();
const { people } = ids ? await get("people/matching", { ids, limit: 4 * MOST_SHOWN }) : { people: [] };
const samples = Object.fromEntries(people.map((person) => [person.id, person.sample]));
// After a name is closed is the time to merge: before the hunts begin.
byId("duplicates").open = location.hash === "#duplicates" || Boolean(called);
draw();
