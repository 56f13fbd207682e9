// Adds hover values, sorting and copying to a page that is complete without them.
// Text from the log is only ever moved with textContent.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

const tip = Object.assign(element("div"), { className: "tip", hidden: true });

function showTip(event, ...content) {
  const gap = 14;
  tip.replaceChildren(...content);
  tip.hidden = false;
  tip.style.left = "0";
  const place = (pointer, size, room) => Math.max(4, pointer + gap + size < room ? pointer + gap : pointer - gap - size);
  tip.style.top = `${place(event.clientY, tip.offsetHeight, innerHeight)}px`;
  tip.style.left = `${place(event.clientX, tip.offsetWidth, document.documentElement.clientWidth)}px`;
}

function hideTip() {
  tip.hidden = true;
  for (const cursor of all(".cursor")) cursor.removeAttribute("width");
}

// The rows are taken now, so that sorting their table later does not move them under the bars.
function timelineHover() {
  const titles = all(".buckets thead th").map((cell) => cell.textContent);
  const rows = all(".buckets tbody tr");
  return (event, plot) => {
    const box = plot.parentElement.getBoundingClientRect();
    const padding = getComputedStyle(plot.parentElement);
    const left = box.left + parseFloat(padding.paddingLeft);
    const right = box.right - parseFloat(padding.paddingRight);
    const bucket = Math.floor(((event.clientX - left) / (right - left)) * rows.length);
    if (!rows[bucket]) return hideTip();
    for (const cursor of all(".cursor")) {
      cursor.setAttribute("x", bucket);
      cursor.setAttribute("width", 1);
    }
    const [time, ...values] = [...rows[bucket].cells].map((cell) => cell.textContent);
    showTip(event, element("b", time), ...values.map((value, at) => element("p", titles[at + 1], element("b", value))));
  };
}

// What a cell knows beyond what it shows: a key that was cut off, or the exact form of a rounded number.
function hiddenDetail(target) {
  const key = target.closest(".ranking th span");
  if (key) return key.scrollWidth > key.clientWidth ? key.textContent : "";
  const { label, value } = target.dataset;
  if (label) return label;
  if (!value || value === "-" || value === target.textContent.replaceAll(",", "")) return "";
  const unit = { B: " bytes", s: " s", "%": "%" }[target.textContent.slice(-1)];
  return unit ? value.replace(/^\d+/, (whole) => BigInt(whole).toLocaleString("en")) + unit : value;
}

function addHoverValues() {
  for (const cell of all(".heat [title]")) {
    cell.dataset.label = cell.title;
    cell.setAttribute("aria-label", cell.title);
    cell.removeAttribute("title");
  }
  const hoverTimeline = timelineHover();
  const hover = (event) => {
    const plot = event.target.closest(".plot");
    if (plot) return hoverTimeline(event, plot);
    hideTip();
    const detail = hiddenDetail(event.target);
    if (detail) showTip(event, detail);
  };
  document.body.append(tip);
  addEventListener("pointermove", hover);
  addEventListener("pointerdown", hover);
  addEventListener("scroll", hideTip);
  document.body.addEventListener("mouseleave", hideTip);
}

function sortValue(cell) {
  const { value } = (cell.matches(".share") ? cell.previousElementSibling : cell).dataset;
  if (value === undefined) return cell.textContent;
  if (value === "-") return -Infinity;
  return value.includes("T") ? Date.parse(value) : Number(value);
}

function sortBy(table, heading) {
  const column = heading.cellIndex;
  const before = heading.getAttribute("aria-sort");
  const ascending = before ? before === "descending" : column === 0;
  for (const other of all("thead th", table)) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");

  const compare = (a, b) => (typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : (a > b) - (a < b));
  const body = table.tBodies[0];
  const order = (a, b) => compare(sortValue(a.cells[column]), sortValue(b.cells[column])) * (ascending ? 1 : -1);
  body.append(...[...body.rows].sort(order));
}

function addSorting() {
  for (const heading of all(".rows thead th")) {
    heading.replaceChildren(element("button", heading.textContent));
    heading.addEventListener("click", () => sortBy(heading.closest("table"), heading));
  }
  for (const heading of all(".ranking thead th:nth-child(2)")) heading.setAttribute("aria-sort", "descending");
}

function addCopyButtons() {
  for (const command of all(".command code")) {
    const button = element("button", "Copy");
    button.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(command.textContent);
        button.textContent = "Copied";
        setTimeout(() => (button.textContent = "Copy"), 1500);
      } catch {
        // Plain HTTP has no clipboard, so the command is selected for the reader to copy.
        command.focus();
        getSelection().selectAllChildren(command);
      }
    });
    command.tabIndex = 0;
    command.after(button);
  }
}

addHoverValues();
addSorting();
addCopyButtons();
