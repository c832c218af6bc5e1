// Drags rows within and between lists. Pointer events serve a mouse, a pen and a finger alike.

const SLACK = 5; // pixels that a press may wander and still be a click
const EDGE = 110; // pixels from the window's edge within which the page scrolls

/** Calls `move(row, list, before)`, `moved()` if that did, and `dropped(row)` at the end. */
export function draggable(lists, move, moved, dropped) {
  let row, start, pointer;
  const isDragging = () => row?.classList.contains("dragged");

  function follow() {
    if (!isDragging()) return;
    const { clientX: x, clientY: y } = pointer;
    scrollBy(0, (Math.max(0, y - innerHeight + EDGE) - Math.max(0, EDGE / 2 - y)) / 6);
    const list = document.elementFromPoint(x, y)?.closest(".card")?.querySelector(".items");
    const below = (other) => {
      const { top, height } = other.getBoundingClientRect();
      return other !== row && y < top + height / 2;
    };
    if (lists.includes(list) && move(row, list, [...list.children].find(below) ?? null)) moved();
    requestAnimationFrame(follow);
  }

  addEventListener("pointerdown", (event) => {
    const { target, pointerType, button } = event;
    // A finger elsewhere than on the grip scrolls the page.
    const grabs = target.closest(".grip") || (pointerType === "mouse" && !target.closest("button"));
    row = grabs && button === 0 ? target.closest(".items li") : null;
    start = event;
  });
  addEventListener("pointermove", (event) => {
    pointer = event;
    if (!row || isDragging() || Math.hypot(event.x - start.x, event.y - start.y) < SLACK) return;
    row.classList.add("dragged");
    follow();
  });
  for (const ending of ["pointerup", "pointercancel"]) {
    addEventListener(ending, () => {
      if (isDragging()) {
        follow();
        row.classList.remove("dragged");
        dropped(row);
      }
      row = null;
    });
  }
}
