// What is on view is kept in the address, so that links, reloading and Back work.

/** The `topic`, the `item` that is open, the `search` and the `section` that a link leads to. */
let view = {};

const addressOf = (wanted) =>
  `#${new URLSearchParams(Object.entries(wanted).filter(([, value]) => value))}`;

function readAddress() {
  const address = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const { topic = REPORT.topics[REPORT.leading].topic, search = "", item, section } = address;
  return { topic, search, item, section };
}

const link = (wanted, ...label) => el("a", { href: addressOf(wanted) }, label);
const topicLink = (topic) => link({ topic }, named(topic));
const sectionLink = (topic, section, label) => link({ topic: topic.topic, section }, label);
const itemLink = (topic, item) =>
  topic.byName.has(item) ? link({ topic: topic.topic, item }, named(item)) : named(item);
const itemLinks = (topic, rows) => series(rows, (row) => itemLink(topic, row.item));
