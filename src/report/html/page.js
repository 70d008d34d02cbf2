"use strict";
// Folding, sorting, copying and the CSV. Without scripts, everything is simply shown.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const count = (amount, noun) => `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
const element = (name, properties) => Object.assign(document.createElement(name), properties);
function holding(name, properties, children) {
  const parent = element(name, properties);
  parent.append(...children);
  return parent;
}
document.documentElement.className = "scripts";

function decoded(text) {
  return text.replace(/(%[0-9a-f]{2})+/gi, (escapes) => {
    const bytes = escapes.slice(1).split("%").map((hex) => parseInt(hex, 16));
    return new TextDecoder().decode(new Uint8Array(bytes));
  });
}

// A URL with its letters as letters. Each part runs in its own direction, and the parts from left to right.
function codeOf(url) {
  const letters = url.replace(/(%[89a-f][0-9a-f])+/gi, (escapes) => (/^[\p{L}\p{N}\p{M}\u200c]+$/u.test(decoded(escapes)) && decoded(escapes) !== "\u200c" ? decoded(escapes) : escapes));
  const parts = letters.split(/([/?&=])/).map((part) => (/[^ -~]/.test(part) ? element("bdi", { textContent: part }) : part));
  return holding("code", {}, parts);
}

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
}

// Where the clipboard is closed to a page, the text is selected instead.
async function copy(button, pre) {
  const label = (button.dataset.label ??= button.textContent);
  try {
    await navigator.clipboard.writeText(pre.textContent);
    button.textContent = "Copied";
  } catch {
    pre.closest("details")?.setAttribute("open", "");
    getSelection().selectAllChildren(pre);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected: now copy it";
  }
  setTimeout(() => (button.textContent = label), 3000);
}

for (const block of all(".robots")) {
  const button = block.querySelector("button");
  button.addEventListener("click", () => copy(button, block.querySelector("pre")));
}

// The style sheet shows this many rows of a folded list. A few more are not worth a button.
const FOLDED_ROWS = 10;
const MAX_UNFOLDED = 13;
const unfolders = new Map();
for (const list of all(".fold").filter((list) => list.children.length > MAX_UNFOLDED)) {
  const rows = list.children.length - (list.tHead ? 1 : 0);
  const button = element("button", { type: "button", className: "more", textContent: `Show all ${rows.toLocaleString("en")}` });
  (list.closest("table") ?? list).after(button);
  list.classList.add("folded");
  unfolders.set(list, () => {
    list.classList.remove("folded");
    button.remove();
  });
  button.addEventListener("click", () => {
    unfold(list);
    list.children[FOLDED_ROWS].querySelector("a, input")?.focus();
  });
}
const unfold = (row) => unfolders.get(row.closest(".folded"))?.();

function sort(heading) {
  const [body, column] = [heading.closest("table").tBodies[0], heading.cellIndex];
  const state = heading.getAttribute("aria-sort");
  const isAscending = state ? state === "descending" : column === 0;
  const valueOf = (cell) => (column === 0 ? cell.textContent : Number(cell?.dataset.value ?? cell?.textContent.replaceAll(",", "") ?? 0));
  const rows = [...body.rows].map((row) => [valueOf(row.cells[column]), row]);
  rows.sort(([a], [b]) => (isAscending ? 1 : -1) * (a < b ? -1 : a > b ? 1 : 0));
  body.append(...rows.map(([, row]) => row));
  all("th", heading.parentElement).forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", isAscending ? "ascending" : "descending");
}

function makeSortable(heading) {
  heading.replaceChildren(element("button", { type: "button", textContent: heading.textContent }));
  heading.addEventListener("click", () => sort(heading));
}
all(".sortable:has(tbody tr + tr) th").forEach(makeSortable);

// The cells come safe for a spreadsheet.
byId("csv").addEventListener("click", () => {
  const { groups, lines, omitted } = data.index;
  const file = location.protocol === "file:" ? location.pathname.split("/").pop() : location.origin + location.pathname;
  const rows = lines.map(([group, id, cells]) => {
    const [item, site, problem, advice] = groups[group];
    return [item, site, problem, ...cells, advice, id && byId(id) ? `${file}#${id}` : ""];
  });
  const header = "item,site,problem,url,new_url,confidence,hits,search_visits,linked_from,detail,what_to_do,link".split(",");
  const note = omitted > 0 ? [["", "", `${count(omitted, "more finding")} did not fit; the JSON report has everything`]] : [];
  const line = (cells) => header.map((_, at) => `"${(cells[at] ?? "").replaceAll('"', '""')}"`).join(",") + "\r\n";
  download("findings.csv", "\ufeff" + [header, ...rows, ...note].map(line).join(""));
});
