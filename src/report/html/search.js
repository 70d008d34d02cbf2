// Search. Its text is kept in the history, so that Back brings it back.

const MAX_UNLISTED = 50;
const search = byId("search");

// Persian is typed with or without its half-space, with either kind of digit, and with Arabic
// letters that look the same.
const ALIKE = { "\u200c": "", "ي": "ی", "ك": "ک" };
const plain = (text) => decoded(text).normalize("NFC").toLowerCase().replace(/[\u200cيك۰-۹٠-٩]/g, (c) => ALIKE[c] ?? c.charCodeAt(0) % 16);
const texts = new WeakMap();
function textOf(node) {
  if (!texts.has(node)) texts.set(node, plain(node.textContent));
  return texts.get(node) + " " + plain(node.querySelector("textarea")?.value ?? "");
}

const TAG = /^(utm_\w+|gclid|fbclid|msclkid)=/;

// What to look for, from the strictest reading on. A pasted URL may have gained tags, a query or a slash.
function readings(query) {
  const [, host, target] = query.match(/^(?:https?:\/\/)?(?:www\.)?([\w-]+(?:\.[\w-]+)+)(?::\d+)?(\/.*)$/i) ?? [];
  const url = (target ?? query).split("#")[0];
  const words = query.replace(/^https?:\/\/(www\.)?/i, "").split(/\s+/).map(plain);
  const asWords = { has: (text) => words.every((word) => text.includes(word)) };
  if (!url.startsWith("/")) return [asWords];
  const site = [...data.index.groups.map(([, site]) => site), ...data.live.pages.map(([site]) => site)].find((site) => site === host?.toLowerCase());
  const [path, pairs] = url.split(/\?(.*)/s);
  const untagged = pairs?.split("&").filter((pair) => !TAG.test(pair)).join("&");
  const bare = path.replace(/(.)\/$/, "$1");
  // Another query is another page, so with one the whole URL has to match.
  const wanted = pairs === undefined ? [url, bare] : [url, ...(untagged ? [`${path}?${untagged}`] : []), path, bare];
  const ends = (rest) => pairs === undefined || /^\/?(\s|$)/.test(rest);
  // Every URL has the home page's slash.
  const has = (word) => (text) => (word === "/" ? /^\s*\/(\s|$)/.test(text) : text.split(word).slice(1).some(ends));
  const asUrls = wanted.map((word) => ({ site, has: has(plain(word)), url: plain(word) }));
  return /\s/.test(url) ? [...asUrls, asWords] : asUrls;
}

// Hides what does not match. Returns what is left on the page, and what matches beyond it.
function narrow({ site, has, url: wanted }) {
  const isOfSite = (name) => !site || !name || name === site;
  const shown = [];
  for (const part of all(".part")) {
    const isWanted = isOfSite(part.querySelector(".site")?.textContent.replace(/:$/, ""));
    const [rows, head] = [all(".row", part), part.querySelector(".head h2")];
    let matches = rows.filter((row) => isWanted && has(textOf(row)));
    if (isWanted && matches.length === 0 && head !== null && has(textOf(head))) matches = rows.length > 0 ? rows : [head];
    const kept = new Set(matches);
    rows.forEach((row) => (row.hidden = !kept.has(row)));
    all(".group", part).forEach((group) => (group.hidden = !group.querySelector(".row:not([hidden])")));
    part.hidden = matches.length === 0;
    shown.push(...matches);
  }
  const { groups, lines } = data.index;
  const findings = lines.filter(([group, id, [url, target]]) => isOfSite(groups[group][1]) && !(id && byId(id)) && has(plain(`${url} ${target}`)));
  const live = data.live.pages.filter(([site, url]) => isOfSite(site) && has(plain(url)));
  const unlisted = [...findings.map((it) => [it[2][0], () => findingRow(it)]), ...live.map((it) => [it[1], () => liveRow(it)])];
  const isExact = (row) => row.id && plain(row.querySelector("code")?.textContent ?? "") === wanted;
  const exact = [...shown.filter(isExact).map(linkRow), ...unlisted.filter(([url]) => plain(url) === wanted).map(([, row]) => row())];
  return { shown, unlisted: unlisted.map(([, row]) => row), exact };
}

