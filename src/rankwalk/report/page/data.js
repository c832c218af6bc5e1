// The report's data, and the facts about a topic that several sections need.

const REPORT = JSON.parse(document.getElementById("data").textContent);
const TOP = REPORT.top;
const TOPICS = [];

function topicAt(index) {
  if (TOPICS[index]) return TOPICS[index];
  const { groups, ...facts } = REPORT.topics[index];
  const topic = { ...facts, index, groupCount: groups };
  for (const [name, { columns, rows }] of Object.entries(REPORT.tables)) {
    topic[name] = rows[index].map((row) =>
      Object.fromEntries(columns.map((c, at) => [c, row[at]])),
    );
  }
  topic.ranking.forEach((row, line) => (row.line = line));
  topic.experts.forEach((expert, column) => (expert.column = column));
  topic.hasRanges = topic.ranking[0].rank_low != null;
  topic.hasTop = topic.items > TOP;
  topic.mainGroup =
    groups === 1 ? 1 : topic.groups.find((each) => 2 * each.items > topic.items)?.group;
  topic.wasChanged = topic.is_new === false;
  // Where nearly everyone agrees closely, near-identical lists are to be expected.
  topic.isUnanimous = topic.pairs >= 10 && topic.usual_likeness >= 0.85;
  return (TOPICS[index] = topic);
}

/** An item's place in each list that is shown, by the list's column. */
function placesOf(row) {
  const places = new Map();
  for (let at = 0; at < row.places.length; at += 2) places.set(row.places[at], row.places[at + 1]);
  return places;
}

const range = ({ rank_low: low, rank_high: high }) =>
  low === high ? number(low) : `${number(low)}–${number(high)}`;

/** Places gained or lost, as an arrow and a number. */
function move(before, rank) {
  if (before == null) return el("span.tag", "new");
  if (rank == null) return el("span.tag", "gone");
  if (before === rank) return el("span.same", "–");
  const [way, arrow] = before > rank ? ["up", "▲"] : ["down", "▼"];
  return el(
    `span.${way}`,
    { title: `was ${before}` },
    `${arrow} ${number(Math.abs(before - rank))}`,
  );
}
