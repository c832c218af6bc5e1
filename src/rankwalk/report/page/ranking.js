// The ranking, with a bar for each item's likely ranks.

function rankingSection(topic, matches) {
  const rows = topic.ranking.filter(matches);
  const first = Math.min(Math.max(25, TOP + 5), 100);
  const list = unfolding(rows, first, (shown) => rankingTable(topic, shown));
  const showItem = () => list.redraw(rows.findIndex((row) => row.item === view.item) + 1);
  const drawn = section(
    "ranking",
    "The ranking",
    el(
      "p",
      topic.hasRanges &&
        "The dot is the consensus rank. The bar is where the true rank lies, " +
          "with 90% confidence: where bars overlap much, the order could easily be otherwise. ",
      el("span.screen", "Select an item to see why it is there."),
    ),
    list,
    topic.hasRanges &&
      has(rows, "actual") &&
      aside(
        "The bars measure how sure the experts' joint view is. The actual outcome can surprise them all.",
      ),
    notHeld(topic.items - topic.ranking.length, "item"),
  );
  return Object.assign(drawn, { showItem });
}

function rankingTable(topic, rows) {
  const axis = rankAxis(Math.max(2, ...rows.map((row) => row.rank_high ?? row.rank)), topic);
  const columns = [
    ["Rank", "number.rank", (row) => number(row.rank)],
    ["Item", "name", (row) => itemName(topic, row)],
    ...comparisons(topic).map(({ short, column }) => [
      short,
      "number.wide",
      (row) => move(row[column], row.rank),
    ]),
    topic.hasRanges && [axis.labels, "bars", axis.bar],
    topic.hasRanges && ["Likely ranks", "number", range],
    topic.hasRanges &&
      topic.hasTop && [
        [el("span.whole", "Chance", el("span.wide", " of")), " ", el("span.whole", `top ${TOP}`)],
        "number",
        (row) => chance(row.top_chance),
      ],
    ["Ranked by", "number.wide", (row) => `${number(row.experts)} of ${number(topic.people)}`],
    has(rows, "actual") && [
      "Actual rank",
      "number.wide",
      (row) => (row.actual ? number(row.actual) : "–"),
    ],
  ];
  const drawn = table(columns, rows, (line, row) => {
    line.classList.add("item");
    line.classList.toggle("edge", row.rank <= TOP && topic.ranking[row.line + 1]?.rank > TOP);
    const isOpen = row.item === view.item;
    line.classList.toggle("open", isOpen);
    line.onclick = () => go({ ...view, section: null, item: isOpen ? null : row.item });
    const colspan = line.cells.length;
    return [line, isOpen && el("tr.reasons", el("td", { colspan }, reasons(topic, row)))];
  });
  drawn.className = "ranking"; // never cards: on a phone, an open item tells what does not fit
  // The bars take the room that names and figures leave.
  const room =
    98 -
    Math.max(12, ...rows.map((row) => Math.max(row.item.length, subtitle(row).length))) -
    7.5 * columns.filter(Boolean).length;
  drawn.style.setProperty("--bars", `${Math.min(Math.max(room, 24), 50)}%`);
  return drawn;
}

const subtitle = (row) => present([row.group, Object.values(row.details ?? {})[0]]).join(" · ");

const itemName = (topic, row) => [
  el(
    "button.link",
    { id: `item-${row.line}`, "aria-expanded": row.item === view.item },
    named(row.item),
  ),
  row.thin > 0 && [" ", el("span.tag.warn", "few experts")],
  row.experts === 0 && topic.unranked > 0
    ? [" ", el("span.tag.warn", "features only")]
    : row.set !== topic.mainSet && [" ", el("span.tag", `set ${row.set}`)],
  subtitle(row) && el("div.aside.subtitle", named(subtitle(row))),
];

/** Even steps for a short ranking. A long one is logarithmic, or its top would be a dot. */
function rankAxis(last, topic) {
  const isLong = last > 60;
  const share = (rank) =>
    Math.min(isLong ? Math.log(rank) / Math.log(last) : (rank - 1) / (last - 1), 1);
  const step = last <= 6 ? 1 : last <= 30 ? 5 : 10;
  const ticks = [1];
  for (
    let tick = isLong ? 10 : Math.max(step, 2);
    tick <= last;
    tick = isLong ? tick * 10 : tick + step
  ) {
    ticks.push(tick);
  }
  const at = (rank) => ({ style: { left: width(share(rank)) } });
  const span = (low, high) => ({
    style: { left: width(share(low)), width: width(share(high) - share(low)) },
  });
  return {
    labels: el(
      "div.track",
      ticks.map((tick) => el("span.label", at(tick), number(tick))),
    ),
    bar: (row) =>
      el(
        "div.track",
        { role: "img", "aria-label": `likely ranks ${range(row)}` },
        topic.hasTop && el("span.band", span(1, TOP + 0.5)),
        ticks.map((tick) => el("span.tick", at(tick))),
        el("span.range", span(row.rank_low, row.rank_high)),
        el("span.dot", at(row.rank)),
      ),
  };
}
