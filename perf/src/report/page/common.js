// What the pages' parts share. Text from the recording only ever enters a page as text.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const lengthOf = (span) => span.end - span.start;
const largest = (values, least = 0) => values.reduce((most, value) => Math.max(most, value), least);
const sum = (values) => values.reduce((total, value) => total + value, 0);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(2)) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Prose in which backticks mark names. A time stays on one line with its unit. */
function prose(text) {
  const withTimes = (words) =>
    words.split(/([\d.]+ [mµ]s)\b/).map((part, index) => (index % 2 ? html("span", { class: "time" }, part) : part));
  return text.split("`").flatMap((part, index) => (index % 2 ? html("code", {}, part) : withTimes(part)));
}
const withoutMarks = (text) => text.replaceAll("`", "");
const shorten = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const grouped = (number) => number.toLocaleString("en");

function duration(nanos) {
  const [value, unit] = nanos < 1e5 ? [nanos / 1e3, "µs"] : [nanos / 1e6, "ms"];
  const decimals = [100, 10].filter((limit) => value < limit).length;
  return `${value.toFixed(decimals)} ${unit}`;
}

/** A round step that cuts `range` into at most `parts`. */
function roundStep(range, parts) {
  const power = 10 ** Math.floor(Math.log10(range / parts));
  return power * ([1, 2, 5].find((factor) => power * factor * parts >= range) ?? 10);
}

/** The first of `0..count` for which `isPast` holds, by binary search, or else `count`. */
function firstWhere(count, isPast) {
  let low = 0;
  let high = count;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** That of every label in a chart, a lane or a graph. */
const LABEL_FONT = "12px system-ui, sans-serif";
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = LABEL_FONT;
const textWidth = (text) => ruler.measureText(text).width;

/** Hands out room to labels, first come first served, so that none overprints another. */
class LabelSpace {
  constructor(width) {
    this.width = width;
    this.taken = [];
  }

  /** Whether the boxes were all free and within the width. If so, they are now taken. */
  claim(...boxes) {
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const isFree = (box) => box.left >= 0 && box.right <= this.width && !this.taken.some((other) => meet(box, other));
    if (!boxes.every(isFree)) return false;
    this.taken.push(...boxes);
    return true;
  }
}

/** Names that are up to eight apart, as the heavy jobs of a graph are, get hues far apart. */
const HUE_STEP = 157;
const FIRST_HUE = 200;

/** A colour for each name, in the order in which they are met. */
const colours = new Map();
function colourOf(name) {
  if (!colours.has(name)) {
    const lightness = [0.8, 0.72, 0.87][colours.size % 3];
    const hue = (FIRST_HUE + colours.size * HUE_STEP) % 360;
    colours.set(name, `oklch(${lightness} 0.115 ${hue})`);
  }
  return colours.get(name);
}

const swatch = (name) => html("span", { class: "swatch", style: `background: ${colourOf(name)}` });

function pointIn(element, event) {
  const box = element.getBoundingClientRect();
  return { x: event.clientX - box.left, y: event.clientY - box.top };
}
