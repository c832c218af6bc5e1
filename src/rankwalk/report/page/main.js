// The toolbar, and the page for what the address names.

const byId = (id) => document.getElementById(id);
const [picker, earlier, later, search] = ["topic", "earlier", "later", "search"].map(byId);

function wholeReport(topic) {
  const all = () => true;
  return [
    summary(topic),
    rankingSection(topic, all),
    moversSection(topic),
    heatmapSection(topic, all),
    expertsSection(topic, all),
    influenceSection(topic),
    featuresSection(topic),
    accuracySection(),
    cautionsSection(topic),
    rankTablesSection(),
    footer(),
  ];
}

function draw(topic) {
  const index = topic?.index ?? -1;
  const query = view.search.trim();
  picker.selectedIndex = index;
  if (search.value !== view.search) search.value = view.search;
  // A button that is really disabled would lose the focus.
  earlier.setAttribute("aria-disabled", index <= 0);
  later.setAttribute("aria-disabled", index === REPORT.topics.length - 1);
  document.title = view.topic === "default" ? REPORT.title : `${view.topic} · ${REPORT.title}`;
  if (!topic) return fill(byId("report"), unknownTopic());
  fill(
    byId("report"),
    heading(topic),
    el("p.found", { id: "lost", role: "alert", tabindex: -1 }),
    query ? searchResults(topic, query) : wholeReport(topic),
  );
}

function unknownTopic() {
  const names = REPORT.topics.map(({ topic }) => topic).reverse();
  return [
    el("header", el("h1", "No such topic")),
    el(
      "p.found",
      { role: "alert" },
      ["This report has no topic ", strong(view.topic), ". "],
      ["It holds ", series(names, topicLink, 8), ". "],
    ),
    topicsNotHeld(),
  ];
}

/** Open the item of the address, close any other, and give the row that has changed. */
function showItem(topic, before) {
  const lost = view.item != null && !topic.byName.has(view.item);
  const where = topic.isCut ? "the part of this topic that the page holds" : "this topic";
  fill(byId("lost"), lost && ["There is no item ", strong(view.item), ` in ${where}.`]);
  if (view.item !== before) byId("ranking")?.showItem();
  const row = topic.byName.get(view.item ?? before);
  return lost ? byId("lost") : row && byId(`item-${row.line}`);
}

function followAddress() {
  const before = view;
  view = readAddress();
  if (addressOf(view) === addressOf(before)) return;
  const topic = topicNamed(view.topic);
  const isRedrawn = view.topic !== before.topic || view.search !== before.search;
  if (isRedrawn) draw(topic);
  const item = topic && showItem(topic, isRedrawn ? undefined : before.item);
  if (byId(view.section)) {
    focusOn(byId(view.section), { preventScroll: true });
    byId(view.section).scrollIntoView();
  } else if (item) {
    item.focus();
  } else if (isRedrawn && before.topic) {
    scrollTo(0, 0);
    if (document.activeElement === document.body) focusOn(document.querySelector("h1"));
  }
}

function go(wanted, navigate = "assign") {
  location[navigate](addressOf(wanted));
  followAddress();
}

function switchTo(index) {
  if (REPORT.topics[index]) go({ topic: REPORT.topics[index].topic, search: view.search });
}

picker.append(...REPORT.topics.map(({ topic }) => el("option", topic)));
picker.onchange = () => switchTo(picker.selectedIndex);
earlier.onclick = () => switchTo(picker.selectedIndex - 1);
later.onclick = () => switchTo(picker.selectedIndex + 1);
// One search is one step back, however many keys it took.
search.oninput = () =>
  go({ topic: view.topic, search: search.value }, view.search ? "replace" : "assign");
byId("print").onclick = () => print();
byId("switch").hidden = REPORT.topics.length < 2;
byId("bar").hidden = false;
addEventListener("hashchange", followAddress);
addEventListener("resize", () => byId("heatmap")?.refit());
followAddress();
