// The little that htmx does not do. Everything hangs on the document, so it outlives swaps.
const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });

// Rows of a list are posted in the order in which they stand.
const markChanged = (element) => element.closest("[data-guard]")?.setAttribute("data-guard", "changed");
const rearranged = (element) => {
  markChanged(element);
  element.dispatchEvent(new Event("rearranged", { bubbles: true }));
};

on("click", "[data-remove]", (button) => {
  const list = button.closest(".list");
  button.closest(".row").remove();
  rearranged(list);
  list.querySelector(":scope > .adders > .button").focus();
});

on("click", "[data-move]", (button) => {
  const row = button.closest(".row");
  if (button.dataset.move === "up") row.previousElementSibling?.before(row);
  else row.nextElementSibling?.after(row);
  button.focus();
  rearranged(row);
});

on("htmx:afterSwap", ".rows", (rows, event) => {
  if (event.detail.requestConfig?.elt.matches("[data-add]")) {
    event.detail.requestConfig.elt.closest(".menu")?.removeAttribute("open");
    rows.lastElementChild.querySelector("input, textarea, select")?.focus();
  }
});

on("input", "[data-filter]", (box) => {
  for (const label of box.parentElement.querySelectorAll(".check")) {
    label.hidden = !label.textContent.toLowerCase().includes(box.value.toLowerCase());
  }
});

// Typing is not lost by leaving the page.
on("input", "[data-guard] [name]", markChanged);
on("submit", "[data-guard]", (form) => form.setAttribute("data-guard", ""));
addEventListener("beforeunload", (event) => {
  if (document.querySelector('[data-guard="changed"]')) event.preventDefault();
});

on("htmx:afterSwap", "dialog", (dialog) => {
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("textarea")?.focus();
});
on("click", "[data-close]", (button) => button.closest("dialog").close());

// A message that could not be sent is put back in its box.
on("htmx:beforeSend", "[data-composer]", (form) => form.reset());
on("htmx:afterRequest", "[data-composer]", (form, { detail }) => {
  if (!detail.successful) form.text.value ||= detail.requestConfig.parameters.text;
});
on("htmx:wsAfterMessage", "[ws-connect]:has([data-composer]:focus-within)", (live) =>
  live.querySelector("[data-composer]").scrollIntoView({ block: "nearest" }),
);

for (const button of document.querySelectorAll("[data-back]")) button.hidden = history.length < 2;
on("click", "[data-back]", () => history.back());
