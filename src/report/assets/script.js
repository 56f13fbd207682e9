// Adds exact values, sorting, filtering, copying and reloading to a page that is complete without them.
// Text from the log is only ever moved with textContent.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const grouped = (number) => number.toLocaleString("en");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Exact values, under the pointer or beside the focus

const tip = element("div", { className: "tip", hidden: true, role: "status" });

function showTip({ clientX, clientY }, ...content) {
  const gap = 14;
  tip.replaceChildren(...content);
  tip.hidden = false;
  tip.style.left = "0";
  const place = (pointer, size, room) => Math.max(4, pointer + gap + size < room ? pointer + gap : pointer - gap - size);
  tip.style.top = `${place(clientY, tip.offsetHeight, innerHeight)}px`;
  tip.style.left = `${place(clientX, tip.offsetWidth, document.documentElement.clientWidth)}px`;
}

function hideTip() {
  tip.hidden = true;
  for (const cursor of all(".cursor")) cursor.removeAttribute("width");
}

// They are taken now, so that sorting their table later does not move them under the bars.
const buckets = all(".buckets tbody tr");
const bucketTitles = all(".buckets thead th").map((cell) => cell.textContent);
const errorColumn = document.querySelector(".buckets [data-name=errors], .buckets [data-name=status_5xx]")?.cellIndex;
let focusedBucket = 0;

function showBucket(place, bucket) {
  if (!buckets[bucket]) return hideTip();
  for (const cursor of all(".cursor")) {
    cursor.setAttribute("x", bucket);
    cursor.setAttribute("width", 1);
  }
  const [time, ...values] = [...buckets[bucket].cells].map((cell) => cell.textContent);
  const lines = values.map((value, at) => element("p", {}, bucketTitles[at + 1], element("b", {}, value)));
  const [records, errors] = [1, errorColumn].map((at) => Number(buckets[bucket].cells[at]?.dataset.value));
  if (errorColumn && records > 0) {
    lines.push(element("p", {}, "Error rate", element("b", {}, `${Number(((100 * errors) / records).toPrecision(3))}%`)));
  }
  showTip(place, element("b", {}, time), ...lines);
}

// The box of the plot itself has its labels too.
function barsOf(plot) {
  const box = plot.parentElement.getBoundingClientRect();
  const padding = getComputedStyle(plot.parentElement);
  const left = box.left + parseFloat(padding.paddingLeft);
  return { left, top: box.top, each: (box.right - parseFloat(padding.paddingRight) - left) / buckets.length };
}

// What a cell knows beyond what it shows: a key as it was logged, or the exact form of a rounded number.
function hiddenDetail(target) {
  if (target.matches("tbody th, bdi")) return (target.querySelector("bdi") ?? target).dataset.value;
  const { label, value } = target.dataset;
  if (label) return label;
  if (!value || value === "-" || value === target.textContent.replaceAll(",", "")) return "";
  const unit = { B: " bytes", s: " s", "%": "%" }[target.textContent.slice(-1)];
  return unit ? value.replace(/^\d+/, (whole) => grouped(BigInt(whole))) + unit : value;
}

function showDetail(place, target) {
  hideTip();
  const detail = hiddenDetail(target);
  if (detail) showTip(place, detail);
}

function showAtPointer(event) {
  const plot = event.target.closest(".plot");
  if (!plot) return showDetail(event, event.target);
  const { left, each } = barsOf(plot);
  showBucket(event, Math.floor((event.clientX - left) / each));
}

function showAtFocus() {
  const focused = document.querySelector(":focus-visible");
  if (!focused) return hideTip();
  if (focused.matches(".chart > div")) {
    const { left, top, each } = barsOf(focused.firstElementChild);
    return showBucket({ clientX: left + focusedBucket * each, clientY: top }, focusedBucket);
  }
  const box = focused.getBoundingClientRect();
  showDetail({ clientX: box.right, clientY: box.top + box.height / 2 }, focused);
}

// The keyboard: each table and chart is one stop, within which the arrows move

const isShown = (part) => part.offsetParent !== null;
const cellsOf = (row) => [...row.cells].filter((cell) => isShown(cell) && !cell.matches(".spread"));

function setStop(body, cell) {
  for (const other of all("[tabindex]", body)) other.removeAttribute("tabindex");
  if (cell) cell.tabIndex = 0;
}

