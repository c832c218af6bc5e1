// Build elements. Strings always become text nodes, so a name can never be markup.

/** `el("td.number", {title: "..."}, "text", child)`. Null and false children are left out. */
function el(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = ["svg", "polyline"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  node.classList.add(...classes);
  const { style, onclick, ...attributes } =
    children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  Object.assign(node.style, style);
  node.onclick = onclick;
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren(...present(children));
  return node;
}

const present = (parts) => parts.flat(Infinity).filter((part) => part != null && part !== false);
const named = (text) => el("bdi", text);
const strong = (text) => el("strong", named(text));
const aside = (...parts) => el("p.aside", parts);
const button = (label, onclick) => el("button.more", { onclick }, label);
const section = (id, heading, ...parts) => el("section", { id }, el("h2", heading), parts);
const subsection = (id, heading, ...parts) => el("div.together", { id }, el("h3", heading), parts);
const bullets = (lines) => el("ul", present(lines.map((line) => line && el("li", line))));

/** Move the keyboard's focus to an element that is no control. */
function focusOn(node, options) {
  node.tabIndex = -1;
  node.focus(options);
}

/**
 * Columns are `[heading, classes, row => content]`; false ones are left out.
 * On a phone, each row of a wide table becomes a card of labelled values.
 */
function table(columns, rows, finish = (line) => line) {
  columns = columns.filter(Boolean);
  const cell = (tag, classes, ...parts) => el(classes ? `${tag}.${classes}` : tag, ...parts);
  const label = (heading) => ({ "data-label": typeof heading === "string" ? heading : "" });
  const line = (row) =>
    el(
      "tr",
      columns.map(([heading, classes, of]) => cell("td", classes, label(heading), of(row))),
    );
  const headings = columns.map(([heading, classes]) => cell("th", classes, heading));
  return el(
    columns.length > 3 || columns.some(([, classes]) => classes === "prose")
      ? "table.cards"
      : "table",
    el("thead", el("tr", headings)),
    el(
      "tbody",
      rows.map((row) => finish(line(row), row)),
    ),
  );
}

/** The first rows, drawn by `draw`, and a button for more. `redraw(n)` shows at least n. */
function unfolding(rows, first, draw) {
  const box = el("div");
  let shown = first;
  const unfold = () => {
    const before = shown;
    box.redraw(4 * shown);
    const lines = box.querySelector("tbody, ul, .curves");
    focusOn(lines.querySelectorAll(":scope > :not(.reasons)")[before]);
  };
  box.redraw = (least = 0) => {
    shown = Math.max(shown, least);
    if (rows.length <= shown * 1.25) shown = rows.length;
    const next = shown * 5 >= rows.length ? `all ${number(rows.length)}` : number(shown * 4);
    return fill(
      box,
      draw(rows.slice(0, shown)),
      shown < rows.length &&
        aside(`The first ${number(shown)} are shown. `, button(`Show ${next}`, unfold)),
    );
  };
  return box.redraw();
}

const longTable = (columns, rows, first = 10) =>
  unfolding(rows, first, (shown) => table(columns, shown));

const width = (share) => `${(100 * share).toFixed(2)}%`;
const meter = (share, figure) => [
  el("span.meter", el("span", { style: { width: width(Math.max(share, 0)) } })),
  el("span.figure", figure),
];
