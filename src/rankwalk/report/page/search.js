// Search the items, experts and topics, whatever the case and accents.

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function searchResults(topic, query) {
  const wanted = folded(query);
  const matches = (name) => folded(name).includes(wanted);
  const hasItems = topic.ranking.some((row) => matches(row.item));
  const hasExperts = topic.experts.some((row) => matches(row.expert));
  const others = matchesElsewhere(topic, matches);
  const isCut = topic.ranking.length < topic.items;
  return [
    el(
      "p.found",
      { role: "status" },
      hasItems || hasExperts
        ? "Showing what matches "
        : `Nothing in ${isCut ? "the top of " : ""}this topic matches `,
      strong(query),
      ". ",
      button("Clear the search", () => go(topic.index, "")),
    ),
    hasItems && [rankingSection(topic, matches), heatmapSection(topic, matches)],
    hasExperts && expertsSection(topic, matches),
    others.length > 0 &&
      section("elsewhere", "In other topics", unfolding(others, 20, othersTable)),
  ];
}

/** The latest topics first, each with its best match. A topic's own name comes before all. */
function matchesElsewhere(current, matches) {
  const found = REPORT.topics
    .map((_, index) => topicAt(index))
    .reverse()
    .map((topic) => {
      if (topic === current) return null;
      if (matches(topic.topic)) return { topic, isNamed: true };
      const item = topic.ranking.find((row) => matches(row.item));
      const expert = item ? null : topic.experts.find((row) => matches(row.expert));
      return (item || expert) && { topic, item, expert };
    });
  return present(found).sort((one, other) => !one.isNamed - !other.isNamed);
}

function othersTable(rows) {
  const link = ({ topic, isNamed }) =>
    el(
      "button.link",
      { onclick: () => go(topic.index, isNamed ? "" : undefined) },
      named(topic.topic),
    );
  return table(
    [
      ["Topic", "name", link],
      ["Best match", "name", ({ item, expert }) => named(item?.item ?? expert?.expert ?? "")],
      [
        "",
        "number",
        ({ item, expert }) =>
          item ? `rank ${number(item.rank)}` : expert && `weight ${percent(expert.share)}`,
      ],
    ],
    rows,
  );
}
