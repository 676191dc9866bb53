/**
 * On every page: what is done before the page's modules have run waits for them.
 * The page is drawn first, so a button would do nothing, and a form that deletes would not ask.
 * This is no module, because it must run before anything is drawn.
 */
{
  const loading = new AbortController();
  const edits = [];
  let command = null; // only the last: one who gets no response clicks again

  const whileLoading = (type, listener) => addEventListener(type, listener, { capture: true, signal: loading.signal });
  const hold = (event, later) => {
    event.preventDefault();
    event.stopImmediatePropagation();
    command = later;
  };

  whileLoading("click", (event) => {
    const button = event.target.closest("button");
    if (button) hold(event, () => button.click());
  });
  whileLoading("submit", (event) => hold(event, () => event.target.requestSubmit(event.submitter)));
  for (const type of ["input", "change"]) {
    whileLoading(type, (event) => {
      event.stopImmediatePropagation();
      edits.push([event.target, type]);
    });
  }

  // Modules run before this event, up to their first await.
  addEventListener("DOMContentLoaded", () => {
    loading.abort();
    for (const [field, type] of edits) field.dispatchEvent(new Event(type, { bubbles: true }));
    command?.();
  });
}
