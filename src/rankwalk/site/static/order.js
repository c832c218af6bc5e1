// Orders items by buttons, keys or dragging. The rows' places are written to their rank fields.

import { draggable } from "./drag.js";
import { keepDraft } from "./draft.js";

const form = document.querySelector("#ballot");
const [ranked, pool, finder] = ["#ranked", "#pool", "#finder"].map((id) => form.querySelector(id));
const field = (row) => row.querySelector("input");
const isTied = (row) => row?.classList.contains("tied");
const rows = () => [...ranked.children, ...pool.children];
const folded = (text) => text.normalize("NFKD").replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();

/** A row for an item that the expert names, where the round has no list of items. */
function newRow(item) {
  const row = document.querySelector("#new-row").content.firstElementChild.cloneNode(true);
  row.dataset.item = row.querySelector(".name").textContent = item;
  field(row).name += item;
  for (const control of row.querySelectorAll("[aria-label]")) control.ariaLabel += item;
  return pool.appendChild(row);
}

/** Put a row before another, or last. It leaves its tie, and joins one that it lands inside. */
function move(row, list, before = null) {
  if (before === row || (row.parentNode === list && row.nextElementSibling === before)) return;
  if (!isTied(row)) row.nextElementSibling?.classList.remove("tied");
  row.classList.toggle("tied", Boolean(isTied(before)));
  return list.insertBefore(row, before);
}

function number() {
  ranked.firstElementChild?.classList.remove("tied");
  let rank = 0;
  [...ranked.children].forEach((row, index) => {
    if (!isTied(row)) rank = index + 1;
    row.hidden = false;
    row.querySelector(".place").textContent = field(row).value = rank;
    row.querySelector(".tie").ariaPressed = isTied(row);
  });
  const sought = folded(finder?.value ?? "");
  for (const row of pool.children) {
    field(row).value = "";
    row.hidden = !folded(row.querySelector(".name").textContent).includes(sought);
  }
}

function changed(row) {
  number();
  form.dispatchEvent(new Event("input"));
  const place = row.parentNode === pool ? "left out" : `rank ${field(row).value}`;
  const tie = isTied(row) ? `, tied with ${row.previousElementSibling.dataset.item}` : "";
  form.querySelector("#spoken").textContent = `${row.dataset.item}: ${place}${tie}`;
}

const ACTIONS = {
  add: (row) => move(row, ranked),
  remove: (row) => move(row, pool, pool.firstElementChild),
  up: (row) => move(row, ranked, row.previousElementSibling ?? row),
  down: (row) => move(row, ranked, row.nextElementSibling?.nextElementSibling ?? null),
  first: (row) => move(row, ranked, ranked.firstElementChild),
  last: (row) => move(row, ranked),
  tie: (row) => row.classList.toggle("tied"),
};
const KEYS = { ArrowUp: "up", ArrowDown: "down", Home: "first", End: "last", "=": "tie", Delete: "remove", Backspace: "remove" };

/** The focus stays on the control, or in its list if the row leaves that list. */
function act(action, control) {
  const row = control.closest("li");
  const list = row.parentNode;
  const shown = [...list.children].filter((each) => !each.hidden);
  const neighbour = shown[shown.indexOf(row) + 1] ?? shown.at(-2) ?? row;
  const top = pool.getBoundingClientRect().top;
  ACTIONS[action](row);
  changed(row);
  // Where the lists are stacked, the next item to add stays under the finger.
  if (action === "add") scrollBy(0, pool.getBoundingClientRect().top - top);
  const next = row.parentNode === list ? row : neighbour;
  const usable = next === row && control.offsetParent && !(action === "tie" && !row.previousElementSibling);
  (usable ? control : next.querySelector(next.parentNode === pool ? ".add" : ".grip")).focus();
}

form.addEventListener("click", ({ target }) => {
  const control = target.closest("[data-action]");
  if (control) act(control.dataset.action, control);
});

ranked.addEventListener("keydown", (event) => {
  if (!(event.key in KEYS) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  act(KEYS[event.key], event.target);
});

form.querySelector("#add-all").addEventListener("click", () => {
  const shown = [...pool.children].filter((row) => !row.hidden);
  ranked.append(...shown);
  if (!shown.length) return;
  changed(shown.at(-1));
  shown[0].querySelector(".grip").focus();
});

/** Add the first item that was found or, where any name will do, the name as it was typed. */
function addTyped() {
  const name = finder.value.trim();
  if (!name) return;
  const row = form.querySelector("#add-typed")
    ? (rows().find((each) => each.dataset.item.toLowerCase() === name.toLowerCase()) ?? newRow(name))
    : pool.querySelector("li:not([hidden])");
  if (!row) return;
  if (row.parentNode === pool) move(row, ranked);
  finder.value = "";
  changed(row);
  finder.focus();
}
form.querySelector("#add-typed")?.addEventListener("click", addTyped);
finder?.addEventListener("input", (event) => {
  event.stopPropagation();
  number();
});
finder?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  addTyped();
});

draggable([ranked, pool], move, number, changed);

const isFree = form.querySelector("#add-typed");
keepDraft(form, (name) => isFree && field(newRow(name.slice(name.indexOf(":") + 1))));
const rankOf = (row) => Number(field(row).value);
for (const row of rows().filter(rankOf).sort((a, b) => rankOf(a) - rankOf(b))) {
  const above = ranked.lastElementChild;
  row.classList.toggle("tied", above !== null && rankOf(above) === rankOf(row));
  ranked.append(row);
}
form.classList.add("live");
number();
