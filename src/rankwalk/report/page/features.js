// What the items' features add to the experts' word.

const direction = (row) => (row.direction > 0 ? "higher is better" : "lower is better");

function mainFeatures(topic) {
  const [main] = topic.features;
  if (!main.share) return ["The features say nothing about the order here. ", helpOfFeatures()];
  return [named(main.feature), ` matters most (${direction(main)}). `, helpOfFeatures()];
}

function helpOfFeatures() {
  const without = REPORT.backtest.find((row) => row.method.endsWith(", no features"));
  if (!without) return false;
  const [withThem, alone] = [CHOSEN, without].map((row) => decimal(row.spearman, 3));
  if (withThem === alone) return "In the backtest the features made no difference.";
  return [
    `In the backtest the features ${CHOSEN.spearman > without.spearman ? "raised" : "lowered"} `,
    `the accuracy from ${alone} to ${withThem}.`,
  ];
}

function featuresSection(topic) {
  if (!topic.features.length && !topic.unranked) return false;
  const unranked = topic.ranking.filter((row) => !row.experts);
  const columns = [
    ["Feature", "name", (row) => named(row.feature)],
    ["Direction", "", (row) => (row.share > 0 ? direction(row) : "no effect")],
    ["How much it matters", "number", ({ share }) => meter(share ?? 0, percent(share))],
  ];
  return section(
    "features",
    "What the features say",
    el(
      "p",
      "The consensus learns from the lists, and from earlier outcomes, what the features say " +
        "about an item. They count most where few experts ranked it. ",
      helpOfFeatures(),
    ),
    topic.features.length > 0 && longTable(columns, topic.features),
    topic.unranked > 0 &&
      el(
        "p",
        `No expert ranked ${count(topic.unranked, "item")}, which the features alone have placed`,
        unranked.length > 0 && [
          unranked.length < topic.unranked ? ", among them " : ": ",
          itemLinks(topic, unranked),
        ],
        ".",
      ),
  );
}
