/** A reviewer's screen: the two answers side by side. */
import { get, post, randomId } from "../lib/api.js";
import { toast } from "../lib/dialogs.js";
import { byId, count, number } from "../lib/dom.js";
import { bindKeys } from "../lib/keys.js";
import {
  chosenRows,
  isBusy,
  numberKeys,
  path,
  rowKeys,
  showOptions,
  showRows,
  showTrouble,
  whileBusy,
} from "./desk.js";

let shown;
const settled = [];

async function load(dispute = 0) {
  shown = await get(`${path}/disputes`, { dispute });
  const option = (side, at) => ({
    key: String(at + 1),
    title: side.title,
    note: side.given_by,
    person: side.person,
    run: () => settle(side.answer),
  });
  showRows(shown.rows);
  showOptions(`Which is right? The gold now has: ${shown.gold_title}`, shown.sides.map(option));
  byId("standing").textContent = shown.disputes
    ? `${count(shown.remaining, "mention")} left · group ${number(shown.dispute + 1)} of ${number(shown.disputes)}`
    : "";
}

/** The screen is drawn again also after a refusal, as that means that it was out of date. */
function act(work, dispute = shown?.dispute) {
  if (isBusy()) return;
  showTrouble("");
  whileBusy(() => work().finally(() => load(dispute)));
}

function settle(answer) {
  const [id, rows] = [randomId(), chosenRows().map(({ row }) => row)];
  act(async () => {
    await post(`${path}/settlements`, { id, rows, answer, first: shown.first, gold: shown.gold });
    settled.push(id);
  });
}

function undo() {
  if (!settled.length) return toast("Nothing was settled on this visit. Earlier decisions are undone in History.");
  act(async () => {
    await post("decisions", { id: randomId(), kind: "undo", decision: settled.at(-1) });
    settled.pop();
  });
}

const turn = (step) => act(async () => {}, (shown?.dispute ?? 0) + step);

bindKeys([
  numberKeys,
  ...rowKeys,
  { keys: ["l", "ArrowRight"], shown: ["l"], does: "Leave this group for later", hint: "later", run: () => turn(1) },
  { keys: ["h", "ArrowLeft"], shown: ["h"], does: "Back to the group before", run: () => turn(-1) },
  { keys: ["u"], does: "Undo your last settlement", hint: "undo", run: undo },
]);
whileBusy(load);
