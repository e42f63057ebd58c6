// What is being looked at, as the fragment of the page's address: `#frame=33&from=0.5&to=1.25&select=tick/sort`.
// `from` and `to` are the zoom, in milliseconds since the frame's start.

/** Browsers refuse to change the address as often as a drag moves. */
const ADDRESS_DELAY_MS = 150;
let addressTimer;

function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const [index, from, to] = ["frame", "from", "to"].map((name) => Number.parseFloat(fields.get(name)));
  const isZoomed = Number.isFinite(to - from) && from < to;
  return {
    index: Number.isFinite(index) ? index : undefined,
    zoom: isZoomed ? { start: from * 1e6, end: to * 1e6 } : undefined,
    key: fields.get("select") ?? undefined,
  };
}

function writeAddress({ index, zoom, key }) {
  const fields = new URLSearchParams();
  if (index !== undefined) fields.set("frame", index);
  if (zoom) {
    fields.set("from", Math.round(zoom.start) / 1e6);
    fields.set("to", Math.round(zoom.end) / 1e6);
  }
  if (key) fields.set("select", key);
  const fragment = `#${fields}`.replaceAll("%2F", "/");
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", fragment), ADDRESS_DELAY_MS);
}
