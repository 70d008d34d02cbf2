// The crawl section, the charts, and finding one's way in the page.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { click, fill, fitsAPhone, open, page, text, texts } from "./driver.js";

async function showsTheCrawl() {
  await open("crawled.html");
  assert.deepEqual((await texts("#crawl tbody tr:first-child td")).slice(0, 3), ["Googlebot", "search", "603"]);
  await page.$$eval("#crawl summary", (all) => all.forEach((it) => it.click()));
  assert.match(await text("#crawl details"), /1 page that no search crawler has fetched.*\/guides\/part-2/s);
  await fitsAPhone();
}

async function leadsToTheDay() {
  await open("crawled.html");
  assert.match(await text("#crawl .peak"), /^Peak: 12 from 9 Dec 2026/);
  await click((await page.$$("#crawl .chart .bars span"))[33]);
  const days = await page.$$eval("#crawl .zoom .bars span", (bars) => bars.map((it) => it.title));
  assert.deepEqual(days, ["9 Dec 2026: 3 search", "10 Dec 2026: 6 search", "11 Dec 2026: 3 search"]);
}

async function answersForAnyPage() {
  await open("crawled.html");
  await fill("#search", "https://example.com/guides/part-1?utm_source=x");
  assert.match(await text("#unlisted li"), /^\/guides\/part-1It was served 603 times.* 10 Dec 2026\.$/);
  for (const [query, urls] of [["/item?id=11&utm_source=x", ["/item?id=11"]], ["/item?id=1", []], ["/item?id=99", []]]) {
    await fill("#search", query);
    assert.deepEqual(await texts(".task td > code"), urls);
  }
  await open("small.html");
  for (const query of ["broke at once", "/tutorials/", "a"]) {
    await fill("#search", query);
    assert.match(await text("#matches"), new RegExp(`^${(await texts(".row")).length} rows found`));
  }
}

async function ordersAndNarrowsDeadPages() {
  await open("small.html");
  const toDecide = Number((await text(".task .advice")).match(/Decide on the other (\d+)/)[1]);
  await click(".to-decide");
  assert.deepEqual([(await texts(".deciding .row")).length, await texts(".deciding .to")], [toDecide, []]);

  await click("#all-dead summary");
  await click("#all-dead th:nth-child(5) button");
  const firsts = await page.$$eval("#all-dead td:nth-child(5)", (cells) => cells.map((it) => Number(it.dataset.value)));
  assert.equal(firsts.length, await page.$$eval(".task.dead .row", (rows) => rows.length));
  assert.deepEqual(firsts, firsts.toSorted((a, b) => b - a));
  assert.match((await texts("#all-dead td.date"))[0], /^\d+ Sep 2026$/);
}

async function keepsThePlace() {
  await open("small.html");
  await click("#todo a");
  await page.$eval("#own-links .row a", (it) => it.scrollIntoView({ block: "center" }));
  const place = await page.evaluate(() => scrollY);
  await click("#own-links .row a");
  assert.notEqual(await page.evaluate(() => scrollY), place);
  await page.evaluate(() => history.back());
  await sleep(500);
  assert(Math.abs((await page.evaluate(() => scrollY)) - place) < 2);
}

async function offersNothingOnAQuietSite() {
  await open("quiet.html");
  assert.deepEqual([await text("h1"), await texts(".card, input, button")], ["Nothing to fix.", []]);
}

export const crawling = [showsTheCrawl, leadsToTheDay, answersForAnyPage, ordersAndNarrowsDeadPages, keepsThePlace, offersNothingOnAQuietSite];
