// Small improvements to pages that already work without them.

document.addEventListener("click", async (event) => {
  const target = (selector) => event.target.closest(selector);

  const risky = target("[data-confirm]");
  if (risky && !confirm(risky.dataset.confirm)) event.preventDefault();

  const menu = target("[data-menu]");
  if (menu) menu.ariaExpanded = String(menu.ariaExpanded !== "true");

  const copy = target("[data-copy]");
  if (copy) {
    const code = copy.parentElement.querySelector("code");
    getSelection().selectAllChildren(code);
    // The clipboard is missing on plain HTTP, where the selection is the next best thing.
    await navigator.clipboard?.writeText(code.textContent);
    copy.textContent = navigator.clipboard ? "Copied" : "Selected";
  }
});

for (const form of document.querySelectorAll("[data-guarded]")) {
  let isSubmitting = false;
  form.addEventListener("input", (event) => {
    if (event.target.closest("aside")) return;
    form.toggleAttribute("data-dirty", true);
    form.dispatchEvent(new Event("edited"));
  });
  form.addEventListener("submit", () => (isSubmitting = true));
  addEventListener("pageshow", () => (isSubmitting = false));
  addEventListener("beforeunload", (event) => {
    if (form.hasAttribute("data-dirty") && !isSubmitting) event.preventDefault();
  });
}

document.querySelector("[data-focus]")?.focus();
