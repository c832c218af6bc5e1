// What each expert said of each item, as many experts at a time as the window has room for.

const [CELL_WIDTH, NAMES_SHARE] = [28, 0.3]; // in px, enough for "100%"; and of the table's width

function heatmapSection(topic, matches) {
  if (topic.lists < 2) return false;
  const wanted = topic.ranking.filter((row) => row.experts && matches(row));
  const rows = wanted.filter((row) => row.opinions);
  const swatch = (strength) => el("span.swatch", shaded(strength));
  const gives = (kind) => topic.experts.some((expert) => expert.gives === kind);
  let [first, room] = [0, columnsThatFit()];

  const draw = (shown) => {
    const speaking = new Set(shown.flatMap((row) => [...opinionsOf(row).keys()]));
    const all = topic.experts.filter((expert) => speaking.has(expert.column));
    const experts = all.slice(first, first + room);
    const turn = () => {
      first = first + room < all.length ? first + room : 0;
      map.redraw().querySelector("button").focus();
    };
    return [
      experts.length < all.length &&
        aside(
          `Experts ${first + 1} to ${first + experts.length} of ${number(all.length)}. `,
          button(first + room < all.length ? "Show the next" : "Show the first", turn),
        ),
      heatmap(experts, shown),
    ];
  };
  const map = rows.length > 0 && unfolding(rows, 25, draw);
  const refit = () => {
    if (!map || room === columnsThatFit()) return;
    [first, room] = [0, columnsThatFit()];
    map.redraw();
  };

  const key = [
    el(
      "p",
      "Each column is one expert, the most weight first. A row of one shade means agreement.",
    ),
    aside(
      el("span.whole", "Their best ", [1, 0.75, 0.5, 0.25, 0].map(swatch), " their worst."),
      gives("ranks") && " A number: the place in their list.",
      gives("scores") && " A number in italics: their score.",
      gives("pairs") && " A percentage: the comparisons won.",
      topic.has_top_k && " A dot: below all that they listed.",
      topic.experts.some((expert) => !expert.top_k) && " Blank: no opinion.",
    ),
  ];
  const rest = notHeld(wanted.length - rows.length, "item", OWN_REPORT);
  return (
    wanted.length > 0 &&
    Object.assign(section("heatmap", "Who put what where", map && key, map, rest), { refit })
  );
}

function columnsThatFit() {
  const cells = (document.getElementById("report").clientWidth * (1 - NAMES_SHARE)) / CELL_WIDTH;
  return Math.max(Math.floor(cells) - 2, 1); // the margins and "Others" take two
}

function heatmap(experts, rows) {
  const lines = rows.map((row) => {
    const opinions = opinionsOf(row);
    return { row, opinions, others: othersOf(row, opinions, experts) };
  });
  const hasOthers = lines.some(({ others }) => others > 0);
  const line = ({ row, opinions, others }) =>
    el(
      "tr",
      el(
        "th",
        { scope: "row", title: row.item },
        el("div", el("span.rank", number(row.rank)), el("bdi.subtitle", row.item)),
      ),
      experts.map((expert) => heatCell(expert, opinions.get(expert.column))),
      hasOthers && el("td", others > 0 && `+${COMPACT.format(others)}`),
    );
  const names = present([experts.map(({ expert }) => expert), hasOthers && "Others"]);
  const headings = names.map((name) =>
    el("th", { scope: "col", title: name }, el("div", named(name))),
  );
  const letters = Math.min((columnsThatFit() * CELL_WIDTH) / names.length, 2 * CELL_WIDTH) / 8;
  const drawn = el(
    names.every((name) => name.length <= letters) ? "table.heat" : "table.heat.upright",
    el("thead", el("tr", el("td"), headings)),
    el("tbody", lines.map(line)),
  );
  drawn.style.setProperty("--columns", names.length);
  return [drawn, hasOthers && aside("Others: how many more experts ranked the item.")];
}

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

function heatCell(expert, opinion) {
  if (!isPlaced(opinion)) return el("td", opinion || expert.top_k ? "·" : "");
  const { place, score, wins, losses, draws } = opinion;
  const title = `${expert.expert}: ${opinionText(opinion, expert)}`;
  if (wins != null) {
    const share = (wins + draws / 2) / (wins + losses + draws || 1);
    return el("td", { title, ...shaded(share) }, `${Math.round(100 * share)}%`);
  }
  // Logarithmic, so that the top of a long list still has shades.
  const strength = 1 - Math.log(place) / Math.log(Math.max(expert.listed, 2));
  const text = score == null ? String(place) : el("i", COMPACT.format(score));
  return el("td", { title, ...shaded(strength) }, text);
}

function shaded(strength) {
  const lightness = 95 - 57 * strength;
  const background = `oklch(${lightness.toFixed()}% ${(0.02 + 0.1 * strength).toFixed(3)} 252)`;
  // Below this lightness white text has the better contrast, and either has at least 4.5.
  return { style: { background, color: lightness < 56.5 ? "white" : "black" } };
}
