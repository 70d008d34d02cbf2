// What a client who is sent the page has to find in it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { click, fill, isInView, open, page, text, texts } from "./driver.js";

// On one line, since each browser wraps its paper in other places.
async function printed() {
  await page.pdf({ path: "client.pdf" });
  return execFileSync("pdftotext", ["-layout", "client.pdf", "-"], { encoding: "utf8" }).replace(/\s+/g, " ");
}

async function namesItsSiteAndSections() {
  await open("small.html");
  assert.match(await page.title(), /^example\.com · 1 Sep 2026 to 14 Sep 2026/);
  assert.match(await text("header .scope"), /^example\.com/);
  const links = await page.$$("#menu a");
  assert(links.length >= 6);
  for (const link of links) {
    await click(link);
    assert(await isInView(":target h2"));
  }
}

async function leadsFromTheOverviewAndBack() {
  await open("all/index.html");
  assert.match(await text("main .scope"), /1 Sep 2026 to 3 Sep 2026/);
  assert.deepEqual(await texts("main code bdi"), ["שלום־עולם", "هل،نعم؟"]);
  assert.doesNotMatch(await text("main"), /%D[678]/);
  await Promise.all([page.waitForNavigation(), click("h2 a")]);
  assert.match(await text("header .scope b"), /^linked ·/);
  assert.doesNotMatch(await text(".task"), /%D[678]/);
  await Promise.all([page.waitForNavigation(), click(".back a")]);
  assert.match(await text("h1"), /^1 site/);
}

async function describesEachSearchCrawler() {
  await open("linked.html");
  const notes = await text("#crawl h3, #crawl p.note, #crawl summary");
  assert.match(notes, /Googlebot\nIt last came on 2 Sep 2026.*\n.*crawls most: \/docs\/\nIt has never fetched 1 page/);
  assert.match(notes, /bingbot\nIt last came on 1 Sep 2026.*\n.*crawls most: \/\nIt has never fetched 60 pages/i);
  const paper = await printed();
  assert.match(paper, /\/docs\/a-10 +\d+ hits/);
  assert.match(paper, /This list leaves out 10 more rows/);
}

async function showsEveryLinkingSiteAndTheVeryUrl() {
  await open("linked.html");
  await click(".sites summary");
  assert.equal((await text(".sites p")).match(/site-\d\.test/g).length, 6);
  await fill("#search", "/docs/a-1");
  assert.deepEqual(await texts("#exact code"), ["/docs/a-1"]);
  assert(await isInView("#exact h2"));
}

async function explainsItsFigures() {
  await open("small.html");
  const dead = Number((await text("h1")).match(/(\d+) pages are not found/)[1]);
  const [, broken, others] = (await text("#story")).match(/The headline counts.*: (\d+) of these, and (\d+) other/);
  assert.equal(Number(broken) + Number(others), dead);
  const titles = await page.$eval(".task .bars", (it) => [...it.children].map((bar) => bar.title));
  const most = Math.max(...titles.map((it) => Number(it.match(/(\d+) not found/)[1])));
  const [, peak, day] = (await texts(".task .peak"))[0].match(/(\d+) not found on (\d+ Sep)/);
  assert.equal(Number(peak), most);
  assert.match(await page.$eval(".task .bars .top", (it) => it.title), new RegExp(`^${day}:.* ${most} not found`));
}

async function putsSpikesAndFormsFirst() {
  await open("small.html");
  const order = await page.$$eval("main > .part", (parts) => parts.map((it) => it.id));
  assert.deepEqual([order.slice(1, 4), order.at(-1)], [["todo", "glance-1", "glance-2"], "rest"]);
  assert.match(await text("#glance-1 tbody"), /slug change/);
  assert.equal((await texts(".glance .chart")).length, 2);
  assert.match(await text("#rest"), /^\s*Appendix.*Already fine/s);
}

async function worksOnAPhoneAndByKeyboard() {
  await open("small.html");
  await page.setViewport({ width: 360, height: 700 });
  assert.equal((await texts(".task.dead tbody tr:first-child td.date")).length, 2 * (await texts(".task.dead")).length);
  await click(".task .advice a");
  assert(await page.$$eval("body *", (all) => all.every((it) => !["sticky", "fixed"].includes(getComputedStyle(it).position))));

  await open("crawled.html");
  await page.focus("#crawl .bars");
  await page.keyboard.press("Home");
  await page.keyboard.press("ArrowRight");
  assert.match((await texts("#crawl .reading"))[0], /^3 days from 4 Sep 2026: 9 search/);
  await page.keyboard.press("Enter");
  await page.keyboard.press("Tab");
  assert.match((await texts("#crawl .reading"))[0], /^4 Sep 2026: 3 search/);
}

export const forClients = [
  namesItsSiteAndSections, leadsFromTheOverviewAndBack, describesEachSearchCrawler, showsEveryLinkingSiteAndTheVeryUrl,
  explainsItsFigures, putsSpikesAndFormsFirst, worksOnAPhoneAndByKeyboard,
];
