/** A person's details. Each field is saved as it is left. */
import { get, post } from "../lib/api.js";
import { askText, confirmed, modal, toast } from "../lib/dialogs.js";
import { byId, count, h, onAction } from "../lib/dom.js";
import { allSaved, send } from "../lib/outbox.js";
import { pickPerson } from "../lib/picker.js";

export const person = JSON.parse(byId("person").dataset.person);

const MOST_ALIASES = 500;
const LONGEST_ALIAS = 200;

const inputs = [...document.querySelectorAll("[data-field]")];
const typed = (input) =>
  input.dataset.field === "aliases"
    ? input.value
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean)
    : input.value;

/** A field that is being typed in is left alone, unless it is among `forced`. */
function draw(forced = {}) {
  byId("person-name").textContent = person.name;
  if (byId("wikidata-item")) {
    byId("wikidata-item").hidden = !person.wikidata;
    byId("wikidata-link").textContent = person.wikidata;
    byId("wikidata-link").href = `https://www.wikidata.org/wiki/${person.wikidata}`;
    if (person.wikipedia) byId("wikipedia-link").href = person.wikipedia;
  }
  for (const input of inputs) {
    if (input !== document.activeElement || input.dataset.field in forced)
      input.value = [person[input.dataset.field]].flat().join("\n");
  }
}

export async function edit(set) {
  const was = Object.fromEntries(Object.keys(set).map((field) => [field, person[field]]));
  Object.assign(person, set);
  draw();
  if (!(await send({ kind: "edit", entity: person.id, set, was }).saved)) {
    Object.assign(person, was);
    draw(set);
    await allSaved();
    Object.assign(person, await get(`entities/${person.id}`));
    draw(set);
  }
  document.dispatchEvent(new Event("dossier-saved"));
}

function aliasFault(aliases) {
  if (aliases.length > MOST_ALIASES) return `A person can have ${MOST_ALIASES} aliases.`;
  const long = aliases.some((alias) => [...alias].length > LONGEST_ALIAS);
  return long ? `Give one alias a line, of up to ${LONGEST_ALIAS} characters.` : "";
}

function save(input) {
  const { field } = input.dataset;
  if (field === "aliases") input.setCustomValidity(aliasFault(typed(input)));
  if (String(typed(input)) !== String(person[field]) && input.reportValidity()) edit({ [field]: typed(input) });
}

async function rename() {
  const name = await askText("Rename", "Name", person.name, "Rename");
  if (name && name !== person.name) await edit({ name });
}

async function merge() {
  await allSaved();
  const other = await pickPerson(`${person.name} is the same person as…`, { exclude: person.id, allowNew: false });
  const size = Number(byId("size").textContent.replaceAll(",", ""));
  const message =
    other && `${count(size, "mention")} of ${person.name} will move to ${other.name}. History can undo it.`;
  if (!other || !(await confirmed("Merge these two?", message, "Merge"))) return;
  if (await send({ kind: "merge", entity: person.id, into: other.id, size }).saved)
    location.assign(`/people/${other.id}/mentions`);
}

async function lookUp() {
  const why =
    "This sends the person's name to Wikidata, which asks for a way to contact you. Your email address or web page:";
  const contact = localStorage.wikidataContact ?? (await askText("Look up on Wikidata", why, "", "Look up"));
  if (!contact) return;
  toast("Asking Wikidata…", 20);
  const { matches } = await post("wikidata", { name: person.name, contact });
  localStorage.wikidataContact = contact;
  toast(matches.length ? "" : `Wikidata has nobody called ${person.name}.`);
  if (!matches.length) return;
  const match = await modal("Which one is it?", (close) => {
    const option = (one) =>
      h(
        "p",
        {},
        h("button", { class: "link", onclick: () => close(one) }, one.name || `${one.id}, which has no name`),
        " ",
        h("span", { class: "muted" }, one.description),
      );
    return [matches.map(option), h("div", { class: "row" }, h("button", { onclick: () => close() }, "None of these"))];
  });
  if (!match) return;
  const aliases = [...new Set([...person.aliases, match.name, ...match.aliases])].filter(
    (alias) => alias && alias !== person.name,
  );
  await edit({
    description: person.description || match.description,
    wikipedia: match.wikipedia || person.wikipedia,
    wikidata: match.id,
    aliases: aliases.slice(0, MOST_ALIASES),
  });
}

for (const input of inputs) {
  input.readOnly = false; // it was blank until now, so typing would have replaced what is stored
  input.addEventListener("change", () => save(input));
  input.addEventListener("keydown", ({ key }) => key === "Escape" && input.blur());
}
// A field that is still being typed in has had no change event when the tab closes.
addEventListener("pagehide", () => inputs.forEach(save));

onAction({ rename, merge, lookUp, unlink: () => edit({ wikidata: "" }) });
draw(person);
