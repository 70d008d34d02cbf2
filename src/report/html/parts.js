"use strict";
// Folding and sorting, on every page. Without scripts, everything is simply shown.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const count = (amount, noun) => `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
const element = (name, properties) => Object.assign(document.createElement(name), properties);
function holding(name, properties, children) {
  const parent = element(name, properties);
  parent.append(...children);
  return parent;
}
document.documentElement.className = "scripts";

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

// A printout has the lists that are closed, too.
addEventListener("beforeprint", () => {
  const closed = all("details:not([open]):not(.scripted)");
  closed.forEach((list) => (list.open = true));
  addEventListener("afterprint", () => closed.forEach((list) => (list.open = false)), { once: true });
});
