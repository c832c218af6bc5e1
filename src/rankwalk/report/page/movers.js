// What rose and what fell, and why.

/** What a topic can be compared with: itself before its last update, and the topic before it. */
function comparisons(topic) {
  return (topic.comparisons ??= present([
    topic.changed != null && {
      since: "With the last update",
      then: "Before the last update",
      short: "Last update",
      heading: `With the update of ${topic.changed}`,
      column: "run_rank",
      isUpdate: true,
    },
    topic.previous != null && {
      since: ["Since ", named(topic.previous)],
      then: ["In ", named(topic.previous)],
      short:
        topic.previous.length > 12 ? "Since previous" : ["Since ", el("bdi.whole", topic.previous)],
      heading: [
        "Since ",
        topicNamed(topic.previous) ? topicLink(topic.previous) : named(topic.previous),
      ],
      column: "topic_rank",
    },
  ]));
}

/** Each item's rank `before` and `now`; one that is absent has the rank Infinity. */
const ranksThen = (topic, { column }) =>
  [...topic.ranking, ...topic.fallen].map((row) => ({
    ...row,
    before: row[column] ?? Infinity,
    now: row.rank ?? Infinity,
  }));

/** The moves near the top: of first place, across the edge, then by size, then new or gone. */
function movers(topic, comparison) {
  const size = ({ before, now }) => (isFinite(before - now) ? Math.abs(before - now) : 0);
  return ranksThen(topic, comparison)
    .filter(({ before, now }) => before !== now && Math.min(before, now) <= REPORT.near_top)
    .map((row) => ({
      ...row,
      rose: row.now < row.before,
      leads: Math.min(row.now, row.before) === 1,
      crossed: topic.hasTop && row.now <= TOP !== row.before <= TOP,
    }))
    .sort(
      (one, other) =>
        other.leads - one.leads || other.crossed - one.crossed || size(other) - size(one),
    );
}

function mainMoves(topic, comparison) {
  const moved = movers(topic, comparison);
  const crossing = (rose, words) => {
    const rows = moved.filter((row) => row.crossed && row.rose === rose);
    return rows.length > 0 && [`${words} the top ${TOP}: `, itemLinks(topic, rows), ". "];
  };
  const told = present([
    changeOfLeader(topic, ranksThen(topic, comparison)),
    crossing(true, "Entered"),
    crossing(false, "Fell out of"),
  ]);
  const little = moved.length
    ? `The order changed, but not first place${topic.hasTop ? ` or what is in the top ${TOP}` : ""}. `
    : "Nothing near the top has moved. ";
  return [
    el("span.same", comparison.since, ": "),
    told.length ? told : little,
    comparison.isUpdate && causes(topic),
  ];
}

function changeOfLeader(topic, rows) {
  const gained = rows.filter(({ before, now }) => now === 1 && before !== 1);
  const lost = rows.filter(({ before, now }) => before === 1 && now !== 1);
  const [winners, losers] = [itemLinks(topic, gained), itemLinks(topic, lost)];
  if (gained.length && lost.length) return [winners, " took first place from ", losers, ". "];
  if (gained.length) return [winners, " drew level in first place. "];
  return lost.length > 0 && [losers, " lost a share of first place. "];
}

function causes(topic) {
  const labels = { new: "New lists: ", changed: "Changed lists: ", withdrawn: "Withdrawn lists: " };
  return [
    Object.entries(labels).map(([change, label]) => {
      const rows = topic.submissions.filter((row) => row.change === change);
      return rows.length > 0 && [label, series(rows, (row) => named(row.expert)), ". "];
    }),
    topic.causes.map(sentence),
  ];
}

/** The lists of the last update that moved an item, and by how many places. */
function effectsOn(topic, { item }) {
  const effects = topic.effects.filter((row) => row.item === item);
  const effect = (row) => [named(row.expert), " ", arrow(row.effect)];
  return effects.length > 0 && series(effects, effect, 2);
}

function moversSection(topic) {
  const parts = comparisons(topic).map((comparison) => {
    const moved = movers(topic, comparison);
    const hasEffects = comparison.isUpdate && topic.effects_tried > 0;
    const side = (way, rose) =>
      moves(
        topic,
        way,
        moved.filter((row) => row.rose === rose),
        hasEffects,
      );
    return subsection(
      comparison.column,
      comparison.heading,
      comparison.isUpdate && el("p", causes(topic)),
      moved.length
        ? el("div.pair", side("Rose", true), side("Fell", false))
        : el("p", "Nothing near the top has moved."),
      hasEffects &&
        aside(
          "Under an item: the places that each list gained or lost it, against the ranking with " +
            "that one change undone. They need not add up to the move.",
        ),
      comparison.isUpdate &&
        !topic.closed &&
        topic.submissions.length > topic.effects_tried &&
        aside(
          `To stay quick, the effect of ${count(topic.submissions.length - topic.effects_tried, "list")} `,
          withCode("was not worked out. `rankwalk explain` gives more."),
        ),
    );
  });
  return parts.length > 0 && section("movers", "What moved", parts);
}

function moves(topic, way, rows, hasEffects) {
  const isExplained = (row) => row.rank && topic.effects_tried === topic.submissions.length;
  const name = (row) => [
    itemLink(topic, row.item),
    row.crossed && [" ", el("span.tag", `${row.rose ? "into" : "out of"} top ${TOP}`)],
    hasEffects &&
      el("div.aside", effectsOn(topic, row) || (isExplained(row) && "no one list alone")),
  ];
  const place = (rank) => (isFinite(rank) ? number(rank) : "–");
  const columns = [
    [way, "name", name],
    ["Rank", "number", ({ before, now }) => `${place(before)} → ${place(now)}`],
    ["Move", "number", ({ before, rank }) => move(isFinite(before) ? before : null, rank)],
  ];
  return rows.length > 0 && longTable(columns, rows, 6);
}