function linkRow(row) {
  const link = holding("a", { href: `#${row.id}` }, [row.querySelector("code").cloneNode(true)]);
  return holding("li", { className: "line" }, [link, element("p", { className: "fact", textContent: row.closest(".part").querySelector("h2").textContent })]);
}

function findingRow([group, , [url, target, , hits]]) {
  const [item, site, problem] = data.index.groups[group];
  const fate = item ? `Part of item ${item}, and in the CSV` : problem;
  const sentence = element("p", { textContent: `${fate}. ${count(Number(hits), "hit")}.` });
  return holding("li", { className: "row" }, [codeOf(site + url), ...(target ? [" → ", codeOf(target)] : []), sentence]);
}

function liveRow([site, url, hits, crawled]) {
  const crawl = crawled ? `A search crawler last came on ${crawled}.` : "No search crawler has fetched it.";
  return holding("li", { className: "row" }, [codeOf(site + url), element("p", { textContent: `It was served ${count(hits, "time")}. ${crawl}` })]);
}

function showMatches() {
  const query = search.value.trim();
  document.body.classList.toggle("searching", query !== "");
  let found = { shown: [], unlisted: [], exact: [] };
  if (query === "") all(":is(.part, .group, .row)[hidden]").forEach((node) => (node.hidden = false));
  for (const reading of query === "" ? [] : readings(query)) {
    found = narrow(reading);
    if (found.shown.length + found.unlisted.length > 0) break;
  }
  const { shown, unlisted, exact } = found;
  // Among many URLs that contain it, the one that was asked for comes first.
  const isBuried = exact.length > 0 && shown.filter((row) => !row.matches(".rule")).length + unlisted.length > exact.length;
  byId("exact").hidden = !isBuried;
  byId("exact").querySelector("ul").replaceChildren(...exact.map((row) => Object.assign(row, { className: "line" })));
  byId("unlisted").hidden = unlisted.length === 0;
  const rows = unlisted.slice(0, MAX_UNLISTED).map((row) => row());
  byId("unlisted").querySelector("ul").replaceChildren(...rows);
  const [total, more] = [shown.length + rows.length, unlisted.length - rows.length];
  const unseen = [[data.index.omitted, "finding"], [data.live.omitted, "quiet page"]].filter(([amount]) => amount > 0);
  byId("matches").value = query === "" ? "" : [
    total > 0 ? `${count(total, "row")} found.` : "Nothing on this page matches.",
    more > 0 && `Type more to narrow down another ${more.toLocaleString("en")}.`,
    unseen.length > 0 && `Search cannot see ${unseen.map((it) => count(...it)).join(" and ")} that did not fit.`,
  ].filter(Boolean).join(" ");
  return isBuried ? byId("exact") : shown[0] ?? byId("unlisted");
}

search.addEventListener("input", () => {
  history.replaceState({ search: search.value }, "");
  const first = showMatches();
  if (search.value.trim() === "") return;
  scrollTo(0, 0);
  first.scrollIntoView({ block: "nearest" });
});

// A link starts a new entry in the history, with no search to hide or fold its target.
function arrive() {
  search.value = history.state?.search ?? "";
  showMatches();
  const target = search.value === "" && byId(location.hash.slice(1));
  if (target) {
    unfold(target);
    target.closest(".deciding")?.querySelector(".to-decide").click();
  }
  if (history.state?.place !== undefined) requestAnimationFrame(() => scrollTo(0, history.state.place));
  else if (target) target.scrollIntoView();
}
addEventListener("hashchange", arrive);
addEventListener("popstate", arrive);
addEventListener("pageshow", arrive);

addEventListener("click", ({ target }) => {
  const link = target.closest("a");
  if (!link) return;
  // Back returns to where the reader was, and not to the last link's target.
  history.replaceState({ ...history.state, place: scrollY }, "");
  // A link to where the page already is makes no new entry by itself.
  if (link.hash === location.hash) {
    history.pushState(null, "");
    arrive();
  }
});
