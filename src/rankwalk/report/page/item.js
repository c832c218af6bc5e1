// Why one item stands where it does.

function reasons(topic, row) {
  const [above, below] = [-1, 1].map((step) => topic.ranking[row.line + step]);
  const details = Object.entries(row.details ?? {}).filter(([, value]) => value);
  const effects = effectsOn(topic, row);
  const features = topic.item_features.filter(({ item }) => item === row.item);
  const part = ({ feature, effect }) => [named(feature), ` (${signed(effect)})`];
  return el(
    "div.why",
    details.map(([name, value]) => aside(named(name), ": ", named(value))),
    el("p", standing(topic, row)),
    bullets([
      effects && ["In the last update, these lists moved it: ", effects, "."],
      features.length > 0 && [
        "The features that add most to its score or take most from it: ",
        series(features, part),
        ".",
      ],
      above &&
        duel(
          row,
          above,
          above.losses,
          above.wins,
          above.weight_for == null ? null : 1 - above.weight_for,
        ),
      below && duel(row, below, row.wins, row.losses, row.weight_for),
    ]),
    row.opinions
      ? placings(topic, row)
      : aside("This page has no room for what each expert said of it. ", OWN_REPORT),
  );
}

const standing = (topic, row) => [
  strong(row.item),
  row.experts
    ? ` is ranked by ${number(row.experts)} of ${count(topic.people, "expert")}. `
    : " is ranked by no expert, and placed by its features alone. ",
  comparisons(topic).map(({ column, then }) => [
    then,
    row[column] ? ` it was at rank ${number(row[column])}. ` : " it was not ranked. ",
  ]),
  row.actual != null && `Its actual rank was ${number(row.actual)}.`,
];

function duel(row, other, wins, losses, weightFor) {
  const start = ["Against ", named(other.item), ` (rank ${number(other.rank)}): `];
  if (weightFor == null) return [start, "no expert puts one above the other."];
  const lead = Math.round(100 * Math.max(weightFor, 1 - weightFor));
  const winner = named(weightFor > 0.5 ? row.item : other.item);
  return [
    start,
    `${count(wins, "expert puts", "experts put")} it higher and ${number(losses)} lower. `,
    wins > 0 &&
      losses > 0 &&
      (lead === 50
        ? "By weight they are level."
        : ["By weight ", winner, ` wins, with ${lead}% to ${100 - lead}%.`]),
  ];
}

function placings(topic, row) {
  const opinions = opinionsOf(row);
  const voices = topic.experts.filter((expert) => opinions.has(expert.column) || expert.top_k);
  const said = (expert) => opinionText(opinions.get(expert.column), expert);
  const name = ({ expert, mean_score }) => [
    named(expert),
    mean_score != null && el("span.aside", ` · scores ${measure(mean_score)} on average`),
  ];
  const columns = [
    ["Expert", "name", name],
    ["Said", "said", said],
    ["Weight", "number", (expert) => weightOf(topic, expert)],
  ];
  return [
    voices.length > 0 && longTable(columns, voices, 12),
    notHeld(othersOf(row, opinions, voices), "expert", withCode("`rankwalk explain` has them.")),
  ];
}
