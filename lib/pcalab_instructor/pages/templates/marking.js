// The marking page. Every change goes straight into the browser's storage, one key for each answer
// or rubric item, so that neither a closed tab nor a second tab loses anything.
"use strict";
const $ = (selector) => document.querySelector(selector);
const data = JSON.parse($("#data").textContent);
const views = document.querySelectorAll("template");
const OFFER_KEYS = "abdf", COMMENT_KEYS = "qwertyuiop";

// Storage. Where it is forbidden, this throws, and the page keeps its first message.

const prefix = `pcalab/${data.ledger}/${data.marker}/`;
const kept = new Map();
function load() {
  kept.clear();
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(prefix)) kept.set(key.slice(prefix.length), JSON.parse(localStorage[key]));
  }
}
function keep(key, value) {
  kept.set(key, value);
  try {
    localStorage.setItem(prefix + key, JSON.stringify(value));
  } catch {
    say("The browser's storage is full. Press S to save your marks before you close this tab.");
  }
}
load();
if (!kept.has("browser")) keep("browser", Math.random().toString(36).slice(2));
const source = `${data.marker}/${kept.get("browser")}`;

/** Keep a change with its time, which always rises, so that an import can tell the later one. */
function change(key, value) {
  keep("changed", Math.max(Date.now(), (kept.get("changed") ?? 0) + 1));
  keep(key, { ...value, at: kept.get("changed") });
}

const unsaved = () => (kept.get("changed") ?? 0) > (kept.get("saved") ?? 0);

/** A change of this browser's, unless it was imported before this page was made. */
function pending(key, imported = {}) {
  const value = kept.get(key);
  return value && value.at > (imported[source] ?? 0) ? value : undefined;
}

// The rubric and the marks.

const answers = data.questions.flatMap((question) => question.answers.map((answer, place) =>
  ({ ...answer, question, place, key: `answer/${question.name}/${answer.student}/${answer.work}` })));
const itemKey = (question, name) => `item/${question.name}/${name}`;
const verdictOf = (answer) => pending(answer.key, answer.imported)
  ?? { ...answer.start, seen: answer.seen, nothing: answer.start.done && !answer.start.met.length };
const paragraphs = (text) => text.split(/\n\s*\n/).map((each) => each.trim()).filter(Boolean);
const isWhole = (verdict) => verdict.met.length > 0 || verdict.typed !== null || verdict.nothing;

function itemsOf(question) {
  const added = (kept.get(`added/${question.name}`) ?? [])
    .filter((name) => !question.items.some((item) => item.name === name))
    .map((name) => ({ name, points: null, notes: "" }));
  return [...question.items, ...added].map((item) => {
    const changed = pending(itemKey(question, item.name), item.imported);
    return { ...item, changed, was: item.points, points: (changed ?? item).points };
  });
}

function scoreOf(question, verdict) {
  const met = itemsOf(question).filter((item) => verdict.met.includes(item.name));
  const sum = met.reduce((total, item) => total + item.points, 0);
  return verdict.typed ?? Math.min(Math.max(Math.round(100 * sum) / 100, 0), question.points);
}

function edit(changes) {
  const verdict = { ...verdictOf(current), ...changes };
  change(current.key, { ...verdict, done: verdict.done && isWhole(verdict) });
  draw();
}

function toggleItem(name) {
  const { met } = verdictOf(current);
  const others = met.filter((each) => each !== name);
  edit({ met: met.includes(name) ? others : [...met, name], typed: null, nothing: false });
}

function toggleComment(text) {
  const written = paragraphs(verdictOf(current).comment);
  const others = written.filter((each) => each !== text);
  edit({ comment: (written.includes(text) ? others : [...written, text]).join("\n\n") });
}

function setWeight(name, points) {
  const { question } = current, item = itemsOf(question).find((each) => each.name === name);
  if (!item) keep(`added/${question.name}`, [...(kept.get(`added/${question.name}`) ?? []), name]);
  change(itemKey(question, name), { points, was: item?.was ?? null });
  draw();
}

/** Take the mark in the box, if it is one. An empty box leaves the mark to the rubric. */
function typeMark() {
  const text = $("#mark").value.trim().replace(",", "."), typed = text ? Number(text) : null;
  const good = typed === null || (typed >= 0 && typed <= current.question.points);
  $("#mark").setCustomValidity(good ? "" : `Give a mark from 0 to ${current.question.points}.`);
  edit(good ? { typed, nothing: false } : { typed: null, done: false });
}

