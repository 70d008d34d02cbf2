// The pages that are not found: those of an item that are left to decide on, and all in one table.

for (const task of all(".task:has(.undecided):has(.row:not(.undecided))")) {
  const labels = [`Show the ${all(".undecided", task).length.toLocaleString("en")} to decide on`, "Show all again"];
  const button = element("button", { type: "button", className: "to-decide", textContent: labels[0] });
  task.querySelector(".advice").append(" ", button);
  button.addEventListener("click", () => {
    button.textContent = labels[Number(task.classList.toggle("deciding"))];
    unfold(task.querySelector(".undecided"));
  });
}

function lineOf(row) {
  const place = row.closest(".task").querySelector(".place").textContent;
  const link = holding("a", { href: `#${row.id}` }, [row.querySelector("code").cloneNode(true)]);
  const figure = (textContent) => element("td", { className: "n", textContent });
  const figures = [place, row.cells[1].textContent, row.querySelector(".landings")?.textContent ?? "0"].map(figure);
  return holding("tr", { className: "line" }, [holding("td", {}, [link]), ...figures, ...all(".date", row).map((it) => it.cloneNode(true))]);
}

// It is filled only when it is opened, since it doubles the page.
const allDead = byId("all-dead");
if (all(".task.dead").length < 2) allDead.remove();
allDead.hidden = false;
allDead.addEventListener("toggle", () => {
  allDead.querySelector("tbody").append(...all(".task.dead .row").map(lineOf));
  all("th", allDead).forEach(makeSortable);
}, { once: true });
