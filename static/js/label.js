/** Step 2 of the protocol: who is each mention of a name? */
import { get } from "./lib/api.js";
import { confirmed, toast } from "./lib/dialogs.js";
import { byId, count, fill, h, number, onAction } from "./lib/dom.js";
import { showEnding } from "./lib/loading.js";
import { send } from "./lib/outbox.js";
import { mentionsIn } from "./sheet/answers.js";
import { SheetScreen } from "./sheet/screen.js";

const { name } = byId("labelling").dataset;
const path = `names/${encodeURIComponent(name)}`;
const peoplePage = `/people?${new URLSearchParams({ name })}`;

let figures = null; // they come with the first sheet

const screen = new SheetScreen({
  name,
  request: () => [`${path}/sheet`],
  onSheet(sheet) {
    drawFigures(sheet);
    if (!sheet.rows.length) showEnding(sheet.remaining ? "held" : sheet.total ? "finished" : "absent");
  },
  onAccept(rows) {
    const remaining = Math.max(0, figures.remaining - mentionsIn(rows.filter((row) => !row.added)));
    drawFigures({ ...figures, remaining, group: null });
  },
});

function drawFigures(sheet) {
  figures = sheet;
  const { total, remaining, group } = sheet;
  byId("progress").max = Math.max(1, total);
  byId("progress").value = total - remaining;
  byId("counted").textContent = total ? `${number(total - remaining)} of ${count(total, "mention")}` : "";
  byId("group").hidden = !group;
  if (!group) return;
  byId("group-text").textContent =
    `A varied sample of this spelling was all ${sheet.people[group.entity]?.name ?? "one person"}.`;
  fill(byId("group-button"), h("kbd", {}, "w"), ` Label the remaining ${number(group.size)} unread`);
}

async function labelUnread() {
  const group = figures?.group;
  if (!group) return toast("This is offered once a varied sample of a very large group has been read.");
  const { mentions } = await get(`${path}/groups/${encodeURIComponent(group.token)}`);
  const message = `${count(mentions.length, "mention")} will be labelled without being read. Audits and the report count them as unread.`;
  if (!(await confirmed("Label the rest of this group?", message, "Label them"))) return;
  const decision = { kind: "label", entity: group.entity, mentions, channel: "name", suggested: true, unread: true };
  screen.steps.send(`${count(mentions.length, "unread mention")} labelled`, decision);
  await screen.load();
}

async function closeName() {
  const open = figures ? `${count(figures.remaining, "mention is", "mentions are")} still` : "Mentions may still be";
  const message = `${open} undecided. People with one mention so far will be discarded.`;
  if (figures?.remaining !== 0 && !(await confirmed(`Close ${name} early?`, message, "Close the name"))) return;
  if (await send({ kind: "close", name }).saved) location.assign(peoplePage);
}

onAction({ close: closeName, group: labelUnread, reload: () => screen.load() });

byId("suggestions").addEventListener("change", ({ target }) => {
  target.blur();
  send({ kind: "suggestions", name, shown: target.checked });
  screen.load();
});

screen.bindKeys([
  { keys: ["w"], does: "Label the whole rest of a very large group, unread", run: labelUnread },
  "closed" in byId("labelling").dataset
    ? { keys: ["c"], does: "Go to the name's people", run: () => location.assign(peoplePage) }
    : { keys: ["c"], does: "Close the name", run: closeName },
]);
screen.load();
