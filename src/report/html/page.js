// The report's data, copying and the CSV.

const data = JSON.parse(byId("data").textContent);

function decoded(text) {
  return text.replace(/(%[0-9a-f]{2})+/gi, (escapes) => {
    const bytes = escapes.slice(1).split("%").map((hex) => parseInt(hex, 16));
    return new TextDecoder().decode(new Uint8Array(bytes));
  });
}

// A URL with its letters as letters. Each part runs in its own direction, and the parts from left to right.
function codeOf(url) {
  const letters = url.replace(/(%[89a-f][0-9a-f])+/gi, (escapes) => (/^[\p{L}\p{N}\p{M}\u200c،؛؟۔«»׳״־]+$/u.test(decoded(escapes)) && decoded(escapes) !== "\u200c" ? decoded(escapes) : escapes));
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
