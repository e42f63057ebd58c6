// Opens the page under test in a frame of a given size and theme, and acts on it.

const faults = [];
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function check(holds, what) {
  if (!holds) faults.push(what);
}

function checkEqual(found, expected, what) {
  const [a, b] = [found, expected].map((value) => JSON.stringify(value));
  check(a === b, `${what}: found ${a}, and expected ${b}`);
}

const overlap = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;

const onePixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

/** A CSS colour as red, green and blue. */
function rgb(colour) {
  onePixel.fillStyle = colour;
  onePixel.fillRect(0, 0, 1, 1);
  return [...onePixel.getImageData(0, 0, 1, 1).data].slice(0, 3);
}

/** The contrast ratio of WCAG 2. */
function contrast(...colours) {
  const linear = (channel) => (channel <= 10 ? channel / 3294.6 : ((channel / 255 + 0.055) / 1.055) ** 2.4);
  const luminance = ([red, green, blue]) =>
    0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue) + 0.05;
  const [a, b] = colours.map(luminance);
  return Math.max(a, b) / Math.min(a, b);
}

class Visitor {
  static async open({ width = 1280, height = 720, theme = "light", fragment = "" } = {}) {
    document.querySelector("iframe")?.remove();
    const frame = document.createElement("iframe");
    frame.style = `width: ${width}px; height: ${height}px; border: 0; color-scheme: ${theme}`;
    frame.src = `page.html${fragment}`;
    document.body.append(frame);
    await new Promise((resolve) => frame.addEventListener("load", resolve));
    return Object.assign(new Visitor(), { window: frame.contentWindow, width, height, theme });
  }

  one = (selector) => this.window.document.querySelector(selector);
  all = (selector) => [...this.window.document.querySelectorAll(selector)];
  text = (selector) => this.one(selector).textContent;
  texts = (selector) => this.all(selector).map((node) => node.textContent);
  box = (selector) => this.one(selector).getBoundingClientRect();
  boxes = (selector) => this.all(selector).map((node) => node.getBoundingClientRect());
  style = (node) => this.window.getComputedStyle(node);
  frameNumber = () => Number(this.one("#go").value);
  node = (name) => this.all(".job").find((job) => job.querySelector("tspan").textContent === name);

  /** Returns whether the browser would go on to act on the key itself. */
  press(key, selector = "body") {
    return this.one(selector).dispatchEvent(
      new this.window.KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }),
    );
  }

  /** `x` and `y` are in pixels from the element's corner. */
  point(selector, type, x, y, more = {}) {
    const box = this.box(selector);
    const Kind = type === "wheel" ? this.window.WheelEvent : this.window.PointerEvent;
    this.one(selector).dispatchEvent(
      new Kind(type, { clientX: box.left + x, clientY: box.top + y, bubbles: true, ...more }),
    );
  }

  click(node) {
    node.dispatchEvent(new this.window.MouseEvent("click", { bubbles: true }));
  }

  tipAt(selector, x, y) {
    this.point(selector, "pointermove", x, y);
    return this.one("#tip").hidden ? "" : this.text("#tip");
  }

  goTo(index) {
    this.one("#go").value = index;
    this.one("#go").dispatchEvent(new this.window.Event("change"));
  }

  async fragment() {
    await sleep(300);
    return this.window.location.hash;
  }

  /** Has a canvas drawn again, and gives each text on it, with its place, its colour and the colour under it. */
  writings(selector) {
    const prototype = this.window.CanvasRenderingContext2D.prototype;
    const { fillText } = prototype;
    const canvas = this.one(selector);
    const paper = this.style(this.one("body")).backgroundColor;
    const writings = [];
    prototype.fillText = function (text, x, y) {
      if (this.canvas === canvas) writings.push({ text, x, y, colour: rgb(this.fillStyle) });
    };
    this.window.dispatchEvent(new this.window.Event("resize"));
    prototype.fillText = fillText;

    const bare = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d", { willReadFrequently: true });
    bare.fillStyle = paper;
    bare.fillRect(0, 0, canvas.width, canvas.height);
    bare.drawImage(canvas, 0, 0);
    for (const writing of writings)
      writing.under = [...bare.getImageData(writing.x + 2, writing.y, 1, 1).data].slice(0, 3);
    this.window.dispatchEvent(new this.window.Event("resize"));
    return writings;
  }
}