function moveFocus(event) {
  const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
  const { target } = event;
  if (!step || event.altKey) return;
  if (target.matches(".chart > div") && step[1]) {
    focusedBucket = Math.min(Math.max(focusedBucket + step[1], 0), buckets.length - 1);
    showAtFocus();
  } else if (target.matches("tbody th, tbody td")) {
    const body = target.closest("tbody");
    const row = body.rows[target.parentElement.sectionRowIndex + step[0]];
    const cell = row && cellsOf(row)[cellsOf(target.parentElement).indexOf(target) + step[1]];
    if (cell) setStop(body, cell);
    cell?.focus();
  } else {
    return;
  }
  event.preventDefault();
}

function addExactValues() {
  for (const cell of all(".heat [title]")) {
    cell.dataset.label = cell.title;
    cell.setAttribute("aria-label", cell.title);
    cell.removeAttribute("title");
  }
  for (const body of all(".heat tbody")) setStop(body, body.querySelector("[data-value]"));
  for (const stop of all(".chart > div, dd")) stop.tabIndex = 0;
  document.body.append(tip);
  addEventListener("pointermove", showAtPointer);
  addEventListener("pointerdown", showAtPointer);
  addEventListener("focusin", () => document.querySelector(":focus-visible") && showAtFocus());
  addEventListener("scroll", showAtFocus, { capture: true });
  addEventListener("keydown", moveFocus);
  document.body.addEventListener("mouseleave", hideTip);
}

// Sorting and filtering

function sortValue(cell) {
  const key = cell.querySelector("bdi");
  if (key) return key.dataset.value ?? key.textContent;
  const { value } = cell.dataset;
  if (value === "-") return -Infinity;
  return value.includes("T") ? Date.parse(value) : Number(value);
}

const compare = (a, b) => (a > b) - (a < b);

