// The heading, and the few sentences that a hurried reader needs.

const SAFE = 0.895; // shown as 90%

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
      topic.deadline && ` · Deadline ${topic.deadline}`,
      REPORT.anonymous && " · The experts' names are withheld",
    ),
    topic.checksum &&
      aside(
        el("span.tag", "closed"),
        ` This result ${topic.closed ? `was frozen on ${topic.closed}` : "is frozen"}. Checksum `,
        el("code", topic.checksum),
      ),
  );
}

function summary(topic) {
  const points = [
    ["ranking", "First place", firstPlace(topic)],
    ["ranking", `The top ${TOP}`, topic.hasRanges && topic.hasTop && firmness(topic)],
    ["movers", "What moved", comparisons(topic).map((each) => el("p", mainMoves(topic, each)))],
    [null, "Latest run", latestRun(topic)],
    ["influence", "Who decides", topic.influence.length > 0 && dependence(topic)],
    ["features", "Features", topic.features.length > 0 && mainFeatures(topic)],
    ["accuracy", "The method", CHOSEN && verdict()],
    ["cautions", "Take care", warnings(topic)],
  ];
  return el(
    "dl.summary",
    points
      .filter(([, , text]) => present([text]).length)
      .map(([id, label, text]) => [
        el("dt", id ? sectionLink(topic, id, label) : label),
        el("dd", text),
      ]),
  );
}

function firstPlace(topic) {
  const first = topic.ranking.filter((row) => row.rank === 1);
  const rivals = topic.ranking.filter((row) => row.rank > 1 && row.rank_low === 1);
  const lead = [
    series(first, (row) => el("strong", itemLink(topic, row.item))),
    first.length > 1 ? " share first place" : " is first",
  ];
  if (!topic.hasRanges) return [lead, ". This is one list, so there is no telling how sure it is."];
  if (topic.set_count > 1) return [lead, ", but not all items were compared with each other."];
  const worst = first[0].rank_high;
  if (first.length === 1 && worst > Math.max(TOP, 3))
    return [lead, `, but its true rank could be as low as ${number(worst)}.`];
  if (rivals.length) return [lead, ", but ", itemLinks(topic, rivals), " could be first instead."];
  if (first.some((row) => row.thin)) return [lead, ", but on the word of very few experts."];
  return [lead, first.length === 1 && worst === 1 ? ", clearly." : "."];
}

function firmness(topic) {
  const inside = topic.ranking.filter((row) => row.rank <= TOP);
  if (inside.length === topic.ranking.length) return false; // the page holds too little to say
  const unsure = inside.filter((row) => row.top_chance < SAFE || row.thin);
  const close = topic.ranking.filter((row) => row.rank > TOP && row.top_chance >= 0.25);
  const safe = inside.length - unsure.length;
  return [
    unsure.length ? `${safe || "None"} of them ${safe > 1 ? "are" : "is"}` : "All of them are",
    " safely in (a chance of 90% or more",
    inside.some((row) => row.thin) ? ", and enough experts). " : "). ",
    safe > 0 && unsure.length > 0 && ["Less sure: ", itemLinks(topic, unsure), ". "],
    close.length > 0 && [
      "Close behind, with a chance of one in four or better: ",
      itemLinks(topic, close),
      ".",
    ],
  ];
}

/** Where the news came in, unless that is only a list of this topic and "What moved" has it. */
function latestRun(topic) {
  const where = (test) => REPORT.topics.filter(test).map((each) => each.topic);
  const lists = where((each) => each.has_new_lists);
  const outcomes = where((each) => each.has_new_outcome);
  const others = where((each) => each.is_latest && !each.has_new_lists);
  const all = [...lists, ...outcomes, ...others];
  if (!all.includes(topic.topic) || (all.length === 1 && !outcomes.length)) return false;
  const told = (words, topics) => topics.length > 0 && [words, series(topics, topicLink), ". "];
  return [
    told("Lists arrived or changed in ", lists),
    told("The outcome arrived or changed for ", outcomes),
    told(all.length > others.length ? "As a result, ranks moved in " : "Ranks moved in ", others),
  ];
}

/** What concerns this topic, each with a link to the details. */
function warnings(topic) {
  const told = [
    topic.set_count > 1 && ["sets", `${number(topic.set_count)} sets of items were never compared`],
    topic.thin > 0 && [
      "cautions",
      `${count(topic.thin, "item rests", "items rest")} on very few experts`,
    ],
    topic.unranked > 0 && [
      "features",
      `${count(topic.unranked, "item is", "items are")} placed by features alone`,
    ],
    topic.twins.length > 0 && !topic.isUnanimous && ["twins", "Some lists are nearly identical"],
    ...["rejected", "late", "waiting"].map((status) => {
      const files = filesOf(topic).filter((file) => file.status === status).length;
      return files > 0 && ["files", `${count(files, "file is", "files are")} ${status}`];
    }),
    topic.inferred && ["cautions", "An item that a list leaves out counts as ranked last"],
    topic.note &&
      topic.set_count === 1 &&
      !topic.inferred && ["notes", "There is a note on these lists"],
  ];
  return told.filter(Boolean).map(([id, text]) => [sectionLink(topic, id, text), ". "]);
}
