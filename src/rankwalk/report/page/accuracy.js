// The backtest: does the method beat the plain average?

const CHOSEN = REPORT.backtest.find((row) => row.chosen);
const BASELINE = REPORT.backtest.find((row) => row.verdict === "baseline");
const HAS_OUTCOMES = CHOSEN?.against === "truth";

function verdict() {
  if (CHOSEN.verdict === "baseline") return "The consensus is the plain average.";
  const test = HAS_OUTCOMES
    ? `On ${count(CHOSEN.cases, "topic")} whose outcome is known, it`
    : "At predicting lists that it was not shown, it";
  const isSlight = Math.abs(CHOSEN.gain) < 0.02;
  const figure = (row) => decimal(row.spearman, isSlight ? 3 : 2);
  const did = isSlight ? "did slightly" : "did";
  const result = {
    better: `${did} better than`,
    worse: `${did} worse than`,
    unclear: "did not clearly differ from",
  };
  const figures = `(${figure(CHOSEN)} against ${figure(BASELINE)}, where 1 is perfect)`;
  return CHOSEN.gain_low == null
    ? `There is too little evidence yet to tell whether it beats a plain average ${figures}.`
    : `${test} ${result[CHOSEN.verdict]} a plain average ${figures}.`;
}

function methodName(row) {
  if (row.verdict === "baseline") return "Plain average";
  if (row.chosen) return strong(`This method (${row.method})`);
  const variant = row.method.replace(`${REPORT.method}, `, "");
  const names = {
    "given weights": "Without learned weights",
    "no features": "Without features",
    mean: "Mean rank or score",
    percentile: "Mean percentile",
  };
  return names[variant] ?? row.method;
}

const outcomeColumns = (rows) => [
  has(rows, "spread") && ["Top less bottom", "number", (row) => measure(row.spread)],
  has(rows, "turnover") && ["Turnover", "number", (row) => percent(row.turnover)],
];

const ACCURACY = ["Accuracy", "number", (row) => meter(row.spearman, decimal(row.spearman))];

function byGroup() {
  const rowsOf = (method) => REPORT.backtest_by_group.filter((row) => row.method === method);
  const rows = rowsOf(CHOSEN.method);
  const plain = new Map(rowsOf(BASELINE.method).map((row) => [row.group, row.spearman]));
  const columns = [
    ["Group", "name", (row) => named(row.group)],
    ACCURACY,
    ["Plain average", "number", (row) => decimal(plain.get(row.group))],
    ...outcomeColumns(rows),
    ["Cases", "number", (row) => number(row.cases)],
  ];
  return rows.length > 0 && subsection("by-group", "Within each group", longTable(columns, rows));
}

function accuracySection() {
  const notes = REPORT.backtest_notes.map(sentence);
  const heading = "Is this better than a plain average?";
  if (!CHOSEN)
    return section("accuracy", heading, el("p", "There is too little to test it on. ", notes));
  const words = {
    better: ["span.up", "better"],
    worse: ["span.down", "worse"],
    unclear: ["span.same", "no clear difference"],
  };
  const gain = (row) =>
    row.verdict !== "baseline" && [
      signed(row.gain, 3),
      row.gain_low != null &&
        el("span.same.bounds", ` (${signed(row.gain_low, 3)} to ${signed(row.gain_high, 3)})`),
    ];
  const columns = [
    ["Method", "name", methodName],
    ACCURACY,
    HAS_OUTCOMES &&
      REPORT.topics.some(({ items }) => items > TOP) && [
        `True top ${TOP} found`,
        "number",
        (row) => percent(row.top_overlap),
      ],
    ...outcomeColumns(REPORT.backtest),
    ["Gain (95% range)", "number", gain],
    ["Against the average", "", (row) => row.verdict in words && el(...words[row.verdict])],
  ];
  const place = (row) =>
    row.chosen
      ? 0
      : row.verdict === "baseline"
        ? 1
        : row.method.startsWith(`${REPORT.method},`)
          ? 2
          : 3;
  const rows = [...REPORT.backtest].sort((one, other) => place(one) - place(other));
  return section(
    "accuracy",
    heading,
    el(
      "p",
      verdict(),
      HAS_OUTCOMES && " Each topic was ranked with the outcomes of earlier topics only.",
    ),
    longTable(columns, rows, rows.filter((row) => place(row) < 3).length),
    aside(
      `Accuracy is agreement with ${HAS_OUTCOMES ? "the outcome" : "the hidden lists"}: 1 is the same order, ` +
        "0 is no better than chance. ",
      CHOSEN.spread != null &&
        "Top less bottom is the mean outcome of the top items less that of the bottom ones. ",
      CHOSEN.turnover != null &&
        "Turnover is the share of the top that is new since the topic before. ",
      notes,
    ),
    byGroup(),
  );
}
