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

function withoutLists() {
  const nothing = { files: [] };
  document.title = REPORT.title;
  return [
    el("header", el("h1", named(REPORT.title)), aside(REPORT.time)),
    el("p.found", "No list counts yet, so there is no ranking."),
    REPORT.files.length + REPORT.notes.length > 0 &&
      section("cautions", "What was left out", files(nothing), notes(nothing)),
    rankTablesSection(),
  ];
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

/** Open the item of the address, and close any other. */
function showItem(topic) {
  const isLost = view.item != null && !topic.byName.has(view.item);
  const where = topic.isCut ? "the part of this topic that the page holds" : "this topic";
  fill(byId("lost"), isLost && ["There is no item ", strong(view.item), ` in ${where}.`]);
  byId("ranking")?.showItem();
}

const itemButton = (item) => byId(`item-${topicNamed(view.topic)?.byName.get(item)?.line}`);

/** Bring the section or item of the address into view, with the focus on it. */
function reveal() {
  const section = byId(view.section);
  if (section) focusOn(section, { preventScroll: true });
  section?.scrollIntoView();
  if (view.item != null) (itemButton(view.item) ?? byId("lost"))?.focus();
}

function followAddress() {
  const before = view;
  view = readAddress();
  const topic = topicNamed(view.topic);
  const isRedrawn = view.topic !== before.topic || view.search !== before.search;
  if (isRedrawn) draw(topic);
  if (topic && view.item !== (isRedrawn ? undefined : before.item)) showItem(topic);
  if (isRedrawn && before.topic) scrollTo(0, 0);
  // What had the focus may have been drawn anew.
  if (before.topic && document.activeElement === document.body) {
    const closed = !isRedrawn && itemButton(before.item);
    if (closed) closed.focus({ preventScroll: true });
    else if (isRedrawn) focusOn(document.querySelector("h1"));
  }
  if (addressOf(view) !== addressOf(before)) reveal();
}

function go(wanted, navigate = "assign") {
  location[navigate](addressOf(wanted));
  followAddress();
}

function switchTo(index) {
  if (REPORT.topics[index]) go({ topic: REPORT.topics[index].topic, search: view.search });
}

function start() {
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
  // A link to the present address fires no hashchange.
  addEventListener(
    "click",
    ({ target }) => target.closest("a")?.hash === location.hash && reveal(),
  );
  addEventListener("resize", () => byId("heatmap")?.refit());
  followAddress();
}

if (REPORT.topics.length) start();
else fill(byId("report"), withoutLists());
