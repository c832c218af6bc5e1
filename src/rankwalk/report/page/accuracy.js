// The backtest: does the method beat the plain average?

const CHOSEN = REPORT.backtest.find((row) => row.chosen);
const HAS_OUTCOMES = CHOSEN?.against === "truth";

function verdict() {
  if (CHOSEN.verdict === "baseline") return "The consensus is the plain average of the ranks.";
  const test = HAS_OUTCOMES
    ? `On ${count(CHOSEN.cases, "topic")} whose outcome is known, it`
    : "At predicting lists that it was not shown, it";
  const plain = REPORT.backtest.find((row) => row.verdict === "baseline");
  const isSlight = Math.abs(CHOSEN.gain) < 0.02;
  const figure = (row) => decimal(row.spearman, isSlight ? 3 : 2);
  const did = isSlight ? "did slightly" : "did";
  const result = {
    better: `${did} better than`,
    worse: `${did} worse than`,
    unclear: "did not clearly differ from",
  };
  const figures = `(${figure(CHOSEN)} against ${figure(plain)}, where 1 is perfect)`;
  return CHOSEN.gain_low == null
    ? `There is too little evidence yet to tell whether it beats a plain average of the ranks ${figures}.`
    : `${test} ${result[CHOSEN.verdict]} a plain average of the ranks ${figures}.`;
}

function methodName(row) {
  if (row.verdict === "baseline") return "Plain average";
  if (row.chosen) return strong(`This method (${row.method})`);
  return row.method === `${REPORT.method}, given weights` ? "Without learned weights" : row.method;
}

function accuracySection() {
  const notes = REPORT.backtest_notes.map((note) => [withCode(sentence(note)), " "]);
  const heading = "Is this better than a plain average?";
  if (!CHOSEN)
    return section("accuracy", heading, el("p", "There is too little to test it on. ", notes));
  const signed = (value) => (value >= 0.0005 ? "+" : "") + decimal(value, 3);
  const words = {
    better: ["span.up", "better"],
    worse: ["span.down", "worse"],
    unclear: ["span.same", "no clear difference"],
  };
  const gain = (row) =>
    row.verdict !== "baseline" && [
      signed(row.gain),
      row.gain_low != null &&
        el("span.same", ` (${signed(row.gain_low)} to ${signed(row.gain_high)})`),
    ];
  const columns = [
    ["Method", "name", methodName],
    [
      "Accuracy",
      "number",
      (row) => [meter(row.spearman), el("span.figure", decimal(row.spearman))],
    ],
    HAS_OUTCOMES &&
      CHOSEN.top_overlap < 1 && [
        `True top ${TOP} found`,
        "number.wide",
        (row) => percent(row.top_overlap),
      ],
    ["Gain (95% range)", "number.wide", gain],
    ["Against the average", "apart", (row) => row.verdict in words && el(...words[row.verdict])],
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
    unfolding(rows, 3, (shown) => table(columns, shown)),
    aside(
      `Accuracy is agreement with ${HAS_OUTCOMES ? "the outcome" : "the hidden lists"}: 1 is the same order, ` +
        "0 is no better than chance. ",
      notes,
    ),
  );
}
