// Checks a target that was typed, and fills it into the lines that the pieces have for it. Nothing here
// knows a server's syntax.

const BY_TABLE = "Choose the table in place of a server, and give that to `slugwatch redirects --from`.";
const [AS_IT_IS, WITH_PATH, WITH_QUERY, GONE] = [0, 1, 2, 3];

// Leaves raw only what no server's config or spreadsheet minds. The pieces say how to write % and &.
function encoded(text) {
  const escape = (c) => [...new TextEncoder().encode(c)].map((byte) => "%" + byte.toString(16).toUpperCase().padStart(2, "0")).join("");
  return text.replace(/%(?![0-9a-f]{2})|[^\w%&\-.~/+@=!()']/giu, escape);
}

// URLs that a server may take for one another.
function likeness(url) {
  const [path, query = ""] = decoded(url).toLowerCase().split("?");
  return path.replace(/\/+/g, "/").replace(/\/(index|default)\.\w+$|\.\w{3,4}$|\/$/, "") + "?" + query;
}

const typed = (rule) => rule.input.value.trim();
const isEdited = (rule) => typed(rule) !== rule.input.defaultValue || rule.to === "";
const headOf = (rule, target) => target.slice(0, target.length - rule.pattern[1].length);

// A typed target has to be final: no rule that is ticked may take it.
function faultOf(rule, url, rules, isTable) {
  const catches = (other) => {
    if (other.pattern) return other.regex.test(url.split("?")[0]);
    const own = other.from.includes("?") ? url : url.split("?")[0];
    const isRespelling = other === rule ? isTable : !isEdited(other) && likeness(other.from) === likeness(other.to);
    return isRespelling ? decoded(other.from) === decoded(own) : likeness(other.from) === likeness(own);
  };
  const other = [rule, ...rules].find((other) => other.tick.checked && catches(other));
  if (other === rule) return isTable ? "That is the old URL." : `That is so like the old URL that it could loop. ${BY_TABLE}`;
  if (other) return "Another rule redirects that URL. Give its final address.";
}

// Which of its pieces a rule needs and what to fill in, or what is wrong.
function fillingOf(rule, rules, isTable) {
  if (!isEdited(rule)) return { piece: AS_IT_IS, path: rule.to };
  const text = typed(rule);
  if (text === "410" && !rule.pattern) return { piece: GONE };
  if (!/^\/(?![/\\])/.test(text)) return { fault: "Give only a path on this site, such as /new-page, or 410." };
  if (text.includes("#") && (rule.pattern || !isTable)) return { fault: `A # cannot be set here. ${BY_TABLE}` };
  if (rule.pattern) {
    const head = text.endsWith(rule.pattern[1]) ? encoded(headOf(rule, text)) : "";
    if (head === "") return { fault: `Change only the folder before ${rule.pattern[1]}.` };
    const sample = rule.pattern[1].replace(/:\w+|\*/g, "x").replace(/YYYY|MM|DD/g, (name) => "1".repeat(name.length));
    const isLeadingBack = (other) => other !== rule && other.tick.checked && other.from.startsWith(head + "/") && rule.regex.test(typed(other));
    const back = rules.some(isLeadingBack) && "Another rule leads from that folder back to this one.";
    return { piece: WITH_PATH, path: head, fault: faultOf(rule, head + sample, rules, isTable) || back };
  }
  const [path, query] = text.split(/\?(.*)/s, 2).map((part) => part.split("#").map(encoded).join("#"));
  return { piece: query ? WITH_QUERY : WITH_PATH, path, query, fault: faultOf(rule, query ? `${path}?${query}` : path, rules, isTable) };
}

// A target that works as a rule, and is still unlikely to be right.
function doubtOf(rule, dead) {
  const text = typed(rule);
  if (rule.pattern || !text.startsWith("/") || likeness(text) === likeness(rule.from)) return;
  if (text === "/") return "Search engines take a redirect to the home page for a 404. Give a page like it, or 410.";
  if (isEdited(rule) && dead.has(decoded(text).replace(/\/$/, ""))) return "That page is not found either, by these logs.";
}

// The text for each part of a server's file, or the server's reason to refuse.
function textsOf(rule, { piece, path = "", query = "" }, parts, server) {
  const [pieces, { escapes }] = [rule.pieces[server], parts.frames[server]];
  const texts = pieces[piece] ?? pieces[WITH_PATH];
  if (typeof texts === "string") return texts;
  const escaped = (text) => text.replace(/[%&]/g, (c) => escapes["%&".indexOf(c)]);
  return texts.map((text) => text.split(parts.marks[0]).join(escaped(path)).split(parts.marks[1]).join(escaped(query)));
}
