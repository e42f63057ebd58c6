// What must hold of a report at any width and in either theme.

/** The least that WCAG allows for small text, and what it recommends. */
const LEGIBLE = 4.5;
const CLEAR = 7;

function checkNoOverprint(page, selector) {
  const boxes = page.boxes(selector).filter((box) => box.width > 0);
  const clash = boxes.findIndex((box, index) => boxes.slice(index + 1).some((other) => overlap(box, other)));
  check(clash < 0, `${selector} overprints at ${page.width}: ${page.texts(selector)[clash]}`);
}

function checkPage(page) {
  const root = page.one("html");
  const paper = rgb(page.style(page.one("body")).backgroundColor);
  check(paper[0] < 128 === (page.theme === "dark"), `the page is not ${page.theme}`);
  check(root.scrollWidth <= root.clientWidth, `the page scrolls sideways at ${page.width}`);
  check(!page.one("#injected"), "a name has become markup");
  for (const [selector, property] of [
    ["header .note, #before .note", "color"],
    ["th button", "color"],
    [".chart text", "fill"],
    [".edge-cause", "fill"],
  ]) {
    const node = page.one(selector);
    check(!node || contrast(rgb(page.style(node)[property]), paper) >= CLEAR, `${selector} is faint in ${page.theme}`);
  }
}

function checkChart(page) {
  check(page.all("#chart .number").length >= 10, "the chart has few numbers");
  checkNoOverprint(page, "#chart text");
  const numbered = page.one("#close-up").hidden ? "#chart" : "#close-up";
  const numbers = page.texts(`${numbered} .number`).map(Number);
  const bars = page.all(`${numbered} .bars:not(.pale)`).flatMap((path) => path.getAttribute("d").match(/M/g) ?? []);
  checkEqual(numbers.length, bars.length, "the bars that have a number");
  check(numbers.includes(page.frameNumber()), "the chosen frame's bar has no number");
}

function checkLanes(page) {
  const writings = page.writings("#lanes");
  checkEqual(writings.filter((writing) => writing.x === 0).length, given.expected.lanes, "the lanes");
  check(
    page.box("#threads").height <= page.height - 150,
    `the lanes do not fit ${page.height} pixels, over a selection`,
  );
  for (const { text, colour, under } of [...writings, ...page.writings("#axis")]) {
    check(contrast(colour, under) >= LEGIBLE, `${text} is faint in the ${page.theme} lanes`);
  }

  page.window.scrollTo(0, page.window.scrollY + page.box("#lanes").top + 10);
  checkEqual(Math.round(page.box("#axis").top), 0, "the axis's place over lanes that have scrolled");
  page.window.scrollTo(0, 0);
}

function checkGraph(page) {
  const picture = page.box("#graphs svg");
  const boxes = page.boxes(".job rect");
  const isInside = (box) => box.left >= picture.left && box.right <= Math.min(picture.right, page.width);
  check([...boxes, ...page.boxes(".edge-cause")].every(isInside), `the graph runs off the edge at ${page.width}`);
  check(picture.height <= page.height, `the graph is ${picture.height} high in a window of ${page.height}`);
  checkNoOverprint(page, ".job rect, .edge-cause");
  page.boxes(".job text").forEach((text, job) => {
    check(text.width <= boxes[job].width && text.height >= 11, `job ${job} has no room for its name at ${page.width}`);
  });
  for (const job of page.all(".job:not(.skipped)")) {
    const [text, box] = ["text", "rect"].map((part) => rgb(page.style(job.querySelector(part)).fill));
    check(contrast(text, box) >= LEGIBLE, `${job.textContent} is faint in ${page.theme}`);
  }
  const causes = page.texts(".edge-cause");
  check(causes.length > 0 && causes.every((cause) => !cause.includes("…")), "the edges' labels are missing or cut");
}

function checkHeadings(page) {
  const table = page.box("#jobs");
  page.window.scrollTo(0, page.window.scrollY + table.top + 100);
  const top = Math.max(page.box("#jobs thead").top, 0);
  checkEqual(
    Math.round(page.box("#jobs th").top),
    Math.round(top),
    "the headings' place over a table that has scrolled",
  );
  check(page.box("#jobs thead").top < 0 || table.height < page.height, "the table has not scrolled");
  page.window.scrollTo(0, 0);
}

/** Runs `look` on the page at 1280 and 1920 wide, light and dark. */
async function inEveryWindow(look) {
  for (const [width, height] of [
    [1280, 800],
    [1920, 1080],
  ]) {
    for (const theme of ["light", "dark"]) look(await Visitor.open({ width, height, theme }));
  }
}

function checkLooks(page) {
  for (const part of [checkPage, checkChart, checkLanes, checkGraph, checkHeadings]) part(page);
}
