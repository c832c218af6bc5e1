// Put figures and names into words.

const NUMBERS = new Intl.NumberFormat("en");
const number = (value) => NUMBERS.format(value);
const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
const decimal = (value, digits = 2) =>
  value
    ?.toFixed(digits)
    .replace(/^-(?=[0.]+$)/, "")
    .replace("-", "−") ?? "–";
const signed = (value, digits = 2) =>
  (Number(value?.toFixed(digits)) > 0 ? "+" : "") + decimal(value, digits);
/** A figure in the user's own unit, which may be of any size. */
const measure = (value) =>
  value == null ? "–" : String(Number(value.toPrecision(6))).replace("-", "−");
const percent = (share) =>
  share == null ? "–" : `${(100 * share).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`;
const chance = (share) =>
  share > 0.99 ? ">99%" : share < 0.01 ? "<1%" : `${Math.round(100 * share)}%`;
const withCode = (text) => text.split("`").map((part, at) => (at % 2 ? el("code", part) : part));
const sentence = (text) => [withCode(text[0].toUpperCase() + text.slice(1)), ". "];

/** "A, B and C". */
const joined = (parts, last = " and ") =>
  parts.map((part, at) => [at > 0 && (at < parts.length - 1 ? ", " : last), part]);

/** "A, B and C", or "A, B and 7 more", where "7 more" is a button that shows them. */
function series(names, draw = named, most = 3) {
  if (names.length <= most + 1) return joined(names.map(draw));
  const box = el("span");
  const onclick = () => focusOn(fill(box, joined(names.map(draw))));
  const rest = el("button.link", { onclick }, `${number(names.length - most)} more`);
  return fill(box, joined([...names.slice(0, most).map(draw), rest]));
}

/** What the report's limits left out, and where to find it. */
const notHeld = (rest, noun, cure = "The workbook (.xlsx) has them.") =>
  rest > 0 && aside(`This page has no room for ${count(rest, `more ${noun}`)}. `, cure);

const OWN_REPORT = withCode("A report of this topic alone (`only`) has room for more.");
