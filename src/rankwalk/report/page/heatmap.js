// Each expert's place for each item.

const [NUMBERED_COLUMNS, MOST_COLUMNS] = [32, 70];

function heatmapSection(topic, matches) {
  const rows = topic.ranking.filter((row) => row.places && matches(row.item));
  const experts = topic.experts.filter((expert) => expert.share > 0);
  if (topic.lists < 2 || !rows.length) return false;
  const swatch = (strength) => el("span.swatch", shaded(strength));
  return section(
    "heatmap",
    "Who put what where",
    el(
      "p",
      "Each column is one expert's list, the most weight first. A row of one shade means agreement.",
    ),
    aside(
      el("span.whole", "First in the list ", [1, 0.75, 0.5, 0.25, 0].map(swatch), " last."),
      experts.some((expert) => expert.top_k) && " A dot: below all that the expert listed.",
      experts.some((expert) => !expert.top_k) && " Blank: no opinion.",
    ),
    unfolding(rows, 25, (shown) => someColumns(topic, experts, shown)),
  );
}

/** Of a large panel, the weightiest lists that name any of these items. */
function someColumns(topic, experts, rows) {
  if (experts.length > MOST_COLUMNS) {
    const speaking = new Set(rows.flatMap((row) => [...placesOf(row).keys()]));
    experts = experts.filter((expert) => speaking.has(expert.column)).slice(0, MOST_COLUMNS);
  }
  return [
    heatmap(experts, rows),
    experts.length < topic.lists &&
      aside(`These are ${experts.length} of the ${number(topic.lists)} lists.`),
  ];
}

function heatmap(experts, rows) {
  const isDense = experts.length > NUMBERED_COLUMNS;
  const cell = (expert, place) => {
    if (place == null) return el("td", expert.top_k && "·");
    // Logarithmic, so that the top of a long list still has shades.
    const strength = 1 - Math.log(place) / Math.log(Math.max(expert.items, 2));
    const title = `${expert.expert}: ${number(place)} of ${number(expert.items)}`;
    return el("td", { title, ...shaded(strength) }, !isDense && String(place));
  };
  const line = (row) => {
    const places = placesOf(row);
    return el(
      "tr",
      el(
        "th",
        { scope: "row", title: row.item },
        el("div", el("span.rank", number(row.rank)), named(row.item)),
      ),
      experts.map((expert) => cell(expert, places.get(expert.column))),
    );
  };
  const size = isDense ? "dense" : experts.length > 10 ? "close" : "roomy";
  const isUpright = size !== "roomy" || experts.some(({ expert }) => expert.length > 9);
  const kind = present(["table.heat", size, isUpright && "upright"]);
  return el(
    "div.scroll",
    el(
      kind.join("."),
      el(
        "thead",
        el(
          "tr",
          el("td"),
          experts.map(({ expert }) => el("th", { title: expert }, el("div", named(expert)))),
        ),
      ),
      el("tbody", rows.map(line)),
    ),
  );
}

function shaded(strength) {
  const background = `oklch(${(95 - 57 * strength).toFixed()}% ${(0.02 + 0.1 * strength).toFixed(3)} 252)`;
  return { style: { background, color: strength > 0.63 ? "white" : "black" } };
}
