// Every page works without this. It adds sign-in links, local times, upload progress and live jobs.
"use strict";
const find = (selector, root = document) => root.querySelector(selector);

function takeToken() {
  if (!location.hash.startsWith("#tt_")) return;
  if (find("#sign-in")) find("#sign-in").elements.token.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname + location.search);
}
takeToken();
addEventListener("hashchange", takeToken);

const clock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
function localise(root) {
  for (const time of root.querySelectorAll("time")) time.textContent = clock.format(new Date(time.dateTime));
}
localise(document);

addEventListener("keydown", (event) => {
  const search = find("input[type=search]");
  if (event.key !== "/" || event.ctrlKey || event.metaKey || !search || event.target.matches("input, select, textarea")) return;
  event.preventDefault();
  search.focus();
  search.select();
});

// A letter presses the button that names it. Only one does, since the page is then out of date.
let pressed = false;
addEventListener("pageshow", () => (pressed = false));
addEventListener("keydown", (event) => {
  if (pressed || event.repeat || event.ctrlKey || event.metaKey || event.altKey || !/^[a-z]$/i.test(event.key)) return;
  const button = find(`[aria-keyshortcuts="${event.key.toLowerCase()}"]`);
  if (!button || event.target.matches("input, select, textarea")) return;
  pressed = true;
  button.click();
});

const tickAll = find("#tick-all");
if (tickAll) {
  tickAll.hidden = false;
  tickAll.onchange = () => tickAll.form.querySelectorAll("[name=terms]").forEach((box) => (box.checked = tickAll.checked));
}

async function refresh() {
  const answer = await fetch(location.href).catch(() => null);
  if (!answer?.ok) return;
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
  localise(fresh);
  for (const part of document.querySelectorAll("[data-live]")) {
    const now = fresh.getElementById(part.id);
    if (now && !now.isEqualNode(part) && !part.contains(document.activeElement)) part.replaceWith(now);
  }
}
if (find("[data-live]")) {
  let ticks = 0;
  const tick = async () => {
    if (!document.hidden && (find("[data-busy]") || ++ticks % 10 === 0)) await refresh().catch(() => {});
    setTimeout(tick, 1500);
  };
  setTimeout(tick, 1500);
}

// How the files will be read shows as soon as they are chosen, unless sending them twice would be slow.
let previews = 0;
find("#upload")?.addEventListener("change", async ({ currentTarget: form }) => {
  const files = [...form.elements.files.files], asked = ++previews;
  if (!files.length || files.reduce((sum, file) => sum + file.size, 0) > 20 * 2 ** 20) return find("#preview").replaceChildren();
  const answer = await fetch("/batches/preview", { method: "POST", body: new FormData(form) }).then((got) => got.text(), () => "");
  const fresh = new DOMParser().parseFromString(answer, "text/html").getElementById("preview");
  if (asked === previews) find("#preview").replaceChildren(...(fresh?.children ?? []));
});

find("#upload")?.addEventListener("submit", (event) => {
  if (event.submitter?.hasAttribute("formaction")) return;
  event.preventDefault();
  const form = event.target, bar = find("progress", form), notice = find("[role=alert]", form);
  const show = (sending, cause) => {
    bar.parentElement.hidden = !sending;
    find("button", form).disabled = sending;
    notice.hidden = !cause;
    notice.textContent = cause ?? "";
  };
  const most = form.dataset.megabytes;
  if ([...form.elements.files.files].reduce((sum, file) => sum + file.size, 0) > most * 2 ** 20) {
    return show(false, `An upload may have ${most} MB. Split it, or use termtide ingest.`);
  }
  // fetch() does not tell how much has been sent.
  const request = new XMLHttpRequest();
  request.open("POST", "/api/batches");
  request.responseType = "json";
  request.upload.onprogress = (sent) => (bar.value = sent.loaded / sent.total);
  request.onloadend = () => {
    if (request.status !== 202) return show(false, request.response?.detail ?? "The upload did not get through.");
    show(false);
    form.reset();
    form.dispatchEvent(new Event("change"));
    refresh();
  };
  show(true);
  request.send(new FormData(form));
});
