// What a reviewer has chosen for one site. It is kept as it is made, by old URL, so that it is
// still there in the next night's report.
//
// A choice is { on, to, isTyped, isOfGroup }; `on: false` is a rejection of the target `to`.
// `accepted` has each accepted rule's finished lines, for the reports that no longer have its row.

const REVIEW_VERSION = 1;

function keptReview(site) {
  const key = `slugwatch review ${site || location.pathname}`;
  const review = { choices: new Map(), accepted: new Map(), view: {}, isKept: true };
  const asText = (more) => JSON.stringify({ slugwatch_review: REVIEW_VERSION, site, choices: Object.fromEntries(review.choices), accepted: Object.fromEntries(review.accepted), ...more });

  function parse(text) {
    const saved = JSON.parse(text);
    const choices = Object.entries(saved.choices);
    const isChoice = ([, { on, to }]) => typeof on === "boolean" && typeof to === "string";
    const accepted = Object.entries(saved.accepted ?? {});
    const isRule = ([, { to, texts }]) => typeof to === "string" && Array.isArray(texts);
    if (saved.slugwatch_review !== REVIEW_VERSION || !choices.every(isChoice) || !accepted.every(isRule)) throw new SyntaxError();
    return { ...saved, choices, accepted };
  }

  review.refresh = () => {
    try {
      const text = localStorage.getItem(key);
      const saved = text && parse(text);
      if (saved) Object.assign(review, { choices: new Map(saved.choices), accepted: new Map(saved.accepted), view: saved.view ?? {} });
    } catch {
      review.isKept = false;
    }
  };

  review.keep = () => {
    try {
      localStorage.setItem(key, asText({ view: review.view }));
      review.isKept = true;
    } catch {
      review.isKept = false;
    }
  };

  review.asFile = () => asText() + "\n";

  // Returns what to tell the reviewer.
  review.load = (text, name) => {
    let saved;
    try {
      saved = parse(text.trim());
    } catch {
      return `${name} is no review that this page has saved, so nothing was changed.`;
    }
    if (saved.site && site && saved.site !== site) return `${name} is a review of ${saved.site}, so nothing was changed.`;
    if (review.isKept) review.refresh();
    saved.accepted.forEach(([url, rule]) => review.accepted.set(url, rule));
    saved.choices.forEach(([url, choice]) => review.choices.set(url, choice));
    review.keep();
    return `Loaded ${count(saved.choices.length, "choice")}.`;
  };

  review.refresh();
  return review;
}
