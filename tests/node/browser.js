// Works in the HTML reports of the current folder as a user would: browser.js chromium|firefox
// What it downloads goes to downloads/, for tests/suite/html.rs to load into a server.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { browser, click, complaints, download, fill, fitsAPhone, folder, isInView, open, page, pasted, restart, rule, text, texts, value } from "./driver.js";
import { crawling } from "./crawl.js";
import { forClients } from "./client.js";
import { reviews } from "./review.js";

const URLS = ".task td:first-child > code";

async function followsTheList() {
  await open("small.html");
  const report = JSON.parse(fs.readFileSync("small.json"));
  assert.match(await text("h1"), new RegExp(`^${report.fixes.length} things to fix`));
  for (const [at, fix] of report.fixes.entries()) {
    await click(`#todo li:nth-child(${at + 1}) a`);
    assert(await isInView(":target h2"));
    assert.deepEqual(await texts(":target td:first-child > code"), fix.urls);
    assert.match(await text(":target th:first-child"), new RegExp(`^${fix.urls.length} URL`));
  }
  const dead = report.fixes.filter((fix) => /dead|relaunch|moved/.test(fix.kind)).flatMap((fix) => fix.urls);
  assert.match(await text("h1"), new RegExp(` ${dead.length} pages are not found`));
  assert.doesNotMatch(await text("main"), /--all|claimed/);
  assert.match(await text("#story"), /1 mended.*search visits a day before.*1 redirected/s);
  assert.match(await text(".task .tag"), /high confidence/);

  await click("#own-links .row a");
  assert((await text("#own-links .row p")).startsWith(await text(":target td > code")));
  await click(".task th button");
  const sorted = await page.$eval(".task", (it) => [...it.querySelectorAll("td:first-child > code")].map((it) => it.textContent));
  assert.deepEqual(sorted, sorted.toSorted());

  const bars = await page.$$("#glance-1 .bars span");
  await click(bars[8]);
  assert.match(await text("#glance-1 .reading"), /^9 Sep: \d+ not found$/);
  assert.match(await text("#glance-1 .scale"), /^[1-9]\d*0$/);
  assert.deepEqual([bars.length, await texts("#glance-1 .ticks span")], [14, ["1 Sep", "7 Sep", "14 Sep"]]);

  assert((await text("main")).includes("<script>hacked=1</script>"));
  assert.deepEqual(await page.evaluate(() => [typeof hacked, document.scripts.length, document.images.length]), ["undefined", 2, 0]);
  assert(await page.$$eval("a", (links) => links.every((link) => document.getElementById(link.getAttribute("href").slice(1)))));
  await fitsAPhone();
}

async function searches() {
  await open("small.html");
  const everything = await texts(URLS);
  for (const query of ["GIFT-cards", "https://www.example.com/shop/gift%2Dcards/?utm_source=x#top"]) {
    await page.evaluate(() => scrollTo(0, 9999));
    await fill("#search", query);
    assert.deepEqual(await texts(URLS), ["/shop/gift-cards"]);
    assert(await isInView(".task .row:not([hidden])"));
  }
  await click(".task .row:not([hidden]) .self");
  assert.deepEqual([await texts(URLS), await text(":target td > code")], [everything, "/shop/gift-cards"]);
  await page.evaluate(() => history.back());
  await page.waitForFunction(() => document.getElementById("search").value !== "");
  assert.deepEqual(await texts(URLS), ["/shop/gift-cards"]);
  await fill("#search", "/nothing-like-it");
  assert.equal(await text("#matches"), "Nothing on this page matches.");

  const csv = await download("#csv", "findings.csv", "small.csv");
  const link = csv.split("\r\n").find((line) => line.includes('","/shop/gift-cards","')).match(/"([^"]*)"$/)[1];
  await open("large.html");
  await open(link);
  assert.equal(await text(":target td > code"), "/shop/gift-cards");

  // Without scripts.
  fs.writeFileSync("plain.html", fs.readFileSync("small.html", "utf8").replace("script-src 'unsafe-inline'", "script-src 'none'"));
  const before = complaints.length;
  await open("plain.html");
  assert.deepEqual([await texts(URLS), await texts("button")], [everything, []]);
  complaints.length = before;
}

