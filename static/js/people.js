/** Points out people who may be one, once the list itself is on screen. */
import { get } from "./lib/api.js";
import { byId, fill, h, number } from "./lib/dom.js";

const link = (person) => [
  h("a", { href: `/people/${person.id}/mentions` }, person.name),
  ` (${number(person.mentions)})`,
];

function line({ a, b, reason }) {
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
    ),
  );
}

const { pairs } = await get("duplicates");
fill(byId("duplicate-count"), number(pairs.length));
fill(byId("duplicate-list"), pairs.map(line));
byId("duplicates").hidden = !pairs.length;
