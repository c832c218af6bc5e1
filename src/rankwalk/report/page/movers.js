// What rose and what fell.

/** What a topic can be compared with: itself before its last update, and the topic before it. */
function comparisons(topic) {
  return present([
    topic.wasChanged && {
      since: "With the last update",
      then: "Before the last update",
      short: "Last update",
      heading: `With the update of ${topic.changed}`,
      cause: submissions(topic),
      column: "run_rank",
      movers: topic.run_movers,
    },
    topic.previous != null && {
      since: ["Since ", named(topic.previous)],
      then: ["In ", named(topic.previous)],
      short:
        topic.previous.length > 12 ? "Since previous" : ["Since ", el("bdi.whole", topic.previous)],
      heading: ["Since ", named(topic.previous)],
      column: "topic_rank",
      movers: topic.topic_movers,
    },
  ]);
}

function submissions(topic) {
  const labels = { new: "New lists: ", changed: "Changed lists: ", withdrawn: "Withdrawn lists: " };
  return present(
    Object.entries(labels).map(([change, label]) => {
      const experts = topic.submissions
        .filter((row) => row.change === change)
        .map((row) => row.expert);
      return experts.length > 0 && [label, series(experts, 100), ". "];
    }),
  );
}

function moversSection(topic) {
  const parts = comparisons(topic).map(({ heading, cause, movers }) =>
    el(
      "div.together",
      el("h3", heading),
      cause?.length > 0 && el("p", cause),
      movers.length
        ? el(
            "div.pair",
            moves(
              "Rose",
              movers.filter((m) => m.rose),
            ),
            moves(
              "Fell",
              movers.filter((m) => !m.rose),
            ),
          )
        : el("p", "Nothing near the top has moved."),
    ),
  );
  return parts.length > 0 && section("movers", "What moved", parts);
}

function moves(way, rows) {
  if (!rows.length) return false;
  const crossing = (row) =>
    row.crossed && [" ", el("span.tag", `${row.rose ? "into" : "out of"} top ${TOP}`)];
  const place = (rank) => (rank == null ? "–" : number(rank));
  return el(
    "div",
    table(
      [
        [way, "name", (row) => [named(row.item), crossing(row)]],
        [
          "Rank",
          "number",
          (row) =>
            row.before == null ? place(row.rank) : `${place(row.before)} → ${place(row.rank)}`,
        ],
        ["Move", "number", (row) => move(row.before, row.rank)],
      ],
      rows,
    ),
    rows[0].alike > rows.length && aside(`And ${number(rows[0].alike - rows.length)} more.`),
  );
}
