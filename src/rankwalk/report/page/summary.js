// The heading, and the few sentences that a hurried reader needs.

function heading(topic) {
  const isNamed = topic.topic !== "default";
  return el(
    "header",
    isNamed && el("p.kicker", named(REPORT.title)),
    el("h1", named(isNamed ? topic.topic : REPORT.title)),
    aside(
      `${count(topic.items, "item")}, ranked by ${count(topic.people, "expert")}`,
      topic.people !== topic.lists && ` in ${count(topic.lists, "list")}`,
      ` · ${REPORT.time}`,
    ),
  );
}

function summary(topic) {
  const points = [
    ["ranking", "First place", firstPlace(topic)],
    ["ranking", `The top ${TOP}`, topic.hasRanges && topic.hasTop && firmness(topic)],
    ["movers", "What moved", newcomers(topic)],
    ["influence", "Who decides", topic.influence.length > 0 && dependence(topic)],
    ["accuracy", "The method", REPORT.backtest.length > 0 && verdict()],
    ["cautions", "Take care", warnings(topic)],
  ];
  const link = (id, label) => el("button.link", { onclick: () => jumpTo(id) }, label);
  return el(
    "dl.summary",
    points
      .filter(([, , text]) => text)
      .map(([id, label, text]) => [el("dt", link(id, label)), el("dd", text)]),
  );
}

const jumpTo = (id) => document.getElementById(id).scrollIntoView();
const itemsOf = (rows) => rows.map((row) => row.item);

function firstPlace(topic) {
  const first = topic.ranking.filter((row) => row.rank === 1);
  const rivals = topic.ranking.filter((row) => row.rank > 1 && row.rank_low === 1);
  const lead = [
    series(itemsOf(first), 3, first.length, strong),
    first.length > 1 ? " share first place" : " is first",
  ];
  if (!topic.hasRanges) return [lead, ". This is one list, so there is no telling how sure it is."];
  if (topic.groupCount > 1) return [lead, ", but not all items were compared with each other."];
  const worst = first[0].rank_high;
  if (first.length === 1 && worst > Math.max(TOP, 3))
    return [lead, `, but its true rank could be as low as ${number(worst)}.`];
  if (rivals.length)
    return [lead, ", but ", series(itemsOf(rivals), 3), " could be first instead."];
  return [lead, first.length === 1 && first[0].rank_high === 1 ? ", clearly." : "."];
}

function firmness(topic) {
  const inside = topic.ranking.filter((row) => row.rank <= TOP);
  if (inside.length === topic.ranking.length) return false; // the report holds too little to say
  const unsure = inside.filter((row) => row.top_chance < 0.895);
  const close = topic.ranking.filter((row) => row.rank > TOP && row.top_chance >= 0.25);
  const safe = inside.length - unsure.length;
  const share = !unsure.length
    ? "All of them are"
    : `${safe || "None"} of them ${safe > 1 ? "are" : "is"}`;
  return [
    `${share} safely in (a chance of 90% or more).`,
    unsure.length > 0 && unsure.length <= 3 && [" Less sure: ", series(itemsOf(unsure)), "."],
    close.length > 0 && [
      " Close behind, with a chance of one in four or better: ",
      series(itemsOf(close), 3),
      ".",
    ],
  ];
}

function newcomers(topic) {
  const told = comparisons(topic).map(({ since, column, movers }) => {
    if (!movers.length) return [since, ": nothing near the top has moved. "];
    if (!topic.hasTop) return [since, ": the order has changed. "];
    const entered = topic.ranking.filter(
      (row) => row.rank <= TOP && !(row[column] && row[column] <= TOP),
    );
    return [
      since,
      ": ",
      entered.length ? series(itemsOf(entered), 3) : "nothing new",
      ` entered the top ${TOP}. `,
    ];
  });
  return told.length > 0 && told;
}

function warnings(topic) {
  const told = present([
    topic.groupCount > 1 &&
      `the items fall into ${number(topic.groupCount)} groups that were never compared`,
    topic.thin > 0 && `${count(topic.thin, "item rests", "items rest")} on very few experts`,
    topic.twins.length > 0 && !topic.isUnanimous && "some lists are nearly identical",
    REPORT.rejected > 0 && `${count(REPORT.rejected, "file was", "files were")} rejected`,
    REPORT.features?.drifted > 0 && "new feature data has drifted",
  ]);
  if (!told.length && (topic.note || REPORT.all_notes)) told.push("see the notes on the lists");
  return told.length > 0 && sentence(told.join("; "));
}