function confirmAndGoOn() {
  const verdict = verdictOf(current);
  if (!$("#mark").reportValidity()) return;
  if (!isWhole(verdict)) return say("Give a mark first. To pass over this answer, press →.");
  if (!verdict.done) edit({ done: true });
  const place = answers.indexOf(current);
  const following = [...answers.slice(place + 1), ...answers.slice(0, place)];
  const next = following.find((each) => !verdictOf(each).done);
  show(next ?? answers[place + 1] ?? current);
  if (!next) say("Every answer is marked. Press S to save the marks, and send that file back.");
}

function save() {
  const marks = answers.flatMap((answer) => {
    const { done, met, typed, comment, seen, at } = verdictOf(answer), { student, work } = answer;
    const question = answer.question.name;
    return done && at ? [{ question, student, work, at, met, typed, comment, seen }] : [];
  });
  const rubrics = {}, weights = [];
  for (const question of data.questions) {
    const items = itemsOf(question);
    rubrics[question.name] = Object.fromEntries(items.map((item) => [item.name, item.points]));
    for (const { name, changed } of items) {
      if (changed) weights.push({ question: question.name, name, ...changed });
    }
  }
  const { format, lab, marker } = data, name = `${lab}-${marker}.marks.json`;
  const file = { format, lab, marker, browser: kept.get("browser"), rubrics, weights, marks };
  const blob = new Blob([JSON.stringify(file, null, 1)], { type: "application/json" });
  make("a", { href: URL.createObjectURL(blob), download: name }).click();
  keep("saved", kept.get("changed") ?? 0);
  draw();
  const drafts = answers.filter((each) => !verdictOf(each).done && isWhole(verdictOf(each))).length;
  const left = drafts ? ` ${drafts} more were begun, and need Enter before they count.` : "";
  say(`Saved ${marks.length} marks among your downloads, as ${name}.${left}`);
}

// Drawing. Text is set as text; the only HTML is the guide's, which has been sanitised.

let current, keys = {}, namesShown = false;
const banks = new Map(); // each question's comments, in an order that keeps their keys steady

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function say(text) {
  Object.assign($("#message"), { textContent: text, hidden: !text });
}

/** A line that a click or its key switches on and off. */
function choice(key, label, checked, action, ...more) {
  if (key) keys[key] = action;
  const shortcut = key ? make("kbd", {}, key.toUpperCase()) : make("span", {});
  const properties = { className: "item", role: "checkbox", ariaChecked: String(checked), title: label };
  const line = make("div", properties, shortcut, make("b", {}, label), ...more);
  line.onclick = (event) => event.target.matches("input") || action();
  return line;
}

function drawItems(question, verdict) {
  const lines = itemsOf(question).map(({ name, points, notes }, place) => {
    const weight = make("input", { type: "number", step: "any", ariaLabel: `Marks for ${name}` });
    weight.value = Math.round(1000 * points) / 1000;
    weight.oninput = () => Number.isFinite(weight.valueAsNumber) && setWeight(name, weight.valueAsNumber);
    const key = place < 9 && String(place + 1), met = verdict.met.includes(name);
    return choice(key, name, met, () => toggleItem(name), weight, make("div", { innerHTML: notes }));
  });
  if (lines.length) {
    const none = Boolean(verdict.nothing) && verdict.typed === null;
    lines.push(choice("0", "None of these", none, () => edit({ met: [], typed: null, nothing: !none })));
  }
  // A weight's box must not be replaced while someone types in it.
  if (!document.activeElement.matches("#items input")) $("#items").replaceChildren(...lines);
}

function drawOffers(question, verdict) {
  $("#offers").replaceChildren(...current.offers.map(([label, offer], place) => {
    const taken = isWhole(verdict) && ["met", "typed", "comment"].every((x) => `${verdict[x]}` === `${offer[x]}`);
    const take = () => edit({ ...offer, nothing: !offer.met.length });
    const about = make("div", {}, [...offer.met, offer.comment].filter(Boolean).join("; "));
    return choice(OFFER_KEYS[place], label, taken, take, make("b", {}, scoreOf(question, offer)), about);
  }));
}

