// Every page works without this. It adds sign-in links, local times and live jobs, and keeps chosen files.
"use strict";
const find = (selector, root = document) => root.querySelector(selector);

// A refused form is answered at its own address, with the page that it was on.
if (document.body.dataset.address) history.replaceState(null, "", document.body.dataset.address);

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

// A chart that is too wide for the screen opens on its latest periods.
for (const chart of document.querySelectorAll(".trend")) chart.parentElement.scrollLeft = chart.parentElement.scrollWidth;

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
find("#upload")?.addEventListener("change", async ({ currentTarget: form, target }) => {
  if (target.dataset.column) takeColumn(form, target);
  // What was chosen for one file's columns says nothing of the next file's. What was typed stays.
  else if (target.type === "file") for (const field of form.querySelectorAll("[data-chosen]")) field.value = "";
  else delete target.dataset.chosen;
  showCause(form, null);
  const files = [...form.elements.files.files], asked = ++previews;
  if (!files.length || files.reduce((sum, file) => sum + file.size, 0) > 20 * 2 ** 20) return find("#preview").replaceChildren();
  const answer = await fetch("/batches/preview", { method: "POST", body: new FormData(form) }).then((got) => got.text(), () => "");
  const fresh = new DOMParser().parseFromString(answer, "text/html").getElementById("preview");
  if (asked !== previews) return;
  const unfolded = find("#preview details")?.open, focused = document.activeElement.dataset.column;
  find("#preview").replaceChildren(...(fresh?.children ?? []));
  if (unfolded) find("#preview details")?.setAttribute("open", "");
  for (const select of form.querySelectorAll("[data-column]")) {
    select.disabled = false;
    if (select.dataset.column === focused) select.focus();
  }
});

// Writes what a column of the preview is now taken for into the form's fields, which are what is sent.
function takeColumn(form, select) {
  const { column, role: former } = select.dataset, role = select.value;
  select.dataset.role = role;
  const write = (field, value) => (field.value = field.dataset.chosen = value);
  if (former && former !== "text") write(form.elements[`${former}_column`], "none");
  if (role && role !== "text") write(form.elements[`${role}_column`], column);
  if (former !== "text" && role !== "text") return;
  const texts = [...form.querySelectorAll("[data-role=text]")].map((one) => one.dataset.column);
  while (form.elements.text_column.length < texts.length) {
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "text_column" }));
  }
  form.elements.text_column.forEach((field, at) => write(field, texts[at] ?? ""));
}

// Sends a form, and gives the page that came back with the cause of a refusal. fetch() does not tell how much has been sent.
function send(form, action, submitter, onprogress) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("POST", action);
    request.upload.onprogress = onprogress;
    request.onloadend = () => {
      const page = new DOMParser().parseFromString(request.responseText, "text/html"), ok = request.status === 200;
      const cause = {
        0: "That did not get through. Check the connection, and try again.",
        401: "You are no longer signed in. Sign in again in another tab, and then send this once more.",
        413: "That is more than one upload may hold. Split it, or use the command line.",
      }[request.status] ?? find(".refusal, [role=alert]", page)?.textContent ?? "That did not work.";
      resolve({ page, ok, cause: ok ? null : cause, address: request.responseURL });
    };
    request.send(new FormData(form, submitter));
  });
}

// Shows or clears a form's refusal, and marks the fields that are marked on the page that came back.
function showCause(form, cause, page) {
  find(".refusal", form)?.remove();
  for (const field of form.querySelectorAll("[aria-invalid]")) field.ariaInvalid = null;
  for (const { name } of page?.querySelectorAll("[aria-invalid]") ?? []) {
    const field = find(`[name="${CSS.escape(name)}"]`, form);
    field?.setAttribute("aria-invalid", "true");
    field?.closest("details")?.setAttribute("open", "");
  }
  if (!cause) return;
  const notice = Object.assign(document.createElement("p"), { className: "notice bad refusal", role: "alert", textContent: cause });
  form.prepend(notice);
  notice.scrollIntoView({ block: "nearest" });
}

// No server can fill in a file. So a form with one is sent from here, and the file stays chosen.
addEventListener("submit", async (event) => {
  const { target: form, submitter } = event, inputs = [...form.querySelectorAll("[type=file]")];
  if (!inputs.length || submitter?.hasAttribute("formtarget")) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  const most = form.dataset.megabytes, bar = find("progress", form);
  if (inputs.flatMap((input) => [...input.files]).reduce((sum, file) => sum + file.size, 0) > most * 2 ** 20) {
    return showCause(form, `An upload may have ${most} MB. Split it, or use termtide ingest.`);
  }
  const action = new URL(submitter?.getAttribute("formaction") ?? form.getAttribute("action"), location).href;
  const busy = (sending) => {
    form.ariaBusy = sending ? "true" : null;
    if (bar) bar.parentElement.hidden = !sending;
  };
  busy(true);
  const { page, ok, cause, address } = await send(form, action, submitter, (sent) => bar && (bar.value = sent.loaded / sent.total));
  busy(false);
  showCause(form, cause, page);
  if (!ok) return;
  if (address !== action) return location.assign(address);
  localise(page);
  find("main").replaceWith(find("main", page));
  scrollTo(0, 0);
  for (const input of inputs) {
    const again = find(`form[action="${CSS.escape(form.getAttribute("action"))}"] [type=file][name="${CSS.escape(input.name)}"]`);
    if (again) again.files = input.files;
  }
});
