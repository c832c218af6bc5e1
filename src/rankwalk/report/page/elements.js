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
  node.append(...present(children));
  return node;
}

const present = (parts) => parts.flat(Infinity).filter((part) => part != null && part !== false);
const named = (text) => el("bdi", text);
const strong = (text) => el("strong", named(text));
const aside = (...parts) => el("p.aside", parts);
const section = (id, heading, ...parts) => el("section", { id }, el("h2", heading), parts);
const button = (label, onclick) => el("button.more", { onclick }, label);

/** Columns are `[heading, classes, row => content]`; false ones are left out. */
function table(columns, rows, finish = (line) => line) {
  columns = columns.filter(Boolean);
  const cell = (tag, classes, content) => el(classes ? `${tag}.${classes}` : tag, content);
  const line = (row) =>
    el(
      "tr",
      columns.map(([, classes, of]) => cell("td", classes, of(row))),
    );
  return el(
    "div.scroll",
    el(
      "table",
      el(
        "thead",
        el(
          "tr",
          columns.map(([heading, classes]) => cell("th", classes, heading)),
        ),
      ),
      el(
        "tbody",
        rows.map((row) => finish(line(row), row)),
      ),
    ),
  );
}

/** The first rows, drawn by `draw`, and a button for more. */
function unfolding(rows, first, draw) {
  const box = el("div");
  const show = (count) => {
    if (rows.length <= count * 1.25) count = rows.length;
    const next = count * 5 >= rows.length ? `all ${number(rows.length)}` : number(count * 4);
    box.replaceChildren(
      ...present([
        draw(rows.slice(0, count)),
        count < rows.length &&
          aside(
            `The first ${number(count)} are shown. `,
            button(`Show ${next}`, () => show(count * 4)),
          ),
      ]),
    );
  };
  show(first);
  return box;
}

const width = (share) => `${(100 * share).toFixed(2)}%`;
const meter = (share) =>
  el("span.meter", el("span", { style: { width: width(Math.max(share, 0)) } }));

const NUMBERS = new Intl.NumberFormat("en");
const number = (value) => NUMBERS.format(value);
const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
const decimal = (value, digits = 2) =>
  value
    ?.toFixed(digits)
    .replace(/^-(?=[0.]+$)/, "")
    .replace("-", "−") ?? "–";
const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`;
const chance = (share) =>
  share > 0.99 ? ">99%" : share < 0.01 ? "<1%" : `${Math.round(100 * share)}%`;
const withCode = (text) => text.split("`").map((part, at) => (at % 2 ? el("code", part) : part));
const sentence = (text) => text[0].toUpperCase() + text.slice(1) + ".";

/** "A, B and C", or "A, B and 7 more". */
function series(names, most = 4, total = names.length, draw = named) {
  const parts = names.slice(0, total > most + 1 ? most : most + 1).map(draw);
  if (total > parts.length) parts.push(`${number(total - parts.length)} more`);
  return parts.map((part, at) => [at === 0 ? "" : at < parts.length - 1 ? ", " : " and ", part]);
}