function draw() {
  const { question, student, name, place } = current, verdict = verdictOf(current);
  keys = {};
  drawOffers(question, verdict);
  drawItems(question, verdict);
  const written = paragraphs(verdict.comment);
  $("#bank").replaceChildren(...[...banks.get(question)].map((text, n) =>
    choice(COMMENT_KEYS[n], text, written.includes(text), () => toggleComment(text))));
  if (document.activeElement !== $("#comment")) $("#comment").value = verdict.comment;
  if (document.activeElement !== $("#mark")) {
    $("#mark").value = isWhole(verdict) ? scoreOf(question, verdict) : "";
    $("#mark").setCustomValidity("");
  }
  $("#state").textContent = verdict.done ? "✓ marked" : "";
  $("#place").textContent = `Answer ${place + 1} of ${question.answers.length}`;
  $("#who").textContent = namesShown ? `${student} ${name}` : "name hidden";
  const done = answers.filter((each) => verdictOf(each).done).length;
  Object.assign($("#progress"), { value: done, max: answers.length });
  $("#count").textContent = `${done} of ${answers.length} marked`;
  $("#save").classList.toggle("due", unsaved());
  $("#save span").textContent = unsaved() ? "Save the new marks to a file" : "Save the marks to a file";
}

function show(answer) {
  const { question } = (current = answer), bank = banks.get(question) ?? new Set();
  document.activeElement.blur();
  const own = answers.filter((each) => each.question === question);
  const used = new Set(own.flatMap((each) => paragraphs(verdictOf(each).comment)));
  banks.set(question, new Set([...[...bank].filter((text) => used.has(text)), ...used]));
  $("#view").replaceChildren(views[answers.indexOf(answer)].content.cloneNode(true));
  $("#view").scrollTop = $("aside").scrollTop = 0;
  $("#question").selectedIndex = data.questions.indexOf(question);
  $("#points").textContent = `/ ${question.points}`;
  for (const part of ["advice", "asked"]) {
    $(`#${part}`).innerHTML = question[part];
    $(`#${part}`).previousElementSibling.hidden = !question[part];
  }
  say("");
  draw();
}

// The keyboard.

function showQuestion(number) {
  const own = answers.filter((each) => each.question === data.questions[number]);
  if (own.length) show(own.find((each) => !verdictOf(each).done) ?? own[0]);
}

function focus(box) {
  box?.focus();
  if (box?.matches("input")) box.select();
}

const step = (by) => show(answers[answers.indexOf(current) + by] ?? current);
const COMMANDS = {
  enter: confirmAndGoOn,
  arrowleft: () => step(-1),
  arrowright: () => step(1),
  "[": () => showQuestion($("#question").selectedIndex - 1),
  "]": () => showQuestion($("#question").selectedIndex + 1),
  c: () => focus($("#comment")),
  m: () => focus($("#mark")),
  "=": () => focus($("#items input")),
  "+": () => ($("dialog form").reset(), $("dialog").showModal()),
  n: () => ((namesShown = !namesShown), draw()),
  z: () => $("#view").classList.toggle("zoomed"),
  s: save,
};

function onKey(event) {
  // A dialog's box keeps the focus for a moment after it has closed, and must not take the key.
  const key = event.key.toLowerCase();
  const box = event.target.closest(":is(input, textarea, select):not(dialog *)");
  const command = event.metaKey || (event.ctrlKey && !event.altKey); // AltGr is Ctrl with Alt.
  if (command || event.isComposing || $("dialog").open) return;
  let action = keys[key] ?? COMMANDS[key];
  if (box) {
    const leave = () => (box.blur(), draw());
    const enter = box.matches("#mark, #comment") ? confirmAndGoOn : leave;
    action = { escape: leave, enter: !event.shiftKey && enter }[key];
  } else if (!action && /^[\d.]$/.test(key) && !itemsOf(current.question).length) {
    return focus($("#mark")); // With no rubric, the digits type the mark.
  }
  if (action) {
    event.preventDefault();
    if (!event.repeat || key.startsWith("arrow")) action();
  }
}

if (answers.length) {
  $("#question").append(...data.questions.map((question) => new Option(question.title)));
  $("#question").onchange = (event) => showQuestion(event.target.selectedIndex);
  $("#mark").oninput = typeMark;
  $("#comment").oninput = (event) => edit({ comment: event.target.value });
  $("#view").onclick = (event) => event.target.matches("img") && COMMANDS.z();
  $("#next").onclick = confirmAndGoOn;
  $("#save").onclick = save;
  $("#add").onclick = COMMANDS["+"];
  $("dialog form").onsubmit = ({ target: { elements } }) =>
    setWeight(elements.title.value.trim(), elements.points.valueAsNumber);
  addEventListener("keydown", onKey);
  // A private window forgets its storage, and a page cannot tell whether it is in one.
  addEventListener("beforeunload", (event) => unsaved() && event.preventDefault());
  addEventListener("storage", () => (load(), draw()));
  for (const part of document.querySelectorAll("header, main, footer")) part.hidden = false;
  show(answers.find((each) => !verdictOf(each).done) ?? answers[0]);
} else {
  say("There is nothing to mark on this page.");
}