// Makes a regular expression for a text, with no character that a query or a shell would need quoted again. A query's
// urldecode() turns a plus into a space.
function patternFor(text) {
  const escaped = (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;
  return text.replace(/[^\w /:,=-]/g, (character) => {
    if (character > "~") return character;
    return { ".": "[.]", "+": "[+ ]" }[character] ?? escaped(character);
  });
}

// A path may be typed as it was logged. A text with a stray % is taken as it is.
function decoded(path) {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

// A table that lacks some rows has the true first ones of each column, as many as its title's `top` says. So it sorts
// only from the largest down, and shows no more than those.
class List {
  constructor(table) {
    this.body = table.tBodies[0];
    this.rows = [...this.body.rows];
    this.headings = all("thead th:not(.share)", table);
    this.isWhole = !this.headings[1].dataset.top;
    this.list = table.closest(".list");
    this.id = table.closest(".card").id;
    this.unfold = this.list?.querySelector(".unfold");
    this.command = table.closest(".card").querySelector(".command code");
    this.sorted = this.headings.find((heading) => "sorted" in heading.dataset) ?? this.headings[1];
    this.firstCommand = this.command.textContent;
    this.top = Number(this.sorted.dataset.top ?? Infinity);
    this.wanted = "";
    this.clicks = [];

    for (const row of this.rows) row.hidden = false;
    for (const heading of this.headings.slice(this.isWhole ? 0 : 1)) {
      heading.replaceChildren(element("button", { onclick: () => this.sortBy(heading) }, heading.textContent));
    }
    if (!table.closest("#days, .buckets")) this.sorted.setAttribute("aria-sort", "descending");
    if (this.unfold) this.addFilter(table.closest(".card").querySelector("h2").textContent);
    if (this.list?.dataset.end) {
      this.body.addEventListener("click", (event) => this.choose(event.target.closest("tr")));
      this.body.addEventListener("keydown", (event) => event.key === "Enter" && this.choose(event.target.closest("tr")));
    }
    this.show();
  }

  // Shows a command under the table, or with no command hides the last one.
  offer(purpose, command) {
    this.offered?.remove();
    if (!command) return;
    const code = element("code", {}, command);
    this.offered = element("div", { className: "command offered" }, element("span", {}, purpose), code);
    this.list.after(this.offered);
    addCopyButton(code);
  }

  choose(row) {
    this.chosen?.classList.remove("chosen");
    this.chosen = row;
    row?.classList.add("chosen");
    const start = this.firstCommand.slice(0, this.firstCommand.indexOf("logmill "));
    this.offer("Its records", row && `${start}logmill clean ${row.dataset.where}${this.list.dataset.end}`);
  }

  filterBy(text) {
    this.box.value = text;
    this.wanted = text.trim().toLowerCase();
    this.unfold.open ||= this.wanted !== "";
    this.show();
    if (this.isWhole) return;
    const { key } = this.list.dataset;
    const searched = key.startsWith("urldecode(") ? decoded(text.trim()) : text.trim();
    const test = ` -w '${key}~"(?i)${patternFor(searched)}"' --agg `;
    this.offer("To search all rows", this.wanted && this.firstCommand.replace(" --agg ", () => test));
  }

  addFilter(title) {
    const box = (this.box = element("input", { type: "search", placeholder: "Filter", ariaLabel: `Filter ${title}` }));
    box.addEventListener("input", () => this.filterBy(box.value));
    this.unfold.before(box);
    this.unfold.addEventListener("toggle", () => setStop(this.body, this.body.rows[0]?.cells[0]));
  }

  sortBy(heading) {
    const column = heading.cellIndex;
    this.clicks.push(column);
    const before = heading.getAttribute("aria-sort");
    const ascending = this.isWhole && (before ? before === "descending" : column === 0);
    for (const other of this.headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");

    const by = (a, b, at) => compare(sortValue(a.cells[at]), sortValue(b.cells[at]));
    this.rows.sort((a, b) => by(a, b, column) * (ascending ? 1 : -1) || by(a, b, 0));
    if (!this.isWhole) {
      const { name, top } = heading.dataset;
      this.top = Number(top);
      this.command.textContent = this.firstCommand.replace(/( --sort \S+)? --top \d+/, ` --sort ${name} --top ${top}`);
    }
    this.show();
  }

  show() {
    const matches = (row) => `${row.cells[0].textContent} ${sortValue(row.cells[0])}`.toLowerCase().includes(this.wanted);
    const shown = this.wanted ? this.rows.filter(matches) : this.rows.slice(0, this.top);
    this.body.replaceChildren(...shown);
    setStop(this.body, shown[0]?.cells[0]);
    if (!this.unfold) return;
    const total = grouped(Number(this.unfold.dataset.total));
    const among = this.wanted && !this.isWhole ? `the ${grouped(this.rows.length)} in this page, of ${total}` : total;
    const counts = [Math.min(shown.length, 10), shown.length];
    all("span", this.unfold).forEach((span, at) => (span.textContent = `${grouped(counts[at])} of ${among}`));
  }
}

function addCountryNames() {
  const names = new Intl.DisplayNames("en", { type: "region", fallback: "none" });
  for (const code of all("#countries tbody bdi").filter((key) => /^[A-Z]{2}$/.test(key.textContent))) {
    code.after(" ", element("i", {}, names.of(code.textContent) ?? ""));
  }
}

// Commands

async function copy(command) {
  try {
    await navigator.clipboard.writeText(command.textContent);
    return true;
  } catch {
    // Plain HTTP has only the older way, and if that fails too the command is left selected.
    getSelection().selectAllChildren(command);
    return document.execCommand("copy");
  }
}

// A command that was opened stays open, since closing it would move the button from under the pointer.
function addCopyButton(command) {
  const button = element("button", {}, "Copy");
  button.addEventListener("click", async () => {
    button.textContent = (await copy(command)) ? "Copied" : "Selected";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  command.tabIndex = 0;
  command.classList.add("closed");
  command.addEventListener("focus", () => command.classList.remove("closed"));
  command.after(button);
}

// Reloading a page that --follow keeps current. What the reader has chosen travels in the history's entry.

function reloadKeeping(lists) {
  if (!getSelection().isCollapsed) return;
  const views = lists.map(({ id, clicks, box, chosen }) => {
    return [id, { clicks, text: box?.value, isTyping: box === document.activeElement, chosen: chosen?.dataset.where }];
  });
  const open = all("details[open]").map((part) => part.closest(".card").id);
  history.replaceState({ views: Object.fromEntries(views), open }, "");
  location.reload();
}

function restore(lists, { views, open }) {
  for (const list of lists.filter(({ id }) => views[id])) {
    const { clicks, text, isTyping, chosen } = views[list.id];
    for (const column of clicks) {
      const heading = list.headings.find(({ cellIndex }) => cellIndex === column);
      if (heading) list.sortBy(heading);
    }
    if (text && list.box) list.filterBy(text);
    if (chosen) list.choose(list.rows.find((row) => row.dataset.where === chosen));
    if (isTyping) list.box?.focus({ preventScroll: true });
  }
  for (const part of all("details")) part.open = open.includes(part.closest(".card").id);
}

addCountryNames();
addExactValues();
all(".command code").forEach(addCopyButton);
const lists = all(".rows table").map((table) => new List(table));
if (history.state) restore(lists, history.state);
const { reloadSeconds } = document.getElementById("made").dataset;
if (reloadSeconds) setInterval(reloadKeeping, 1000 * reloadSeconds, lists);
