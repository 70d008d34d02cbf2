// The review of rules loses nothing, and works on a phone.

import assert from "node:assert/strict";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { browser, click, download, fill, folder, isInView, open, page, restart, rule, text, texts, value } from "./driver.js";

const file = () => page.$eval(".review details pre", (it) => it.textContent);
const isRejected = async (from) => (await rule(from)).row.evaluate((it) => it.classList.contains("rejected"));

async function choose() {
  await open("small.html");
  await click((await rule("/blog/redirects_explained.html")).tick);
  await click((await rule("/blog/url-tips")).reject);
  await fill((await rule("/shop/gift-cards")).input, "/shop/vouchers");
  await fill((await rule("/tutorials/first-steps")).input, "410");
  await page.select("select", "Caddy");
}

async function hasTheChoices() {
  assert.equal(await (await rule("/blog/redirects_explained.html")).isTicked(), false);
  assert(await isRejected("/blog/url-tips"));
  const cards = await rule("/shop/gift-cards");
  assert.deepEqual([await cards.isTicked(), await cards.to()], [true, "/shop/vouchers"]);
  assert.equal(await (await rule("/tutorials/first-steps")).to(), "410");
}

async function outlivesTheBrowserAndTheNight() {
  await choose();
  const chosen = await file();
  const topOf = async (from) => (await rule(from)).row.evaluate((it) => it.getBoundingClientRect().top);
  await (await rule("/shop/gift-cards")).row.evaluate((it) => it.scrollIntoView({ block: "center" }));
  await sleep(1000);
  const top = await topOf("/shop/gift-cards");

  await restart("profiles/outlivesTheBrowserAndTheNight");
  await open("small.html");
  await sleep(500);
  await hasTheChoices();
  assert.deepEqual([await value("select"), await file()], ["Caddy", chosen]);
  assert(Math.abs((await topOf("/shop/gift-cards")) - top) < 3);

  await fill((await rule("/tutorials/*")).input, "/guides/*");
  assert.equal(await (await rule("/tutorials/first-steps")).to(), "410");
  assert.equal(await (await rule("/tutorials/rewrite-rules")).to(), "/guides/rewrite-rules");

  // Cron writes over the file.
  const today = fs.readFileSync("small.html");
  fs.copyFileSync("next.html", "small.html");
  await page.reload();
  await rule("/new-tonight");
  await hasTheChoices();
  fs.writeFileSync("small.html", today);
}

async function isSavedAndLoaded() {
  await choose();
  await download(".save", "example.com-review.json", "review.json");
  await restart("profiles/colleague");
  await open("small.html");
  assert(!(await isRejected("/blog/url-tips")));
  const load = async (path) => {
    await (await page.$("[type=file]")).uploadFile(path);
    await sleep(500);
    return text(".kept");
  };
  fs.writeFileSync(`${folder}/other.json`, '{"choices":[null]}');
  assert.match(await load(`${folder}/other.json`), /other.json is no review/);
  assert.equal(await load(`${folder}/review.json`), "Loaded 4 choices.");
  await hasTheChoices();
  await open("sites.html");
  assert.match(await load(`${folder}/review.json`), /is a review of example.com/);
}

async function keepsAPatternWhileAFieldIsEmpty() {
  await open("large.html");
  await click(".review .more");
  const own = await rule("/docs/page-7");
  await fill(own.input, "");
  await fill(own.input, "/manual/seven");
  assert.deepEqual([await (await rule("/docs/*")).isTicked(), await own.isTicked()], [true, true]);
  assert.match(await file(), /\/manual\/seven/);
}

