// Why one item stands where it does.

function reasons(topic, row) {
  const above = topic.ranking[row.line - 1];
  const below = topic.ranking[row.line + 1];
  return el(
    "div.why",
    el(
      "p",
      strong(row.item),
      ` is ranked by ${number(row.experts)} of ${count(topic.people, "expert")}.`,
      comparisons(topic).map(({ column, then }) => [
        " ",
        then,
        row[column] ? ` it was at rank ${number(row[column])}.` : " it was not ranked.",
      ]),
    ),
    el(
      "ul",
      above &&
        duel(
          above,
          above.losses,
          above.wins,
          above.weight_for == null ? null : 1 - above.weight_for,
        ),
      below && duel(below, row.wins, row.losses, row.weight_for),
    ),
    row.places
      ? placings(topic, row)
      : aside("Each expert's place is kept only for items nearer the top."),
  );
}

function duel(other, wins, losses, weightFor) {
  const start = ["Against ", named(other.item), ` (rank ${number(other.rank)}): `];
  if (weightFor == null)
    return el("li", start, "no expert puts one above the other, so other items decide.");
  return el(
    "li",
    start,
    `${count(wins, "expert puts", "experts put")} it higher and ${number(losses)} lower`,
    wins > 0 && losses > 0 ? `; by weight, ${chance(weightFor)} higher.` : ".",
  );
}

function placings(topic, row) {
  const places = placesOf(row);
  const voices = topic.experts.filter((expert) => places.has(expert.column) || expert.top_k);
  const most = topic.experts[0].share;
  const place = ({ column, items }) =>
    places.has(column)
      ? `${number(places.get(column))} of ${number(items)}`
      : `not in their top ${number(items)}`;
  const columns = [
    ["Expert", "name", (expert) => named(expert.expert)],
    ["Put it at", "number", place],
    [
      "Weight",
      "number",
      (expert) => [meter(expert.share / most), el("span.figure", percent(expert.share))],
    ],
  ];
  return [
    voices.length > 0 && unfolding(voices, 12, (shown) => table(columns, shown)),
    onlyWeightiest(topic),
  ];
}

const onlyWeightiest = (topic) =>
  topic.experts.length < topic.lists &&
  aside(
    `This report holds the ${topic.experts.length} lists with the most weight, of ${number(topic.lists)}.`,
  );
