// The experts: their weights and records, whose list decides the top, and who echoes whom.

function expertsSection(topic, matches) {
  const rows = topic.experts.filter(matches);
  const varies = (column) =>
    topic.experts.some((expert) => expert[column] !== topic.experts[0][column]);
  const trackRecord = ({ record, outcomes }) =>
    record == null ? "–" : [decimal(record), el("span.same", ` in ${count(outcomes, "topic")}`)];
  const columns = [
    ["Expert", "name", (expert) => named(expert.expert)],
    ["Weight", "number", (expert) => weightOf(topic, expert)],
    varies("gives") && ["Gave", "", (expert) => expert.gives],
    has(rows, "carried_from") && [
      "Carried over from",
      "name",
      (expert) => named(expert.carried_from ?? "–"),
    ],
    varies("count") && ["People", "number", (expert) => number(expert.count)],
    ["Items ranked", "number", (expert) => number(expert.listed)],
    has(rows, "mean_score") && ["Mean score", "number", (expert) => measure(expert.mean_score)],
    varies("confidence") && ["Stated confidence", "number", (expert) => percent(expert.confidence)],
    has(rows, "agreement") && ["Agreement", "number", (expert) => decimal(expert.agreement)],
    has(rows, "record") && ["Track record", "number", trackRecord],
    has(rows, "closest") && ["Most like", "name.apart", (expert) => named(expert.closest ?? "–")],
  ];
  return section(
    "experts",
    "The experts",
    el(
      "p",
      topic.learned
        ? "An expert's weight is their share of the say. It starts from the confidence they state, and grows " +
            "if they agree with the others or were right in earlier topics."
        : "An expert's weight is their share of the say. It follows the confidence they state.",
    ),
    longTable(columns, rows, 25),
    aside(
      "Agreement compares a list with the consensus: 1 is the same order, 0 is unrelated and −1 is the reverse. ",
      has(rows, "record") &&
        "Track record compares an expert's lists with what really happened, on the same scale, " +
          "averaged over every topic whose outcome is known by now.",
    ),
    notHeld(topic.lists + topic.off - topic.experts.length, "expert"),
  );
}

const weightOf = (topic, { share }) =>
  share ? meter(share / topic.experts[0].share, percent(share)) : "switched off";

const decisive = (topic) => topic.influence.filter((row) => row.changes_first || row.changes_top);

function dependence(topic) {
  const names = (flag) => topic.influence.filter((row) => row[flag]).map((row) => row.expert);
  const [first, top] = [names("changes_first"), names("changes_top")];
  const isAll = topic.influence.length === topic.lists;
  const noun = topic.people === topic.lists ? "expert" : "list"; // a ballot can stand for many
  const without = (experts) =>
    experts.length > 3
      ? `any one of ${count(experts.length, noun)}`
      : joined(experts.map(named), " or ");
  const isSame = topic.hasTop && first.length > 0 && String(first) === String(top);
  const none = isAll ? `No single ${noun}` : "None of them";
  const members = `what is in the top ${TOP}`;
  return [
    !isAll &&
      `Of ${count(topic.lists, noun)}, the ${topic.influence.length} with most weight on the top were tested. `,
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
  const names = (items) =>
    items.length ? series(items, (item) => itemLink(topic, item)) : el("span.same", "–");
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
      ? el("p", "The ranking was worked out again without each expert in turn. ", dependence(topic))
      : topic.closed
        ? aside("The report that was frozen with this round has this test.")
        : notTested("This test"),
    rows.length > 0 && longTable(columns, rows),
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
        longTable(columns, topic.twins, 5),
        notHeld(topic.twin_pairs - topic.twins.length, "pair"),
      ]
    : el("p", "No two lists are nearly the same.");
  return subsection(
    "twins",
    "Near-identical lists",
    topic.compared ? found : notTested("The search for copies"),
    topic.compared &&
      topic.lists > REPORT.most_compared &&
      aside(`Only ${REPORT.most_compared} of the lists were compared.`),
  );
}

const notTested = (what) =>
  aside(
    `${what} was not run for this topic: to stay quick, a report runs it only for ` +
      "the latest topics, and not for very large ones. ",
    OWN_REPORT,
  );
