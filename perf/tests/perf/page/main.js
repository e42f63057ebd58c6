// Runs the case, and leaves its outcome for the test to read.

try {
  await cases[given.case]();
} catch (error) {
  faults.push(error.stack);
}
const outcome = document.createElement("pre");
outcome.id = "outcome";
outcome.textContent = faults.length > 0 ? [...new Set(faults)].join("\n") : "all is well";
document.body.replaceChildren(outcome);
