// A table that sorts by any column, under headings that stay in view.

/**
 * A column has the `key` of its rows' field, a `title`, perhaps a `hint`, and `format` if it holds numbers or `show`
 * if it is more than text. The rows come sorted by `sortedBy`. `choose` is told of a click on one.
 */
function table({ id, caption, rows, columns, sortedBy, isAscending = false, choose }) {
  if (rows.length === 0) return [];
  const align = (column) => ({ class: column.format ? "number" : "text" });
  const content = (row, column) => column.show?.(row) ?? (column.format ?? String)(row[column.key]);
  const lines = new Map();
  for (const row of rows) {
    const line = html(
      "tr",
      {},
      columns.map((column) => html("td", align(column), content(row, column))),
    );
    if (choose) {
      fill(line, { tabindex: 0, "data-key": row.key }, []);
      line.addEventListener("click", () => choose(row));
      line.addEventListener("keydown", (event) => event.key === "Enter" && choose(row));
    }
    lines.set(row, line);
  }

  const body = html("tbody", {}, [...lines.values()]);
  const headings = columns.map((column) =>
    html("th", { ...align(column), title: column.hint ?? "" }, html("button", {}, column.title)),
  );
  const showOrder = (key, isAscending) => {
    for (const heading of headings) heading.removeAttribute("aria-sort");
    headings[columns.findIndex((column) => column.key === key)].ariaSort = isAscending ? "ascending" : "descending";
  };
  columns.forEach(({ key, format }, index) => {
    headings[index].addEventListener("click", () => {
      const order = headings[index].ariaSort;
      const isAscending = order ? order === "descending" : !format;
      const compare = (a, b) => (format ? a[key] - b[key] : a[key].localeCompare(b[key], "en", { numeric: true }));
      const sorted = [...rows].sort((a, b) => (isAscending ? compare(a, b) : compare(b, a)));
      fill(
        body,
        {},
        sorted.map((row) => lines.get(row)),
      );
      showOrder(key, isAscending);
    });
  });
  showOrder(sortedBy, isAscending);
  return html("table", { id }, html("caption", {}, caption), html("thead", {}, html("tr", {}, headings)), body);
}

const millisColumn = (key, title, hint) => ({ key, title, hint, format: (ms) => ms?.toFixed(3) ?? "–" });

function markSelectedRows(key) {
  for (const line of document.querySelectorAll("tr[data-key]")) {
    line.classList.toggle("selected", line.dataset.key === key);
  }
}
