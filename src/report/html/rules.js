// The review: shows the choices that were made, and puts together the rules that are ticked.

// A page's forms with and without a slash follow one choice.
const pageOf = (rule) => rule.from.replace(/(.)\/$/, "$1");

function remark(rule, className, text) {
  rule.row.querySelector("." + className)?.remove();
  if (text) rule.row.append(element("p", { className, textContent: text }));
}

function setUpReview(section, pieces, deadPages) {
  const part = (selector) => section.querySelector(selector);
  const [server, onlyOpen, file] = ["select", ".only-open", "details pre"].map(part);
  const site = section.dataset.name;
  const review = keptReview(site);
  const dead = new Set(deadPages.map((url) => decoded(url).replace(/\/$/, "")));
  const rules = pieces.printed;
  for (const row of all(".rule", section)) {
    const [tick, input] = row.querySelectorAll("input, textarea");
    const rule = Object.assign(rules[row.dataset.at], { row, tick, input });
    if (rule.pattern) rule.regex = new RegExp(`^${rule.pattern[0]}$`);
    if (!tick.defaultChecked) input.parentElement.after((rule.reject = element("button", { type: "button", className: "reject" })));
    row.append((rule.reset = element("button", { type: "button", className: "reset" })));
  }
  const patterns = rules.filter((rule) => rule.pattern);
  const under = (pattern) => (pattern.pages ??= rules.filter((rule) => !rule.pattern && pattern.regex.test(rule.from.split("?")[0])));
  const earlier = earlierRules(section, review, rules);
  // A rejection holds only for the guess that it was made of.
  const isOutdated = (choice, rule) => !choice.on && !choice.isTyped && choice.to !== rule.input.defaultValue;
  const choiceOf = (rule) => [review.choices.get(pageOf(rule))].find((choice) => choice && !isOutdated(choice, rule));
  const isRejected = (rule) => choiceOf(rule)?.on === false;
  const isOpen = (rule) => !rule.tick.checked && !isRejected(rule);
  // What the gate holds back, and what was rejected by itself, takes a decision of its own.
  const goesWithGroup = (rule) => typed(rule) !== "" && !("held" in rule.row.dataset) && (!isRejected(rule) || choiceOf(rule).isOfGroup);
  let beforeGroup;
  const tickable = (group) => all(".rule:not([hidden], .decided)", group).map((row) => rules[row.dataset.at]).filter(goesWithGroup);
  const keptNote = () => (review.isKept ? "" : "This browser keeps nothing for this page, so save the review before you close it.");
  const fileName = (name) => (site && name !== "_redirects" ? `${site.replace(/[^\w.-]/g, "_")}-${name}` : name);

  // Where a rule leads if it goes the way of its pattern.
  function following(rule) {
    const [pattern, own] = [rules[rule.under], rule.input.defaultValue];
    if (!pattern) return own;
    const head = headOf(pattern, pattern.input.defaultValue);
    const follows = own.startsWith(head + "/") && typed(pattern).endsWith(pattern.pattern[1]);
    return follows ? headOf(pattern, typed(pattern)) + own.slice(head.length) : own;
  }

  // A guess that was accepted stays, even if a later report has another.
  function showChoices() {
    for (const rule of [...patterns, ...rules.filter((rule) => !rule.pattern)]) {
      const choice = choiceOf(rule);
      const isOwn = choice && (choice.isTyped || (choice.on && choice.to !== rule.input.defaultValue));
      const value = isOwn ? choice.to : following(rule);
      if (rule.input.value !== value) rule.input.value = value;
      rule.input.parentElement.dataset.value = value;
      rule.reset.hidden = !isOwn || value === rule.input.defaultValue || rule.input.defaultValue === "";
      rule.reset.textContent = `Use the suggestion, ${rule.input.defaultValue}`;
      remark(rule, "changed", isOwn && !choice.isTyped && "You accepted this target in an earlier report. The reason given here is for the new suggestion.");
      // A text field lays a whole right-to-left path out backwards, so a copy covers it until it is edited.
      rule.input.parentElement.querySelector("code")?.remove();
      if (/[\p{Script=Arabic}\p{Script=Hebrew}]/u.test(value)) rule.input.after(Object.assign(codeOf(value), { ariaHidden: "true" }));
      // A pattern would redirect a rejected page all the same. Its other pages keep their own rules.
      rule.spared = rule.pattern && under(rule).find(isRejected);
      rule.tick.checked = (choice?.on ?? rule.tick.defaultChecked) && value.trim() !== "" && !rule.spared;
      rule.row.classList.toggle("rejected", isRejected(rule));
      if (rule.reject) Object.assign(rule.reject, { textContent: isRejected(rule) ? "Rejected: undo" : "Reject", hidden: rule.tick.checked });
    }
  }

  let lastFillings;
  function showFile() {
    const frame = pieces.frames[server.selectedIndex];
    const ticked = rules.filter((rule) => rule.tick.checked);
    const fillings = new Map(ticked.map((rule) => [rule, fillingOf(rule, rules, frame.is_table)]));
    const isRedirected = earlier.redirector();
    for (const rule of ticked.filter((rule) => isRedirected(typed(rule)))) fillings.get(rule).fault ||= "A rule from an earlier report redirects that URL. Untick one of the two.";
    const faulty = ticked.filter((rule) => fillings.get(rule).fault);
    const sound = ticked.filter((rule) => !fillings.get(rule).fault);
    const texts = new Map(sound.map((rule) => [rule, textsOf(rule, fillings.get(rule), pieces, server.selectedIndex)]));
    const isWritten = (rule) => Array.isArray(texts.get(rule));
    const isNeedless = (rule) => rule.covered && isWritten(rules[rule.under]) && typed(rule) === following(rule);
    const written = ticked.filter((rule) => isWritten(rule) && !isNeedless(rule));
    const refused = ticked.filter((rule) => typeof texts.get(rule) === "string" && !isNeedless(rule));
    const overruled = new Map(patterns.filter(isWritten).flatMap((it) => under(it).filter((rule) => !rule.tick.checked).map((rule) => [rule, it])));
    for (const rule of rules) {
      remark(rule, "fault", fillings.get(rule)?.fault);
      remark(rule, "doubt", rule.spared ? `It is off, since it would also redirect ${rule.spared.from}, which you rejected.` : texts.has(rule) && doubtOf(rule, dead));
    }
    overruled.forEach((pattern, rule) => remark(rule, "fault", `The ticked pattern ${pattern.from} redirects it anyway, perhaps to no page.`));
    refused.forEach((rule) => remark(rule, "fault", `Left out for ${server.value}: ${texts.get(rule)}.`));
    const kept = earlier.ticked().filter((rule) => Array.isArray(rule.texts[server.selectedIndex]));
    const keptTexts = (arePatterns) => kept.filter((rule) => Boolean(rule.regex) === arePatterns).map((rule) => rule.texts[server.selectedIndex]);
    const inOrder = [...keptTexts(false), ...written.map((rule) => texts.get(rule)), ...keptTexts(true)];
    file.textContent = frame.parts.map((part, at) => part + inOrder.map((own) => own[at] ?? "").join("")).join("");
    lastFillings = new Map(written.map((rule) => [rule, fillings.get(rule)]));

    const covered = ticked.filter(isNeedless).length;
    part("output").value = [
      `${ticked.length.toLocaleString("en")} of ${count(rules.length, "rule")} ticked.`,
      kept.length > 0 && `The file also has ${count(kept.length, "rule")} from earlier reports.`,
      covered > 0 && `A pattern stands for ${covered.toLocaleString("en")} of them.`,
      overruled.size > 0 && `A pattern also redirects ${count(overruled.size, "URL")} that you have not ticked.`,
      refused.length > 0 && `${server.value} cannot take ${count(refused.length, "rule")}.`,
      faulty.length > 0 && `Mend or untick ${count(faulty.length, "rule")} first.`,
      frame.limit && written.length > frame.limit[0] && `Note: ${frame.limit[1]}.`,
    ].filter(Boolean).join(" ");
    [...faulty, ...refused].forEach((rule) => (unfold(rule.row), rule.row.classList.remove("decided")));
    all(".export button", section).forEach((button) => (button.disabled = faulty.length > 0));
  }

  function show() {
    showChoices();
    showFile();
    earlier.show();
    part(".undo").hidden = !beforeGroup;
    for (const group of all(".group:has(.every)", section)) {
      const [every, ticks] = [group.querySelector(".every"), tickable(group).map((rule) => rule.tick)];
      every.checked = ticks.length > 0 && ticks.every((tick) => tick.checked);
      every.indeterminate = !every.checked && ticks.some((tick) => tick.checked);
    }
    onlyOpen.nextElementSibling.textContent = `Only those that need a decision (${rules.filter(isOpen).length.toLocaleString("en")})`;
    part(".kept").textContent = keptNote();
  }

  // Only when asked, so that no row vanishes under the pointer.
  function narrowToOpen() {
    rules.forEach((rule) => rule.row.classList.toggle("decided", onlyOpen.checked && !isOpen(rule)));
    if (onlyOpen.checked) rules.filter(isOpen).forEach((rule) => unfold(rule.row));
  }

  function tick(rule, on, isOfGroup) {
    const choice = choiceOf(rule);
    const isOwn = choice && (choice.isTyped || choice.on);
    review.choices.set(pageOf(rule), isOwn ? { ...choice, on, isOfGroup } : { on, to: rule.input.defaultValue, isOfGroup });
    if (on && rule.pattern && !isOfGroup) under(rule).filter(isRejected).forEach(undoRejection);
  }

  function tickGroup(group, on) {
    const before = structuredClone(review.choices);
    tickable(group).forEach((rule) => tick(rule, on, true));
    beforeGroup = before;
  }

  function noteAccepted() {
    for (const rule of rules) {
      const filling = choiceOf(rule)?.on && lastFillings.get(rule);
      const texts = filling && pieces.frames.map((_, at) => textsOf(rule, filling, pieces, at));
      if (texts) review.accepted.set(rule.from, { to: typed(rule), regex: rule.pattern?.[0], texts });
      else review.accepted.delete(rule.from);
    }
  }

  // What is taken away may get installed, and so counts as accepted.
  function accept() {
    decide(() => {
      showChoices();
      rules.filter((rule) => rule.tick.checked && !choiceOf(rule)).forEach((rule) => tick(rule, true));
    });
  }

  function undoRejection(rule) {
    const choice = choiceOf(rule);
    if (choice?.isTyped) choice.on = true;
    else review.choices.delete(pageOf(rule));
  }

  function type(rule) {
    // A pasted address of this site becomes its path.
    const [, host, path] = typed(rule).match(/^https?:\/\/(?:www\.)?([^/]+)(\/.*)$/i) ?? [];
    const to = site && host?.toLowerCase() === site ? path : rule.input.value.replace(/[\r\n]/g, "");
    review.choices.set(pageOf(rule), { on: true, to, isTyped: true });
  }

  // Another tab may have made choices meanwhile.
  function change(action) {
    if (review.isKept) review.refresh();
    action();
    Object.assign(review.view, { server: server.value, onlyOpen: onlyOpen.checked });
    review.keep();
  }

  function decide(action) {
    change(() => {
      beforeGroup = undefined;
      action();
      show();
      noteAccepted();
    });
    part(".kept").textContent = keptNote();
  }

  section.addEventListener("input", ({ target }) => {
    const rule = rules[target.closest(".rule")?.dataset.at];
    decide(() => {
      if (rule && target === rule.tick) tick(rule, target.checked);
      if (rule && target === rule.input) type(rule);
      if (target.matches(".every")) tickGroup(target.closest(".group"), target.checked);
      if (target.matches(".earlier input")) review.accepted.get(target.value).isOff = !target.checked;
      if (target === onlyOpen) narrowToOpen();
    });
  });
  section.addEventListener("click", ({ target }) => {
    const [rule, before] = [rules[target.closest(".rule")?.dataset.at], beforeGroup];
    if (target.matches(".reject")) decide(() => (isRejected(rule) ? undoRejection(rule) : tick(rule, false)));
    if (target.matches(".reset")) decide(() => review.choices.delete(pageOf(rule)));
    if (target.matches(".undo")) decide(() => (review.choices = before));
  });
  addEventListener("storage", () => (review.refresh(), show()));
  part(".copy").addEventListener("click", () => (accept(), copy(part(".copy"), file)));
  part(".download").addEventListener("click", () => (accept(), download(fileName(pieces.frames[server.selectedIndex].file), file.textContent)));
  part(".save").addEventListener("click", () => (decide(() => {}), download(fileName("review.json"), review.asFile())));
  part(".load").addEventListener("click", () => part("[type=file]").click());
  part("[type=file]").addEventListener("change", async ({ target }) => {
    const [chosen] = target.files;
    const outcome = review.load(await chosen.text(), chosen.name);
    target.value = "";
    show();
    part(".kept").textContent = outcome;
  });

  server.value = review.view.server;
  server.selectedIndex = Math.max(server.selectedIndex, 0);
  onlyOpen.checked = review.view.onlyOpen === true;
  showChoices();
  narrowToOpen();
  show();
  keepPlace(section, rules, pieces.marks[0], review, change);
}

// The place is the first rule in view. Another night's report, and a link into this one, start afresh.
function keepPlace(section, rules, report, review, change) {
  const { place } = review.view;
  const isLinkedTo = location.hash !== "" && performance.getEntriesByType("navigation")[0]?.type === "navigate";
  const rule = place?.report === report && !isLinkedTo && rules.find((rule) => rule.from === place.from);
  if (rule) {
    unfold(rule.row);
    const restore = () => scrollBy(0, rule.row.getBoundingClientRect().top - place.top);
    addEventListener("pageshow", () => requestAnimationFrame(restore), { once: true });
  }
  addEventListener("scrollend", () => {
    const topOf = (row) => row.getBoundingClientRect().top;
    const isInside = section.getBoundingClientRect().top < innerHeight / 2;
    const row = isInside && all(".rule", section).find((row) => topOf(row) > 0 && topOf(row) < innerHeight);
    const here = row ? { report, from: rules[row.dataset.at].from, top: topOf(row) } : undefined;
    if (here || review.view.place) change(() => (review.view.place = here));
  });
}

all(".review").forEach((section, at) => setUpReview(section, ...data.rule_pieces[at]));
