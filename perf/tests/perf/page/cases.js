// What is particular to each page of report.rs.

const laneTitles = (page) =>
  page
    .writings("#lanes")
    .filter((it) => it.x === 0)
    .map((it) => it.text);

const cases = {
  async small() {
    const page = await Visitor.open();
    check(page.texts("#findings p")[1].startsWith("spread limits the frame"), page.text("#findings"));
    checkEqual(
      page.window.document.title,
      "ae3d timeline: frame, on 2 threads of 2 cores",
      "the title of a program that gives none",
    );
    checkEqual(page.texts("#jobs td:first-child"), ["spread", "plan", "draw", given.hostile], "the jobs");
    checkEqual(page.texts(".job.critical tspan:first-child"), ["plan", "spread", "draw"], "the critical path");
    checkEqual(page.texts(".edge-cause").sort(), ["u16", "u32", "u8"], "the edges");
    check(!page.one("#injected"), "a name has become markup");

    page.point("#chart", "click", 0, 50);
    page.press("ArrowRight");
    checkEqual(page.text("#frame"), "Frame 1 (warm-up) took 5.00 ms. drawn: 1,001", "the second frame");
    const [x, y] = [page.box("#lanes").width / 2, page.box("#lanes").height / 2];
    checkEqual(
      page.tipAt("#lanes", x, y),
      "spread (chunk): 1.00 ms\nspread (loop): 4.00 ms\nspread (job): 4.00 ms\nframe (graph): 4.90 ms\nin frame 1",
      "a chunk's tooltip",
    );

    const picture = () => page.one("#lanes").toDataURL();
    const whole = picture();
    const shown = [page.text("#shown")];
    page.point("#lanes", "dblclick", x, y);
    shown.push(page.text("#shown"));
    page.one("#zoom-out").click();
    shown.push(page.text("#shown"));
    page.point("#lanes", "wheel", x, y, { deltaY: 50, ctrlKey: true });
    shown.push(page.text("#shown"));
    checkEqual(shown, ["5.10 ms shown", "1.02 ms shown", "2.04 ms shown", "3.09 ms shown"], "the zooms");
    const zoomed = picture();
    page.point("#lanes", "pointerdown", 900, y);
    page.point("#lanes", "pointermove", 300, y, { buttons: 1 });
    page.point("#lanes", "pointerup", 300, y);
    check(zoomed !== whole && picture() !== zoomed && page.one("#selection").hidden, "a drag does not just pan");
    page.one("#fit").click();
    check(picture() === whole, "the frame is not fitted");

    page.one("#slowest").click();
    checkEqual(
      page.text("#frame"),
      "Frame 33 took 11.0 ms: plan took 6.00 ms more than usual. drawn: 1,033",
      "the slowest frame",
    );
    page.click(page.node("plan"));
    checkEqual(page.text("#selected"), "plan (job) in frame 33: 6.70 ms. Mean 0.85 ms, p99 6.70 ms. ", "the selection");
    checkEqual(page.tipAt("#series", 0, 50), "frame 0: 0.70 ms", "its time in another frame");
  },

  cpuBound: () =>
    checkReport((page) => {
      checkEqual(laneTitles(page).slice(-2), ["worker 15", "GPU"], "the last lanes");
      check(page.node("handover").classList.contains("critical"), "the critical path misses handover");
      check(page.texts(".edge-cause").includes("World, SceneObstacles"), "a long label is missing");
      page.click(page.node("feel"));
      check(/Waits for (\w+ \(.+\)(, )?){2}\.$/.test(page.text("#selected")), page.text("#selected"));
      page.press("Escape");
    }),

  gpuBound: () =>
    checkReport((page) => {
      check(page.text("#findings").includes("On 4 threads or more, the GPU holds the frame"), page.text("#findings"));
      checkEqual(
        page.texts("#predictions td:last-child"),
        ["CPU", "CPU", "GPU", "GPU", "GPU", "GPU", "GPU"],
        "the limits",
      );
      check(
        page.writings("#lanes").some((it) => it.text === "waiting for the GPU"),
        "the wait is not in the lanes",
      );
      page.one("#passes tbody tr").click();
      check(page.text("#selected").startsWith("rays (GPU pass)"), page.text("#selected"));
      page.press("Escape");
    }),

  withoutGpu: () =>
    checkReport((page) => {
      check(
        !page.one("#passes") && page.one("#wait-legend").hidden && !laneTitles(page).includes("GPU"),
        "it shows a GPU",
      );
    }),

  oneThread: () => checkReport((page) => checkEqual(laneTitles(page), ["graphs", "main", "GPU"], "the lanes")),

  long: () =>
    checkReport((page) => {
      checkEqual(page.texts("#chart .gap"), ["32 not kept", "566 not kept"], "the gaps");
      const gap = page.boxes("#chart .gap rect")[1];
      checkEqual(
        page.tipAt("#chart", gap.left + 5 - page.box("#chart").left, 60),
        "frames 34 to 599 were not kept",
        "a gap's tooltip",
      );
      page.goTo(590);
      checkEqual(
        [page.frameNumber(), page.text("#not-kept")],
        [600, "The trace has no frame 590. This is the nearest."],
        "a frame in a gap",
      );
      page.goTo(2222);
      check(page.text("#frame").startsWith("Frame 2222 took") && !page.one("#no-chunks").hidden, page.text("#frame"));
      check(
        page.writings("#lanes").some((it) => it.text === "separate"),
        "an old frame has no jobs",
      );
    }),

  largeGraph: () => checkReport((page) => checkEqual(page.all(".job").length, 200, "the boxes")),

  async comparison() {
    await inEveryWindow((page) => {
      checkPage(page);
      for (const side of ["#before", "#after"]) checkNoOverprint(page, `${side} text`);
    });
    const page = await Visitor.open();
    const [first, second, , , ...rows] = given.expected.terminal.trimEnd().split("\n");
    checkEqual(page.texts("#findings p"), [first, second], "the verdict");
    const cells = (line) => [...line.cells].map((cell) => cell.textContent.replace("–", "-").replace("\x1b", "\ufffd"));
    const changed = page
      .all("#changed tbody tr")
      .map(cells)
      .map(([part, before, after, , words]) => [part, before, after, words]);
    checkEqual(
      changed,
      rows.map((row) => row.split(/  +/)),
      "the changes",
    );
    checkEqual(
      page.texts("h2"),
      [`Before: city ${given.hostile}, 500,000 figures`, "After: city, 300,000 figures"],
      "the headings",
    );
    checkEqual(page.texts("#before .scale"), page.texts("#after .scale"), "the two scales");

    page
      .all("#changed tbody tr")
      .find((line) => line.dataset.key === "tick/separate")
      .click();
    const tips = ["#before-series", "#after-series"].map((chart) => page.tipAt(chart, 0, 50));
    checkEqual(tips, ["Before, frame 0: 1.00 ms", "After, frame 0: 0.60 ms"], "a part's time in a frame");
    const shared = await Visitor.open({ fragment: await page.fragment() });
    check(shared.text("#selected").startsWith("tick/separate went from"), "the address does not hold the selection");
  },
};
