// Where the evidence is weak, and what was left out of it.

function cautionsSection(topic) {
  return section(
    "cautions",
    "Weak spots",
    support(topic),
    topic.unlisted && el("p", sentence(topic.unlisted)),
    unlinkedSets(topic),
    files(topic),
    notes(topic),
  );
}

function support(topic) {
  if (topic.people < 2) return el("p", "The whole ranking rests on one expert.");
  const thin = topic.ranking.filter((row) => row.thin);
  const inTop = thin.filter((row) => row.rank <= TOP).length;
  const withRank = (row) => [itemLink(topic, row.item), ` (rank ${number(row.rank)})`];
  const few = topic.few > 1 ? "two experts" : "one expert";
  return el(
    "p",
    topic.thin
      ? [
          `${number(topic.thin)} of ${count(topic.items, "item")} `,
          `${topic.thin > 1 ? "rest" : "rests"} on at most ${few}`,
          thin.length > 0 && [
            thin.length < topic.thin ? ", among them " : ": ",
            series(thin, withRank, 8),
          ],
          ". ",
          topic.hasTop &&
            `${inTop || "None"} of these ${inTop > 1 ? "are" : "is"} in the top ${TOP}. `,
          topic.discounted &&
            "An expert of far less confidence than the others counts only in part. ",
        ]
      : "No item rests on very few experts. ",
    topic.orderless > 0 &&
      `${count(topic.orderless, "list puts", "lists put")} no item above another, which is no evidence here. `,
    topic.set_count === 1 &&
      !topic.unsupported &&
      "All items are linked by the experts' comparisons.",
  );
}

function unlinkedSets(topic) {
  const columns = [
    ["Set", "number.rank", (row) => number(row.set)],
    ["Best item", "name", (row) => itemLink(topic, row.best)],
    ["Items", "number", (row) => number(row.items)],
  ];
  return (
    topic.set_count > 1 &&
    subsection(
      "sets",
      "Items that were never compared",
      el(
        "p",
        `No list links these ${number(topic.set_count)} sets of items, so only the order within a ` +
          "set rests on comparisons. One list with items from several sets would link them.",
      ),
      longTable(columns, topic.sets),
      notHeld(topic.set_count - topic.sets.length, "set"),
    )
  );
}

/** The files of a topic that were set aside, and those whose topic is not known. */
const filesOf = (topic) => [...topic.files, ...REPORT.files];

function files(topic) {
  const why = (file) => [
    file.place && `${file.place}: `,
    withCode(file.reason),
    file.earlier_version_counts && "; its last good version still counts",
  ];
  const status = (file) =>
    el(file.status === "superseded" ? "span.tag" : "span.tag.warn", file.status);
  const columns = [
    ["File", "name", (file) => named(file.file)],
    ["Status", "", status],
    !REPORT.anonymous && ["Why", "prose", why],
  ];
  const part = (heading, counts) => {
    const rows = filesOf(topic).filter((file) => file.counts === counts);
    return rows.length > 0 && el("div.together", el("h3", heading), longTable(columns, rows));
  };
  return el(
    "div",
    { id: "files" },
    part("Files that do not count", false),
    part("Files that count in part, or in an earlier version", true),
    notHeld(topic.all_files - topic.files.length, "file"),
  );
}

function notes(topic) {
  const all = [...(topic.note ? [sentence(topic.note)] : []), ...REPORT.notes.map(withCode)];
  return (
    all.length > 0 &&
    subsection(
      "notes",
      "Notes",
      unfolding(all, 8, bullets),
      notHeld(REPORT.all_notes - REPORT.notes.length, "note"),
    )
  );
}

const topicsNotHeld = () =>
  REPORT.topics.length < REPORT.all_topics &&
  aside(
    `This report holds ${number(REPORT.topics.length)} of ${count(REPORT.all_topics, "topic")}.`,
  );

function footer() {
  return el(
    "footer",
    aside(
      `Made by rankwalk with the method ${REPORT.method}. The ranges allow for how few the ` +
        "experts are and how much they differ. They cannot allow for a mistake that all the " +
        "experts share.",
    ),
    topicsNotHeld(),
  );
}
