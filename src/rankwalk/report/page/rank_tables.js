// Rank tables: each column's curve, and how far new data has drifted from it.

const LINE_COLOURS = ["#14508c", "#c2570c", "#1d7a46", "#8a3ea8", "#5a6775"];

function rankTablesSection() {
  const tables = REPORT.rank_tables;
  if (!tables) return false;
  return section(
    "rank-tables",
    "Rank tables",
    tables.fitted &&
      el(
        "p",
        "A rank table turns a measured value into its rank among past values. ",
        `These were fitted on ${tables.fitted}. A curve is steep where past values lie close together.`,
      ),
    tables.faults.map((fault) => el("p.down", fault)),
    unfolding(tables.curves, 12, (shown) => el("div.curves", shown.map(curve))),
    tables.more_curves && aside(`This report holds the first ${tables.curves.length} columns.`),
    tables.drift.length > 0 && drift(tables),
  );
}

function curve({ column, lines, ends }) {
  const points = lines.flatMap((line) => line.points);
  if (!points.length)
    return el("figure", el("figcaption", strong(column)), aside("No values to draw."));
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, right, low, high] = [
    Math.min(...xs),
    Math.max(...xs),
    Math.min(...ys),
    Math.max(...ys),
  ];
  const place = ([x, y]) =>
    `${(100 * (x - left)) / (right - left || 1)},${100 - (100 * (y - low)) / (high - low || 1)}`;
  const labels = (kind, texts) =>
    el(
      `div.${kind}`,
      texts.map((text) => el("span", text)),
    );
  return el(
    "figure",
    el("figcaption", strong(column)),
    el(
      "div.chart",
      labels("ranks", axisLabels(high, "rank", low)),
      el(
        "svg",
        {
          viewBox: "0 0 100 100",
          preserveAspectRatio: "none",
          role: "img",
          "aria-label": "rank by value",
        },
        lines.map((line, at) =>
          el("polyline", {
            points: [line.points[0], ...line.points].map(place).join(" "),
            stroke: LINE_COLOURS[at],
          }),
        ),
      ),
      labels("values", ends ?? axisLabels(left, "value", right)),
    ),
    lines.length > 1 &&
      aside(
        lines.map((line, at) => [
          el("bdi", { style: { color: LINE_COLOURS[at] } }, `— ${line.name}`),
          " ",
        ]),
      ),
  );
}

/** The ends, with digits enough to tell them well apart. */
function axisLabels(start, name, end) {
  const closeness = Math.max(Math.abs(start), Math.abs(end)) / Math.abs(end - start);
  const digits =
    start === end ? 6 : Math.min(3 + Math.floor(Math.log10(Math.max(closeness, 1))), 15);
  const notation = digits === 3 ? "compact" : "standard";
  const { format } = new Intl.NumberFormat("en", {
    maximumSignificantDigits: digits,
    notation,
    useGrouping: "min2",
  });
  return [format(start), name, format(end)];
}

function drift(tables) {
  const columns = [
    ["File", "name", (row) => named(row.file)],
    [
      "Column",
      "name",
      (row) => [named(row.column), row.drifted && [" ", el("span.tag.warn", "drifted")]],
    ],
    ["Values", "number", (row) => number(row.values)],
    [
      "Outside the past range",
      "number",
      (row) => (row.outside == null ? "–" : percent(row.outside)),
    ],
    ["Distance", "number", (row) => meter(row.distance ?? 0, decimal(row.distance))],
  ];
  return subsection(
    "drift",
    "Has new data drifted?",
    el(
      "p",
      tables.drifted
        ? `Yes, in ${number(tables.drifted)} of ${count(tables.checks, "column")} of new files. The ranks written for those files may mislead. ` +
            "If the change is real, add recent data to features/train, and the tables are fitted again. "
        : "No column differs from the past by more than chance and the set limit allow. ",
      "A distance of 0 means the same spread of values as in the past, and 1 nothing in common.",
    ),
    longTable(columns, tables.drift),
    notHeld(
      tables.checks - tables.drift.length,
      "column",
      withCode("`rankwalk status` names all that drifted."),
    ),
  );
}
