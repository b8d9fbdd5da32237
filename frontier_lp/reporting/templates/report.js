const collator = new Intl.Collator(undefined, { numeric: true });

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const number = (text) => Number(text.replaceAll(",", "").replace("inf", "Infinity"));
    const order = heading.classList.contains("number")
      ? (a, b) => number(a) - number(b)
      : collator.compare;
    const rows = Array.from(body.rows, (row) => [row.cells[heading.cellIndex].textContent.trim(), row]);
    // Empty cells go last in either direction.
    rows.sort(([a], [b]) => (a === "") - (b === "") || sign * order(a, b));
    body.replaceChildren();
    body.append(...rows.map(([, row]) => row));
    for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  });
}
