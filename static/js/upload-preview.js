import { byId } from "./lib/dom.js";

const form = byId("choices");
const CHANGE_THE_COLUMNS = ["format", "encoding", "sheet", "no_header"];
let latest = 0;

/** Shows the preview for the current choices, and keeps the keyboard where it was. */
async function refresh(changed) {
  const turn = ++latest;
  const columnsHold = !CHANGE_THE_COLUMNS.includes(changed);
  const chosen = [...new FormData(form)].filter(([name, value]) => value && (columnsHold || !name.endsWith("_column")));
  const address = `?${new URLSearchParams(chosen)}`;
  const reply = await fetch(address).catch(() => null);
  const fresh = new DOMParser().parseFromString(reply?.ok ? await reply.text() : "", "text/html");
  if (turn !== latest) return;
  if (!fresh.getElementById("reading")) return location.assign(address); // that page says what went wrong
  const focused = document.activeElement.name;
  const wasOpen = form.querySelector("details")?.open;
  byId("reading").replaceWith(fresh.getElementById("reading"));
  if (wasOpen) form.querySelector("details")?.setAttribute("open", "");
  byId("start").disabled = fresh.getElementById("start").disabled;
  form.elements[focused]?.focus();
  history.replaceState(null, "", address);
}

form.addEventListener("change", (event) => {
  if (byId("reading").contains(event.target)) refresh(event.target.name);
});
