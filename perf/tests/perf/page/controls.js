// What must hold of a report of a `Scenario` as it is read and used.

function checkWords(page) {
  const title = page.window.document.title;
  for (const word of ["city", given.hostile.split("\x1b")[0], "500,000 figures", "Xeon, H200", "16 cores"]) {
    check(title.includes(word) && page.text("header").includes(word), `the title lacks ${word}: ${title}`);
  }
  check(page.text("#findings p").startsWith(given.expected.bound), page.text("#findings p"));
  check(!page.text("#verdict").includes("would not help"), "the verdict contradicts its table");
  const advice = page.texts("#advice p");
  check(advice[0].startsWith(given.expected.advice), advice[0]);
  const tries = advice.filter((line) => line.startsWith("Try"));
  check(
    tries.every((line) => /should save [\d.]+ .s \(\d+%\)/.test(line)),
    `advice with no gain: ${advice}`,
  );
}

function checkSlowFrames(page) {
  page.one("#slowest").click();
  check(/^Frame 0 \(warm-up\) took .*: work outside the graphs took/.test(page.text("#frame")), page.text("#frame"));
  page.one("#slowest").click();
  checkEqual(page.frameNumber(), given.hitch, "the second slowest");

  const culprit = page.texts(".job tspan:first-child").at(-1);
  const notes = page.texts("#chart .cause");
  check(
    notes.length === 2 && notes[0].includes("warm-up") && notes[1].endsWith(culprit),
    `the causes over the bars: ${notes}`,
  );
  const marker = page.box("#chart .marker");
  const tip = page.tipAt("#chart", (marker.left + marker.right) / 2 - page.box("#chart").left, 80);
  check(tip.startsWith(`frame ${given.hitch}`) && tip.includes(`${culprit} took`), `the hitch's tooltip: ${tip}`);
  checkEqual(page.texts("#slow-frames td:first-child"), ["0", `${given.hitch}`], "the slow frames");
  page.one("#slow-frames tbody tr").click();
  checkEqual(page.frameNumber(), 0, "the frame of a row");
}

function checkKeys(page) {
  page.one("#typical").click();
  const typical = page.frameNumber();
  check(page.tipAt("#lanes", 300, 30).includes(`in frame ${typical}`), "the lanes have no tooltip");
  check(!page.press("ArrowLeft"), "an arrow key would also scroll");
  check(page.one("#tip").hidden, "a tooltip has outlived its frame");
  checkEqual(page.frameNumber(), typical - 1, "the frame after the left arrow");
  check(
    page.press("ArrowRight", "#go") && page.frameNumber() === typical - 1,
    "an arrow key in the box changes the frame",
  );
  page.press("ArrowRight");

  const whole = page.text("#shown");
  page.one("#zoom-in").click();
  page.press("+");
  page.press("+");
  checkEqual(
    page
      .writings("#axis")
      .filter((it) => it.text.startsWith("frame"))
      .map((it) => it.text),
    [`frame ${typical}`],
    "the frames in view after +",
  );
  page.press("0");
  checkEqual(page.text("#shown"), whole, "the zoom after 0");
}

function checkSelection(page) {
  const [name, other] = [0, 1].map((row) => page.texts("#jobs td:first-child")[row]);
  const area = (name) =>
    ((box) => box.width * box.height)(page.node(name).querySelector("rect").getBoundingClientRect());
  const least = page.texts("#jobs td:first-child").at(-1);
  check(area(name) > 2 * area(least), `${name}'s box is no larger than ${least}'s`);

  const colour = rgb(page.style(page.one("#jobs .swatch")).backgroundColor);
  const slice = page.writings("#lanes").find((it) => it.text === name && it.x > 100);
  checkEqual(slice.under, colour, `${name}'s colour in the lanes`);
  checkEqual(rgb(page.style(page.node(name).querySelector("rect")).fill), colour, `${name}'s colour in the graph`);

  page.point("#lanes", "pointerdown", slice.x, slice.y);
  page.point("#lanes", "pointerup", slice.x, slice.y);
  check(page.text("#selected").startsWith(`${name} (job)`), `a click on a slice selects ${page.text("#selected")}`);
  check(page.box("#series").bottom <= page.height && page.box("#series").height > 50, "the selection is out of view");
  checkEqual(rgb(page.style(page.one("#series .bars")).fill), colour, `${name}'s colour across the frames`);
  checkEqual(page.texts("#series .number"), page.texts("#chart .number"), "the frames of the selection's chart");
  checkEqual(page.texts("tr.selected td:first-child, .job.selected tspan:first-child"), [name, name], "what is marked");

  page.click(page.node(other));
  check(page.text("#selected").startsWith(other), "a click on a box selects nothing");
  page.press("Escape");
  check(page.one("#selection").hidden, "Escape leaves the selection");
  page.one("#jobs tbody tr").click();
  check(page.text("#selected").startsWith(name), "a click on a row selects nothing");
}

function checkSorting(page) {
  const sorted = () =>
    page
      .all("#jobs th[aria-sort] button")
      .map((it) => it.textContent + page.window.getComputedStyle(it, "::after").content);
  const works = () => page.texts("#jobs td:nth-child(6)").map(Number);
  checkEqual(sorted(), ['mean ms" ▼"'], "the first order");
  page.all("#jobs th")[5].click();
  checkEqual([sorted(), works()], [['work ms" ▼"'], works().sort((a, b) => b - a)], "the order after a click");
  page.all("#jobs th")[5].click();
  checkEqual([sorted(), works()], [['work ms" ▲"'], works().sort((a, b) => a - b)], "the order after two");
}

/** Leaves `page` closed. */
async function checkAddress(page) {
  page.goTo(given.hitch);
  page.press("+");
  const fragment = await page.fragment();
  check(
    new RegExp(`^#frame=${given.hitch}&from=[-\\d.]+&to=[\\d.]+&select=\\w+/\\w+$`).test(fragment),
    `the address is ${fragment}`,
  );
  const view = (page) => [
    page.text("#frame"),
    page.text("#shown"),
    page.text("#selected"),
    page.writings("#axis").map((it) => it.text),
  ];
  const seen = view(page);

  const shared = await Visitor.open({ fragment });
  checkEqual(view(shared), seen, "what the address opens");
  shared.window.location.hash = "#frame=99999&from=x&to=1e999&select=nothing";
  await shared.fragment();
  check(
    shared.text("#not-kept").includes("no frame 99999") && shared.one("#selection").hidden,
    "a stale address is not explained",
  );
}

/** Every check of a report. `more` has those that only this one needs. */
async function checkReport(more) {
  await inEveryWindow(checkLooks);
  const page = await Visitor.open();
  for (const part of [checkWords, more, checkSlowFrames, checkKeys, checkSelection, checkSorting]) part(page);
  await checkAddress(page);
}
