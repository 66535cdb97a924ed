// Uploads files one at a time, and keeps the table of documents current while they are read.

const table = document.getElementById("documents");
const form = document.querySelector("[data-uploads]");
let timer;

async function refresh() {
  clearTimeout(timer);
  const response = await fetch(table.dataset.source + location.search, { redirect: "manual" }).catch(() => null);
  if (response?.ok) {
    const focused = table.contains(document.activeElement) && document.activeElement.id;
    table.innerHTML = await response.text();
    if (focused) document.getElementById(focused)?.focus();
  }
  watch();
}

function watch() {
  clearTimeout(timer);
  if (table?.querySelector("[data-unfinished]")) timer = setTimeout(refresh, 1500);
}

function send(file, label, onProgress) {
  const body = new FormData();
  body.append("csrfmiddlewaretoken", currentCsrfToken());
  body.append("label", label);
  body.append("file", file);
  return new Promise((resolve, reject) => {
    // Unlike fetch, this reports how much has been sent.
    const request = new XMLHttpRequest();
    request.open("POST", form.action);
    request.setRequestHeader("Accept", "application/json");
    request.upload.onprogress = (event) => onProgress(Math.round((100 * event.loaded) / event.total));
    request.onerror = () => reject(new Error("It could not be sent. Check the connection; a folder cannot be dropped."));
    request.onload = () => {
      try {
        const answer = JSON.parse(request.responseText);
        answer.error ? reject(new Error(answer.error.message)) : resolve(answer);
      } catch {
        reject(new Error("It was refused. Reload the page, and try again."));
      }
    };
    request.send(body);
  });
}

let queue = Promise.resolve();
let waiting = 0;

function upload(files) {
  const list = document.getElementById("uploads");
  const label = form.elements.label.value;
  for (const file of files) {
    const row = document.createElement("li");
    const [name, state] = ["grow", "soft small"].map((className) =>
      row.appendChild(Object.assign(document.createElement("span"), { className })),
    );
    [name.textContent, state.textContent] = [file.name, "Waiting"];
    list.append(row);
    list.hidden = false;
    waiting += 1;
    queue = queue.then(async () => {
      try {
        if (file.size > Number(form.dataset.mostBytes)) throw new Error("It is over the size limit.");
        const { news, is_new: isNew } = await send(file, label, (percent) => (state.textContent = `Sending, ${percent}%`));
        state.textContent = `It was ${news}.`;
        if (isNew) row.remove();
        list.hidden = !list.children.length;
        await refresh();
      } catch (error) {
        [state.className, state.textContent] = ["problem small", error.message];
      }
      waiting -= 1;
    });
  }
}

if (form) {
  form.elements.file.addEventListener("change", ({ target }) => {
    upload([...target.files]);
    target.value = "";
  });
  // On the whole page, since a file dropped beside the box would replace the page.
  for (const kind of ["dragover", "dragleave", "drop"]) {
    addEventListener(kind, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      form.toggleAttribute("data-over", kind === "dragover");
      if (kind === "drop") upload([...event.dataTransfer.files]);
    });
  }
  addEventListener("beforeunload", (event) => waiting && event.preventDefault());
}
watch();
