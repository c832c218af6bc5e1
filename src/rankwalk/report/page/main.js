// The toolbar, and the page for the topic that it has chosen.

const [picker, earlier, later, search] = ["topic", "earlier", "later", "search"].map((id) =>
  document.getElementById(id),
);

function wholeReport(topic) {
  const all = () => true;
  return [
    summary(topic),
    rankingSection(topic, all),
    moversSection(topic),
    heatmapSection(topic, all),
    expertsSection(topic, all),
    influenceSection(topic),
    accuracySection(),
    cautionsSection(topic),
    featuresSection(),
    footer(),
  ];
}

function draw() {
  const topic = topicAt(picker.selectedIndex);
  const query = search.value.trim();
  earlier.disabled = topic.index === 0;
  later.disabled = topic.index === REPORT.topics.length - 1;
  document.title = topic.topic === "default" ? REPORT.title : `${topic.topic} · ${REPORT.title}`;
  const parts = [heading(topic), query ? searchResults(topic, query) : wholeReport(topic)];
  document.getElementById("report").replaceChildren(...present(parts));
}

// The topic is kept in the address, so that links, reloading and the back button work.
const addressOf = (index) => `#${new URLSearchParams({ topic: REPORT.topics[index].topic })}`;

function go(index, query = search.value) {
  [picker.selectedIndex, search.value] = [index, query];
  draw();
  location.hash = addressOf(index);
}

function followAddress() {
  const name = new URLSearchParams(location.hash.slice(1)).get("topic");
  const found = REPORT.topics.findIndex(({ topic }) => topic === name);
  const index = found < 0 ? REPORT.leading : found;
  if (index === picker.selectedIndex) return;
  picker.selectedIndex = index;
  draw();
}

picker.append(...REPORT.topics.map(({ topic }) => el("option", topic)));
picker.selectedIndex = -1;
picker.onchange = () => go(picker.selectedIndex);
earlier.onclick = () => go(picker.selectedIndex - 1);
later.onclick = () => go(picker.selectedIndex + 1);
search.oninput = () => {
  draw();
  scrollTo(0, 0);
};
document.getElementById("print").onclick = () => print();
document.getElementById("switch").hidden = REPORT.topics.length < 2;
document.getElementById("bar").hidden = false;
addEventListener("hashchange", followAddress);
followAddress();
