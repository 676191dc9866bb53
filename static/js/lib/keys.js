import { modal } from "./dialogs.js";
import { byId, fill, h } from "./dom.js";

const NAMES = { " ": "space", Enter: "enter", Escape: "esc", ArrowDown: "↓", ArrowUp: "↑" };

const shown = (binding) => (binding.shown ?? binding.keys).map((key) => [h("kbd", {}, NAMES[key] ?? key), " "]);

/** Digits go by their place on the keyboard, so that shift+1 and a French layout work too. */
function pressed(event) {
  const digit = /^Digit(\d)$/.exec(event.code)?.[1];
  if (digit) return event.shiftKey ? `shift+${digit}` : digit;
  return event.key;
}

function belongsToTarget(event) {
  if (event.target.closest("dialog, textarea, select, input:not([type=checkbox])")) return true;
  return ["Enter", " "].includes(event.key) && event.target.closest("a, button, summary, input") !== null;
}

/**
 * One table drives the handlers, the help and the bar `#key-bar`. A binding is
 * `{keys, does, run(key), shown?, hint?, repeats?}`; one with a `hint` gets a button in the bar.
 */
export function bindKeys(bindings) {
  const help = () =>
    modal("Keys", (close) => [
      h(
        "table",
        {},
        bindings.map((binding) => h("tr", {}, h("td", { class: "nowrap" }, shown(binding)), h("td", {}, binding.does))),
      ),
      h("div", { class: "row" }, h("button", { onclick: () => close() }, "Close")),
    ]);
  const all = [...bindings, { keys: ["?"], run: help }];

  document.addEventListener("keydown", (event) => {
    const altGraph = event.getModifierState("AltGraph");
    if ((!altGraph && (event.ctrlKey || event.metaKey || event.altKey)) || belongsToTarget(event)) return;
    // A sign that is typed on a digit's key, such as / on a German layout, keeps its meaning.
    const key = [event.key, pressed(event)].find((name) => all.some((binding) => binding.keys.includes(name)));
    const binding = all.find(({ keys }) => keys.includes(key));
    if (!binding) return;
    event.preventDefault();
    // A held key must not decide batches that nobody has read.
    if (!event.repeat || binding.repeats) binding.run(key);
  });

  byId("show-keys").hidden = false;
  byId("show-keys").addEventListener("click", help);
  const button = (binding) => {
    const onclick = (event) => {
      event.currentTarget.blur();
      binding.run(binding.keys[0]);
    };
    return h("button", { class: "quiet", type: "button", onclick }, shown(binding), binding.hint);
  };
  if (byId("key-bar")) fill(byId("key-bar"), bindings.filter((binding) => binding.hint).map(button));
}
