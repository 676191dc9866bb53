/** Keeps two runs ticked at most, and asks before a form that deletes. */
import { confirmed } from "./lib/dialogs.js";

const compare = document.querySelector("#compare button");
const boxes = [...document.querySelectorAll("#compare input[name=run]")];
let ticked = [];

function keepLastTwo() {
  ticked = [...new Set([...ticked, ...boxes])].filter((box) => box.checked);
  while (ticked.length > 2) ticked.shift().checked = false;
  if (compare) compare.disabled = ticked.length !== 2;
}

for (const box of boxes) box.addEventListener("change", keepLastTwo);
addEventListener("pageshow", keepLastTwo);

for (const form of document.querySelectorAll("form[data-confirm]")) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (await confirmed("Are you sure?", form.dataset.confirm, event.submitter.textContent)) form.submit();
  });
}
