// The personalization page. Every edit stays in the one form until Save.

const editor = document.getElementById("editor");
const tabs = [...editor.querySelectorAll("[role=tab]")];
const trouble = document.getElementById("trouble");

function showTab(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = String(tab === chosen);
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  editor.elements.tab.value = chosen.value.replace("tab:", "");
}

for (const tab of tabs) {
  tab.addEventListener("click", (event) => {
    event.preventDefault();
    showTab(tab);
  });
  tab.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const next = tabs.at((tabs.indexOf(tab) + step) % tabs.length);
    next.focus();
    showTab(next);
  });
}

// A link in the list of problems may lead into the other tab or a closed row.
editor.addEventListener("click", (event) => {
  const link = event.target.closest("[role=alert] a[href^='#']");
  const control = link && document.getElementById(link.hash.slice(1));
  if (!control) return;
  event.preventDefault();
  const panel = control.closest("[role=tabpanel]");
  if (panel) showTab(document.getElementById(panel.getAttribute("aria-labelledby")));
  control.closest("details")?.toggleAttribute("open", true);
  control.focus();
});

// The server is told which rows are open, so that they stay so.
editor.addEventListener(
  "toggle",
  ({ target }) => target.querySelector("[name=open]")?.toggleAttribute("disabled", !target.open),
  true,
);

// A new field's key follows its label until someone types a key.
editor.addEventListener("input", ({ target }) => {
  const control = (name) => target.closest(".field-row")?.querySelector(`[name$='-${name}']`);
  const key = control("key");
  if (target === key) key.dataset.suggested = "";
  if (target !== control("label") || control("saved_key").value) return;
  if (key.value && key.value !== key.dataset.suggested) return;
  const plain = target.value.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const words = plain.match(/[a-z][a-z0-9]*|(?<=[a-z].*)[0-9]+/g) ?? [];
  key.value = key.dataset.suggested = words.join("_").slice(0, 60);
});

document.getElementById("trying").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.target.tagName !== "INPUT") return;
  event.preventDefault(); // it would otherwise save
  document.getElementById("try").click();
});

editor.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.parameters.csrfmiddlewaretoken = currentCsrfToken();
});

// A sign-in page or an error must never be swapped in over someone's edits.
editor.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const isOurs = new URL(detail.xhr.responseURL).pathname === location.pathname;
  trouble.hidden = detail.shouldSwap = isOurs && detail.xhr.status === 200;
});

// While the list is on its way back, anything typed into it would be lost.
editor.addEventListener("htmx:beforeRequest", ({ detail }) => {
  if (detail.target.id === "field-list") detail.target.inert = true;
});
document.body.addEventListener("htmx:afterRequest", ({ detail }) => {
  document.getElementById("field-list").inert = false;
  if (!detail.successful) trouble.hidden = false;
});

editor.addEventListener("htmx:afterSettle", ({ target }) => {
  if (target.id !== "field-list") return;
  editor.toggleAttribute("data-dirty", true);
  (target.querySelector("[autofocus]") ?? document.getElementById("declared")).focus();
});