async function helpsToDecide() {
  await open("next.html");
  const [bare, slashed] = [await rule("/new-tonight"), await rule("/new-tonight/")];
  await fill(bare.input, "/");
  assert.match(await bare.doubt(), /home page/);
  await fill(bare.input, "/mislaid");
  assert.match(await bare.doubt(), /not found either/);
  await fill(bare.input, "/about");
  assert.deepEqual([await bare.doubt(), await slashed.to(), await slashed.isTicked()], ["", "/about", true]);

  await click((await rule("/blog/url-tips")).reject);
  await click(".only-open");
  const shown = await texts(".rule label code");
  assert(shown.includes("/shop/gift-cards"));
  assert(!["/new-tonight", "/blog/url-tips", "/blog/redirects_explained.html"].some((it) => shown.includes(it)));
  assert.match(await text(".choices label"), new RegExp(`\\(${shown.length}\\)`));
}

async function worksOnAPhone() {
  await page.setViewport({ width: 390, height: 700 });
  await open("small.html");
  await fill((await rule("/shop/gift-cards")).input, "/shop/" + "a-rather-long-slug-".repeat(8));
  const isWhole = (it) => it.scrollHeight <= it.clientHeight + 1 && it.scrollWidth <= it.clientWidth + 1;
  for (const field of await page.$$(".rule textarea")) assert(await field.evaluate(isWhole));
  assert(await page.evaluate(() => document.documentElement.scrollWidth <= 390));
  await page.$eval(".export", (it) => it.scrollIntoView({ block: "center" }));
  assert((await isInView(".copy")) && (await isInView(".download")));
}

// Shows another night's report under the same name.
async function openNight(edit) {
  fs.writeFileSync("night.html", edit(fs.readFileSync("small.html", "utf8")));
  await open("night.html");
}

async function appliesAChoiceOnlyToItsGuess() {
  await openNight((html) => html);
  await click((await rule("/blog/url-tips")).reject);
  await openNight((html) => html.replaceAll("/blog/url-design", "/blog/url-craft"));
  assert(!(await isRejected("/blog/url-tips")));
  await click((await rule("/blog/url-tips")).tick);
  await openNight((html) => html);
  const tips = await rule("/blog/url-tips");
  assert.equal(await tips.to(), "/blog/url-craft");
  await click(await tips.row.$(".reset"));
  assert.deepEqual([await tips.to(), await tips.isTicked()], ["/blog/url-design", false]);
}

async function keepsWhatWasTakenWhenItsRowLeaves() {
  await openNight((html) => html);
  const before = await download(".download", "example.com-redirects.conf", "taken.conf");
  assert.match(before, /redirects_explained/);
  await openNight((html) => html.replaceAll("redirects_explained", "another_page"));
  assert.match(await file(), /redirects_explained/);
  await click(".earlier input");
  assert.doesNotMatch(await file(), /redirects_explained/);
}

async function aGroupSparesRejectionsAndCanBeUndone() {
  await open("small.html");
  const tips = await rule("/blog/url-tips");
  await click(tips.reject);
  const [every, before] = [await tips.row.evaluateHandle((it) => it.closest(".group").querySelector(".every")), await file()];
  await click(every);
  assert.notEqual(await file(), before);
  await click(".undo");
  assert.equal(await file(), before);
  await click(every);
  await click(every);
  assert(await isRejected("/blog/url-tips"));
}

async function hasTheChoicesOfAnotherTab() {
  await open("small.html");
  const other = await browser.newPage();
  await other.goto(page.url());
  await other.evaluate(() => [...document.querySelectorAll(".rule")].find((it) => it.textContent.includes("/blog/url-tips")).querySelector("input").click());
  await other.close();
  await page.bringToFront();
  assert.match(await download(".download", "example.com-redirects.conf", "tabs.conf"), /url-tips/);
}

export const reviews = [appliesAChoiceOnlyToItsGuess, keepsWhatWasTakenWhenItsRowLeaves, aGroupSparesRejectionsAndCanBeUndone, hasTheChoicesOfAnotherTab, outlivesTheBrowserAndTheNight, isSavedAndLoaded, keepsAPatternWhileAFieldIsEmpty, helpsToDecide, worksOnAPhone];
