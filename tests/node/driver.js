// A real browser, chromium or firefox by the first argument, and what a user does in it.

import assert from "node:assert/strict";
import fs from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import puppeteer from "puppeteer-core";

export const folder = resolve("downloads");
fs.mkdirSync(folder);
const options = {
  chromium: {
    executablePath: "/usr/bin/chromium",
    // As root, Chromium does not start with its sandbox.
    args: ["--host-resolver-rules=MAP * ~NOTFOUND", ...(process.getuid() === 0 ? ["--no-sandbox"] : [])],
    downloadBehavior: { policy: "allow", downloadPath: folder },
  },
  firefox: {
    browser: "firefox",
    executablePath: "/usr/bin/firefox-esr",
    extraPrefsFirefox: { "browser.download.dir": folder, "browser.download.folderList": 2, "browser.download.alwaysOpenPanel": false, "network.dns.disabled": true },
  },
}[process.argv[2]];
export const complaints = [];
export let browser, page;

// Closes the browser, and starts it with that profile.
export async function restart(profile) {
  await browser?.close();
  fs.mkdirSync(profile, { recursive: true });
  browser = await puppeteer.launch({ ...options, userDataDir: resolve(profile) });
  page = await browser.newPage();
  await page.setViewport({ width: 1100, height: 700 });
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => /^(file|data|blob):/.test(request.url()) || complaints.push(request.url()));
}

export const open = (name) => page.goto(`file://${resolve(".")}/${name}`);
export const texts = (selector) => page.$$eval(selector, (all) => all.filter((it) => it.checkVisibility()).map((it) => it.textContent));
export const text = async (selector) => (await texts(selector)).join("\n");
export const value = (selector) => page.$eval(selector, (it) => it.value);
export const isInView = (selector) => page.$eval(selector, (it) => {
  const { x, y } = it.getBoundingClientRect();
  return it.contains(document.elementFromPoint(x + 8, y + 8));
});

export async function click(target) {
  const handle = typeof target === "string" ? await page.$(target) : target;
  assert(handle, `there is no ${target}`);
  await handle.evaluate((it) => it.scrollIntoView({ block: "center" }));
  await handle.click();
  await sleep(100);
}

export async function fill(target, typed) {
  const handle = typeof target === "string" ? await page.$(target) : target;
  await handle.evaluate((it) => (it.focus(), it.select()));
  // All at once, as in pasting.
  await page.evaluate((typed) => document.execCommand(typed === "" ? "delete" : "insertText", false, typed), typed);
}

export async function rule(from) {
  const row = await page.evaluateHandle((from) => [...document.querySelectorAll(".rule")].find((it) => it.querySelector("code").textContent === from), from);
  assert(row.asElement(), `no rule for ${from}`);
  const [tick, input, reject] = await row.$$("input, textarea, .reject");
  const remark = (selector) => row.evaluate((it, selector) => it.querySelector(selector)?.textContent ?? "", selector);
  return {
    row, tick, input, reject,
    isTicked: () => tick.evaluate((it) => it.checked),
    to: () => input.evaluate((it) => it.value),
    fault: () => remark(".fault"),
    doubt: () => remark(".doubt"),
  };
}

export async function download(button, name, keepAs) {
  await click(button);
  const path = `${folder}/${name}`;
  const size = () => fs.statSync(path, { throwIfNoEntry: false })?.size;
  // Firefox shows the file while it is still writing it.
  for (let [tries, before] = [0, 0]; !size() || size() !== before; tries++) {
    assert(tries < 100, `${name} was not downloaded`);
    before = size();
    await sleep(500);
  }
  fs.renameSync(path, `${folder}/${keepAs}`);
  return fs.readFileSync(`${folder}/${keepAs}`, "utf8");
}

export async function pasted() {
  const area = await page.evaluateHandle(() => document.body.appendChild(document.createElement("textarea")));
  await area.focus();
  await page.keyboard.down("Control");
  await page.keyboard.press("v");
  await page.keyboard.up("Control");
  return area.evaluate((it) => (it.remove(), it.value));
}

export async function fitsAPhone() {
  await page.setViewport({ width: 360, height: 700 });
  assert(await page.evaluate(() => document.documentElement.scrollWidth <= 360));
  await page.setViewport({ width: 1100, height: 700 });
}
