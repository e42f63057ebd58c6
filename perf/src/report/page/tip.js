// The tooltip. It goes whenever what is under the pointer may have changed.

function hideTip() {
  byId("tip").hidden = true;
}

/** Shows what `describe` says of the point under the pointer. */
function addTip(element, describe) {
  const tip = byId("tip");
  element.addEventListener("pointerleave", hideTip);
  element.addEventListener("pointermove", (event) => {
    const text = event.buttons ? undefined : describe(pointIn(element, event), event.target);
    tip.textContent = text ?? "";
    tip.hidden = !text;
    tip.style.left = `${Math.max(Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20), 0)}px`;
    const fitsBelow = event.clientY + 20 + tip.offsetHeight < innerHeight;
    tip.style.top = `${fitsBelow ? event.clientY + 16 : event.clientY - 8 - tip.offsetHeight}px`;
  });
}

addEventListener("scroll", hideTip);
