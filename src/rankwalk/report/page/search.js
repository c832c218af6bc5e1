// Search the items, experts and topics, whatever the case, accents, punctuation and word order.

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const wordsOf = (text) => folded(text).match(/[\p{L}\p{N}]+/gu) ?? [];

/** Whether some texts hold every word of the query. One without words is taken as typed. */
function matcher(query) {
  const words = wordsOf(query);
  return (...texts) => {
    const text = present(texts).join(" ");
    const letters = wordsOf(text).join("");
    return words.length ? words.every((word) => letters.includes(word)) : text.includes(query);
  };
}

function searchResults(topic, query) {
  const holds = matcher(query);
  const matches = (row) =>
    holds(row.item ?? row.expert, row.group, Object.values(row.details ?? {}));
  const [hasItems, hasExperts] = [topic.ranking, topic.experts].map((rows) => rows.some(matches));
  const others = matchesElsewhere(topic, holds, matches);
  return [
    el(
      "p.found",
      { role: "status" },
      hasItems || hasExperts
        ? "Showing what matches "
        : `Nothing in ${topic.isCut ? "the top of " : ""}this topic matches `,
      strong(query),
      ". ",
      link({ topic: topic.topic }, "Clear the search"),
    ),
    hasItems && [rankingSection(topic, matches), heatmapSection(topic, matches)],
    hasExperts && expertsSection(topic, matches),
    others.length > 0 && section("elsewhere", "In other topics", othersTable(others)),
  ];
}

/** The latest topics first, each with its best match. A topic's own name comes before all. */
function matchesElsewhere(current, holds, matches) {
  const found = REPORT.topics
    .map((_, index) => topicAt(index))
    .reverse()
    .map((topic) => {
      if (topic === current) return null;
      if (holds(topic.topic)) return { topic };
      const best = topic.ranking.find(matches) ?? topic.experts.find(matches);
      return best && { topic, best };
    });
  return present(found).sort((one, other) => !other.best - !one.best);
}

function othersTable(rows) {
  const name = ({ topic: { topic }, best }) =>
    link({ topic, search: best && view.search }, named(topic));
  const standing = ({ best }) =>
    best && (best.rank ? `rank ${number(best.rank)}` : `weight ${percent(best.share)}`);
  const columns = [
    ["Topic", "name", name],
    ["Best match", "name", ({ best }) => best && named(best.item ?? best.expert)],
    ["Standing", "number", standing],
  ];
  return longTable(columns, rows, 20);
}
