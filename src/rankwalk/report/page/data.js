// The report's data, and the facts about a topic that several sections need.

const REPORT = JSON.parse(document.getElementById("data").textContent);
const TOP = REPORT.top;
const TOPICS = [];

const record = (columns, values) =>
  Object.fromEntries(columns.map((column, at) => [column, values[at]]));

function topicAt(index) {
  if (TOPICS[index]) return TOPICS[index];
  const topic = { ...REPORT.topics[index], index };
  for (const [name, { columns, rows }] of Object.entries(REPORT.tables)) {
    topic[name] = rows[index].map((row) => record(columns, row));
  }
  topic.ranking.forEach((row, line) => (row.line = line));
  topic.experts.forEach((expert, column) => (expert.column = column));
  topic.byName = new Map(topic.ranking.map((row) => [row.item, row]));
  topic.isCut = topic.ranking.length < topic.items;
  topic.hasRanges = topic.ranking[0].rank_low != null;
  topic.hasTop = topic.items > TOP;
  topic.mainSet =
    topic.set_count === 1 ? 1 : topic.sets.find((each) => 2 * each.items > topic.items)?.set;
  // Where nearly everyone agrees closely, near-identical lists are to be expected.
  topic.isUnanimous = topic.pairs >= 10 && topic.usual_likeness >= 0.85;
  return (TOPICS[index] = topic);
}

function topicNamed(name) {
  const index = REPORT.topics.findIndex(({ topic }) => topic === name);
  return index < 0 ? undefined : topicAt(index);
}

/** What each expert on the page said of an item, by the expert's column. */
function opinionsOf(row) {
  const fields = REPORT.opinion_fields;
  const opinions = new Map();
  for (let at = 0; at < row.opinions.length; at += fields.length) {
    const opinion = record(fields, row.opinions.slice(at, at + fields.length));
    opinions.set(opinion.column, opinion);
  }
  return opinions;
}

/** False where a top-k list leaves the item out. */
const isPlaced = (opinion) => opinion?.place != null || opinion?.wins != null;

/** How many of those who ranked an item are not among these experts. */
const othersOf = (row, opinions, experts) =>
  experts.reduce(
    (rest, each) => rest - isPlaced(opinions.get(each.column)) * each.count,
    row.experts,
  );

function opinionText(opinion, expert) {
  if (!isPlaced(opinion)) return `not in their top ${number(expert.listed)}`;
  const { place, score, wins, losses, draws } = opinion;
  const standing =
    wins == null
      ? `${number(place)} of ${number(expert.listed)}`
      : `won ${wins}, lost ${losses}${draws ? `, drew ${draws}` : ""}`;
  return score == null ? standing : `scored ${measure(score)} (${standing})`;
}

const has = (rows, column) => rows.some((row) => row[column] != null);

const range = ({ rank_low: low, rank_high: high }) =>
  low === high ? number(low) : `${number(low)}–${number(high)}`;

/** Places gained or lost, as an arrow and a number. */
function arrow(gain) {
  if (gain === 0) return el("span.same", "–");
  const [way, sign] = gain > 0 ? ["up", "▲"] : ["down", "▼"];
  const places = number(Math.abs(gain));
  return el(
    `span.whole.${way}`,
    { role: "img", "aria-label": `${way} ${places}` },
    sign,
    " ",
    places,
  );
}

function move(before, rank) {
  if (before == null) return el("span.tag", "new");
  return rank == null ? el("span.tag", "gone") : arrow(before - rank);
}
