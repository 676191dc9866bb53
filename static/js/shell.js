/** On every page: sends what an earlier visit left unsaved, and runs the buttons that carry a decision. */
import { ApiError } from "./lib/api.js";
import { confirmed, toast } from "./lib/dialogs.js";
import { send } from "./lib/outbox.js";

document.addEventListener("click", async (event) => {
  const button = event.target.closest("button[data-decision]");
  if (!button) return;
  const { decision, confirm, next } = button.dataset;
  if (confirm && !(await confirmed("Are you sure?", confirm, button.textContent))) return;
  button.disabled = true;
  await send(JSON.parse(decision)).saved.then((receipt) => {
    if (receipt && next) location.assign(next);
    else if (receipt) location.reload();
    else button.disabled = false;
  });
});

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof ApiError)) return;
  event.preventDefault();
  toast(event.reason.message, 6);
});
