"use strict";

const alphabet = new Intl.Collator("en", { numeric: true });

function sortKey(cell) {
  return cell.dataset.name ?? parseFloat(cell.dataset.value ?? cell.textContent.replace("−", "-"));
}

// Models without a value stay last in either direction.
function sortBy(heading) {
  const table = heading.closest("table");
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const keyed = [...table.tBodies[0].rows].map((row) => [sortKey(row.cells[heading.cellIndex]), row]);
  keyed.sort(([a], [b]) =>
    Number.isNaN(a) || Number.isNaN(b)
      ? Number.isNaN(a) - Number.isNaN(b)
      : direction * (typeof a === "string" ? alphabet.compare(a, b) : a - b));
  table.tBodies[0].append(...keyed.map(([, row]) => row));
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  table.classList.toggle("reordered", heading.cellIndex > 0 || direction < 0);
}

function button(text, action) {
  return Object.assign(document.createElement("button"), { type: "button", textContent: text, onclick: action });
}

for (const heading of document.querySelectorAll(".sortable th")) {
  heading.replaceChildren(button(heading.textContent, () => sortBy(heading)));
}

// A file's name leads to its embedded copy, so that it works when the report is sent on alone.
for (const link of document.querySelectorAll("a.file")) {
  link.href = document.querySelector(`.embedded[download="${link.download}"]`)?.href ?? link.href;
}

// Copying a selection keeps the formatting, and works on pages opened from a file.
for (const part of document.querySelectorAll(".reuse")) {
  const copy = button("Copy", () => {
    getSelection().selectAllChildren(part);
    copy.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  });
  copy.className = "copy screen-only";
  part.after(copy);
}
