/** Acts on the ticked labels of a person, or on skipped mentions. */
import { get } from "../lib/api.js";
import { askText, toast } from "../lib/dialogs.js";
import { byId, fill, h } from "../lib/dom.js";
import { send } from "../lib/outbox.js";
import { newPerson, pickPerson } from "../lib/picker.js";
import { renderPost } from "../lib/posts.js";
import { labelling } from "../lib/session.js";

const { was } = byId("mentions").dataset;
const boxes = () => [...document.querySelectorAll("input[data-mentions]")];

const decisions = {
  unlabel: (mentions) => ({ kind: "unlabel", mentions }),
  reject: (mentions) => ({ kind: "reject", entity: was, mentions }),
  async move(mentions) {
    const other = await pickPerson("Who are these?", { exclude: was });
    return other && labelling(other, mentions);
  },
  async split(mentions) {
    const name = await askText("Split off a new person", "Their name", "", "Split");
    return name && { kind: "split", entity: was, mentions, into: newPerson(name).id, name };
  },
};

document.addEventListener("click", async ({ target }) => {
  const make = decisions[target.closest("[data-action]")?.dataset.action];
  if (!make) return;
  const ticked = boxes().filter((box) => box.checked);
  if (!ticked.length) return toast("First tick the mentions.");
  const mentions = ticked
    .flatMap((box) => JSON.parse(box.dataset.mentions))
    .map(({ doc, start, end }) => ({ doc, start, end, was }));
  const decision = await make(mentions);
  if (decision && (await send(decision).saved)) location.reload();
});

byId("tick-all")?.addEventListener("change", ({ target }) => {
  for (const box of byId("mentions").querySelectorAll("input[data-mentions]")) box.checked = target.checked;
});

if (byId("outliers")) {
  const { outliers } = await get(`entities/${was}/hunt`);
  const line = ({ text, mentions, why }) =>
    h(
      "label",
      { class: "check" },
      h("input", { type: "checkbox", "data-mentions": JSON.stringify(mentions) }),
      h("span", {}, renderPost(text, [mentions[0]]), " ", h("span", { class: "badge warning" }, why)),
    );
  fill(byId("outlier-list"), outliers.map(line));
  byId("outliers").hidden = !outliers.length;
}
