// The rules that were accepted in earlier reports, and have no row in this one. They may be
// installed, so a download keeps them until they are unticked.

function earlierRules(section, review, rules) {
  const shown = new Set(rules.map((rule) => rule.from));
  const group = section.querySelector(".earlier");
  const entries = () => [...review.accepted].filter(([from]) => !shown.has(from)).map(([from, rule]) => ({ from, ...rule }));
  const ticked = () => entries().filter((rule) => !rule.isOff);
  let drawn;

  function row(rule) {
    const tick = element("input", { type: "checkbox", checked: !rule.isOff, value: rule.from });
    return holding("li", { className: "row" }, [holding("label", {}, [tick, " ", codeOf(rule.from), " → ", codeOf(rule.to)])]);
  }

  return {
    ticked,
    // A target that one of them redirects could lead round in a circle.
    redirector() {
      const sources = new Set(ticked().map((rule) => decoded(rule.from)));
      const patterns = ticked().filter((rule) => rule.regex).map((rule) => new RegExp(`^${rule.regex}$`));
      return (url) => [url, url.split("?")[0]].some((own) => sources.has(decoded(own)) || patterns.some((pattern) => pattern.test(own)));
    },
    show() {
      const [own, list] = [entries(), group.querySelector("ul")];
      const names = JSON.stringify(own.map((rule) => rule.from));
      if (names !== drawn) list.replaceChildren(...own.map(row));
      drawn = names;
      all("input", list).forEach((tick, at) => (tick.checked = !own[at].isOff));
      group.hidden = own.length === 0;
    },
  };
}