async function choosesRules() {
  await open("small.html");
  const [sure, guess, cards] = [await rule("/blog/redirects_explained.html"), await rule("/blog/url-tips"), await rule("/shop/gift-cards")];
  assert.deepEqual([await sure.isTicked(), await guess.isTicked(), await cards.isTicked()], [true, false, false]);
  await click(sure.tick);
  await click(guess.tick);
  await fill(cards.input, "/shop/gift-cards/");
  assert.match(await cards.fault(), /could loop/);
  await fill(cards.input, "/blog/url-tips");
  assert.match(await cards.fault(), /Another rule/);
  assert(await page.$eval(".download", (it) => it.disabled));
  await fill(cards.input, "https://elsewhere.test/a");
  assert.match(await cards.fault(), /only a path/);
  await fill(cards.input, '/café "$1";{x}?a=1&b=5%');
  await fill((await rule("/books/emma/")).input, "410");
  await fill((await rule("/tutorials/*")).input, "/guides/*");
  await fill((await rule("/tutorials/first-steps")).input, "410");
  await page.reload();
  const servers = await page.$$eval("select option", (all) => all.map((it) => it.value));
  for (const [at, name, keepAs] of [[1, "redirects.conf", "apache"], [3, "redirects.caddy", "caddy"], [8, "redirects.csv", "table"], [0, "redirects.conf", "nginx"]]) {
    await page.select("select", servers[at]);
    await download(".download", `example.com-${name}`, keepAs);
  }
  await click(".copy");
  assert.equal(await pasted(), fs.readFileSync(`${folder}/nginx`, "utf8"));
  await page.select("select", "Cloudflare Pages");
  assert.match(await (await rule("/books/emma/")).fault(), /cannot answer 410/);
}

async function leavesNothingOutInSilence() {
  await open("large.html");
  const moved = await page.$$eval(".rule", (rules) => rules.filter((it) => it.textContent.includes("/docs/page-")).length);
  assert.equal(moved, 500);
  assert.equal((await text(".robots pre")).match(/^Disallow/gm).length, 9);
  assert.match(await text(".task .omitted"), /no room for [\d,]+ more URLs/);
  assert.match(await text(".review .omitted"), /lack [\d,]+ more rules/);
  const cut = JSON.parse(fs.readFileSync("large.json")).fixes.find((fix) => fix.urls.length > 1000).urls.at(-1);
  await fill("#search", cut);
  assert.match(await text("#unlisted li"), /Part of item \d/);
  assert((await download("#csv", "findings.csv", "large.csv")).includes(cut));
  await fill("#search", "");

  // A pattern would redirect an unticked page all the same.
  await click(".review .more");
  await click((await rule("/docs/page-7")).tick);
  assert.equal(await (await rule("/docs/*")).isTicked(), false);
  const file = await download(".download", "redirects.conf", "large");
  assert.deepEqual([file.match(/"\/docs\/page-/g).length, file.includes('page-7"')], [499, false]);
  await click((await rule("/docs/*")).tick);
  assert.equal(await (await rule("/docs/page-7")).isTicked(), true);
  await fitsAPhone();
}

async function servesFiveSites() {
  await open("sites.html");
  assert.equal((await texts(".review h2")).length, 5);
  assert.match(await download(".review[data-site='five.test'] .download", "five.test-redirects.conf", "five"), /\/five\/old_post.*\/five\/old-post/);
  await fill(".review[data-site='five.test'] textarea", "https://www.five.test/pasted");
  assert.equal(await value(".review[data-site='five.test'] textarea"), "/pasted");
  await fill("#search", "https://two.test/gone-0");
  assert.deepEqual(await texts(".task .site"), ["two.test:"]);

  // A printout has what is folded, and what the search hides.
  await page.pdf({ path: "print.pdf" });
  const printed = execFileSync("pdftotext", ["-layout", "print.pdf", "-"], { encoding: "utf8" });
  assert.equal(printed.match(/^\s*\/gone-19 +\d/gm).length, 5);
  assert.match(printed, /\/five\/old-post/);
  await fill("#search", "");
  await fitsAPhone();
}

async function readsPersian() {
  await open("persian.html");
  const url = "/محصول/کتاب\u200cها/12";
  for (const query of ["کتاب\u200cها", "کتابها", "كتاب ها", "۱۲ محصول", "https://example.com" + encodeURI(url)]) {
    await fill("#search", query);
    assert.deepEqual(await texts(URLS), [url]);
  }
  await fill("#search", "");
  const isInOrder = await page.$$eval("code:has(bdi + bdi)", (urls) => urls.map((it) => it.children[0].getBoundingClientRect().x < it.children[1].getBoundingClientRect().x));
  assert(isInOrder.length >= 3 && isInOrder.every(Boolean));
  assert.doesNotMatch(await page.$eval("main", (main) => (main.querySelectorAll("bdi, textarea").forEach((it) => it.remove()), main.innerText)), /\p{Script=Arabic}|%D8/u);
  await open("persian.html");
  assert.deepEqual(await texts(".field code bdi"), ["کالا", "کتاب\u200cها"]);
  await fill("#search", "تازه");
  assert.deepEqual(await texts("#unlisted bdi"), ["فهرست", "تازه"]);
  await fill("#search", "");
  await fitsAPhone();
}

try {
  for (const test of [followsTheList, searches, choosesRules, leavesNothingOutInSilence, servesFiveSites, readsPersian, ...reviews, ...crawling, ...forClients]) {
    await restart(`profiles/${test.name}`);
    await test();
  }
  assert.deepEqual(complaints, []);
} finally {
  await browser.close();
}
