// Where the evidence is weak, and what was left out of it.

function cautionsSection(topic) {
  return section("cautions", "Weak spots", coverage(topic), groups(topic), files(), notes(topic));
}

function coverage(topic) {
  if (topic.people < 2) return el("p", "The whole ranking rests on one list.");
  const isLinked = topic.groupCount === 1 && " All items are linked by the experts' comparisons.";
  const leftOut =
    topic.experts.some((expert) => expert.top_k) &&
    " A list that leaves an item out counts as putting it below all that it names.";
  if (!topic.thin) return el("p", "No item rests on very few experts.", leftOut, isLinked);
  const thin = topic.ranking.filter((row) => row.thin);
  const inTop = thin.filter((row) => row.rank <= TOP).length;
  return el(
    "p",
    `${number(topic.thin)} of ${count(topic.items, "item")} ${topic.thin > 1 ? "were" : "was"} ranked by only `,
    topic.people >= 6 ? "one or two experts" : "one expert",
    thin.length > 0 && [
      ": ",
      series(thin, 8, topic.thin, (row) => [named(row.item), ` (rank ${number(row.rank)})`]),
    ],
    ". ",
    topic.hasTop && `${inTop || "None"} of these ${inTop > 1 ? "are" : "is"} in the top ${TOP}.`,
    isLinked,
  );
}

function groups(topic) {
  if (topic.groupCount === 1) return false;
  return el(
    "div.together",
    el("h3", "Groups that were never compared"),
    el(
      "p",
      `No list links these ${number(topic.groupCount)} groups of items. The order within a group rests on ` +
        "evidence; the order between groups does not. One list with items from several groups would link them.",
    ),
    table(
      [
        ["Group", "number.rank", (row) => number(row.group)],
        ["Best item", "name", (row) => named(row.best)],
        ["Items", "number", (row) => number(row.items)],
      ],
      topic.groups,
    ),
    andMore(topic.groupCount - topic.groups.length),
  );
}

function files() {
  if (!REPORT.files.length) return false;
  const why = (file) => [
    file.place && `${file.place}: `,
    file.reason,
    file.earlier_version_counts && "; its last good version still counts",
  ];
  const columns = [
    ["File", "name", (file) => named(file.file)],
    [
      "Status",
      "",
      (file) => el(file.status === "rejected" ? "span.tag.warn" : "span.tag", file.status),
    ],
    ["Why", "prose", why],
  ];
  return el(
    "div.together",
    el("h3", "Files that do not count, in any topic"),
    unfolding(REPORT.files, 10, (shown) => table(columns, shown)),
    andMore(REPORT.all_files - REPORT.files.length),
  );
}

function notes(topic) {
  const all = topic.note ? [withCode(sentence(topic.note)), ...REPORT.notes] : REPORT.notes;
  return (
    all.length > 0 &&
    el(
      "div.together",
      el("h3", "Notes"),
      unfolding(all, 8, (shown) =>
        el(
          "ul",
          shown.map((note) => el("li", note)),
        ),
      ),
      andMore(REPORT.all_notes - REPORT.notes.length),
    )
  );
}

const andMore = (rest) =>
  rest > 0 && aside(`And ${number(rest)} more that this report does not hold.`);

function footer() {
  const shown = REPORT.topics.length;
  return el(
    "footer",
    aside(
      `Made by rankwalk with the method ${REPORT.method} and ${REPORT.learns ? "learned" : "given"} weights. `,
      "The ranges allow for how few the experts are and how much they differ. They cannot allow for a mistake " +
        "that all the experts share.",
      shown < REPORT.all_topics &&
        ` This report holds ${number(shown)} of ${number(REPORT.all_topics)} topics.`,
    ),
  );
}
