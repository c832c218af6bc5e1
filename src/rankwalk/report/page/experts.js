// The experts: their weights and records, whose list decides the top, and who echoes whom.

function expertsSection(topic, matches) {
  const rows = topic.experts.filter((expert) => matches(expert.expert));
  const has = (column) => topic.experts.some((expert) => expert[column] != null);
  const varies = (column) =>
    topic.experts.some((expert) => expert[column] !== topic.experts[0][column]);
  const weight = ({ share }) =>
    share
      ? [meter(share / topic.experts[0].share), el("span.figure", percent(share))]
      : "switched off";
  const record = ({ record, outcomes }) =>
    record == null
      ? "–"
      : [decimal(record), el("span.same.wide", ` in ${count(outcomes, "topic")}`)];
  const columns = [
    ["Expert", "name", (expert) => named(expert.expert)],
    ["Weight", "number", weight],
    varies("count") && ["People", "number", (expert) => number(expert.count)],
    ["Items ranked", "number.wide", (expert) => number(expert.items)],
    varies("confidence") && [
      "Stated confidence",
      "number.wide",
      (expert) => percent(expert.confidence),
    ],
    has("agreement") && ["Agreement", "number", (expert) => decimal(expert.agreement)],
    has("record") && ["Track record", "number", record],
    has("closest") && ["Most like", "name.wide.apart", (expert) => named(expert.closest ?? "–")],
  ];
  return section(
    "experts",
    "The experts",
    el(
      "p",
      REPORT.learns
        ? "An expert's weight is their share of the say. It starts from the confidence they state, and grows " +
            "if they agree with the others or were right in earlier topics."
        : "An expert's weight is their share of the say. It follows the confidence they state.",
    ),
    unfolding(rows, 25, (shown) => table(columns, shown)),
    aside(
      "Agreement compares a list with the consensus: 1 is the same order, 0 is unrelated and −1 is the reverse. ",
      has("record") &&
        "Track record compares an expert's lists with what really happened, on the same scale, " +
          "averaged over every topic whose outcome is known by now.",
    ),
    onlyWeightiest(topic),
  );
}

const decisive = (topic) => topic.influence.filter((row) => row.changes_first || row.changes_top);

function dependence(topic) {
  const names = (flag) => topic.influence.filter((row) => row[flag]).map((row) => row.expert);
  const [first, top] = [names("changes_first"), names("changes_top")];
  const isAll = topic.influence.length === topic.lists;
  const without = (experts) =>
    experts.length > 3
      ? `any one of ${number(experts.length)} lists`
      : experts.map((name, at) => [at > 0 && " or ", named(name)]);
  const isSame = topic.hasTop && first.length > 0 && String(first) === String(top);
  const none = isAll ? "No single list" : "None of them";
  const members = `what is in the top ${TOP}`;
  return [
    !isAll &&
      `Of ${number(topic.lists)} lists, the ${topic.influence.length} with most weight on the top were tested. `,
    first.length
      ? [
          "Leaving out ",
          without(first),
          " would change first place",
          isSame && ` and ${members}`,
          ". ",
        ]
      : `${none} decides first place${topic.hasTop && !top.length ? ` or ${members}` : ""}. `,
    topic.hasTop &&
      !isSame &&
      (top.length
        ? ["Leaving out ", without(top), ` would change ${members}.`]
        : first.length > 0 && `${none} decides ${members}.`),
  ];
}

function influenceSection(topic) {
  if (topic.lists < 2) return false;
  const rows = decisive(topic);
  const names = (items) => (items.length ? series(items, 3, items.length) : el("span.same", "–"));
  const columns = [
    ["Without", "name", (row) => named(row.expert)],
    rows.some((row) => row.changes_first) && [
      "First would be",
      "name",
      (row) => (row.changes_first ? names(row.first) : el("span.same", "the same")),
    ],
    rows.some((row) => row.changes_top) && [
      `Enters the top ${TOP}`,
      "name",
      (row) => names(row.enters),
    ],
    rows.some((row) => row.changes_top) && ["Leaves it", "name", (row) => names(row.leaves)],
  ];
  return section(
    "influence",
    "Does one expert decide it?",
    topic.influence.length
      ? el("p", "The ranking was worked out again without each list in turn. ", dependence(topic))
      : notTested("This test"),
    rows.length > 0 && unfolding(rows, 10, (shown) => table(columns, shown)),
    twins(topic),
  );
}

function twins(topic) {
  const columns = [
    ["Lists", "name", (pair) => [named(pair.expert), " and ", named(pair.other)]],
    ["Items in common", "number", (pair) => number(pair.shared)],
    ["Agreement", "number", (pair) => decimal(pair.correlation)],
  ];
  const found = topic.twins.length
    ? [
        el(
          "p",
          `${count(topic.twin_pairs, "pair of lists is", "pairs of lists are")} nearly the same. `,
          topic.isUnanimous
            ? `That is to be expected here, where the typical pair agrees at ${decimal(topic.usual_likeness)}.`
            : "That may be plain agreement, or one source counted twice.",
        ),
        unfolding(topic.twins, 5, (shown) => table(columns, shown)),
        andMore(topic.twin_pairs - topic.twins.length),
      ]
    : el("p", "No two lists are nearly the same.");
  return el(
    "div.together",
    el("h3", "Near-identical lists"),
    topic.compared ? found : notTested("The search for copies"),
    topic.compared &&
      topic.lists > REPORT.most_compared &&
      aside(`Only ${REPORT.most_compared} of the lists were compared.`),
  );
}

const notTested = (what) =>
  aside(
    `${what} was not run for this topic: to stay quick, a report runs it only for ` +
      "the latest topics, and not for very large ones.",
  );
