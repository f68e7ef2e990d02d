// The page: filters, the list of results, and how they tie in with the map and the timeline.

const QUOTES_AT_ONCE = 20;
const data = JSON.parse(byId("data").textContent);
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const SCALES = { venue: "Venues", district: "Districts", city: "Cities", region: "Regions", everywhere: "Everywhere" };
const FILTERS = ["search", "category", "topic", "extent"];
const ORDERS = {
  rank: (a, b) => a.number - b.number,
  size: (a, b) => b.tweets - a.tweets,
  time: (a, b) => a.start - b.start,
  name: (a, b) => a.label.replace("#", "").localeCompare(b.label.replace("#", "")),
};

for (const entry of data.subjects.flatMap((subject) => subject.entries)) {
  entry.words = folded([entry.label, entry.place, ...entry.keywords, ...entry.notes].join(" "));
  entry.outline = entry.area && pairs(entry.area);
  entry.quotes = entry.quotes.map(([text, time, when, author, evidence, topic, category]) => {
    const words = folded([text, author, evidence, topic, category].join(" "));
    return { text, time, when, author, evidence, topic, category, words };
  });
}

let subject = data.subjects[0];
let matches = new Map(); // the entries that pass the filters, each with its quotes that do
let chosen = null;
let returnView = null; // takes the map back to where it was before an entry was opened
const timeline = data.timeline && new Timeline(data.timeline, update);
// On `window`, where a browser's driver can ask what is drawn.
var map = new AtlasMap(data, (entry) => {
  // A click on the map leaves the map where it is.
  returnView = null;
  choose(entry || null);
  if (entry) reveal(entry);
});

function matchingQuotes(entry, { terms, category, topic, scale, period }) {
  const isEvent = subject.noun === "event";
  if (scale && entry.scale !== scale) return null;
  if (period && !(entry.bars.length ? timeline.tweetsOf(entry) : entry.end >= period[0] && entry.start < period[1])) return null;
  // A region's own phrases must not let all of its tweets through.
  const own = isEvent ? entry.words : folded(`${entry.label} ${entry.place}`);
  const wanted = terms.filter((term) => !own.includes(term));
  const quotes = entry.quotes.filter(
    (quote) =>
      wanted.every((term) => quote.words.includes(term)) &&
      (!category || quote.category === category) &&
      (!topic || quote.topic === topic) &&
      (!period || (quote.time >= period[0] && quote.time < period[1])),
  );
  return quotes.length || !(wanted.length || category || topic) ? quotes : null;
}

function filters() {
  const [search, category, topic, scale] = FILTERS.map((id) => byId(id).value);
  const [terms, period] = [folded(search).split(/\s+/).filter(Boolean), timeline?.period];
  return { terms, category, topic, scale, period, any: Boolean(terms.length || category || topic || scale || period) };
}

function update() {
  const [now, before] = [filters(), matches];
  matches = new Map(
    [...subject.entries]
      .sort(ORDERS[byId("order").value])
      .map((entry) => [entry, matchingQuotes(entry, now)])
      .filter(([, quotes]) => quotes),
  );
  const held = counted(subject.entries.length, subject.noun);
  const rest = subject.total > subject.entries.length ? ` (the top of ${whole(subject.total)})` : "";
  byId("count").textContent = (now.any ? `${whole(matches.size)} of ${held}` : held) + rest;
  byId("reset").hidden = !now.any;
  byId("list").replaceChildren(...[...matches.keys()].map((entry) => item(entry, now)));
  // The map follows the list: at once, or when the open entry is closed.
  if (matches.size !== before.size || [...matches.keys()].some((entry) => !before.has(entry))) {
    returnView = () => (now.any ? map.showAll() : map.home());
  }
  choose(matches.has(chosen) ? chosen : null);
}

function item(entry, { any, period }) {
  const badge = make("span", { className: "badge" }, String(entry.number));
  badge.style.background = entry.colour;
  let share = "";
  if (period && entry.bars.length) share = `${whole(timeline.tweetsOf(entry))} in this period`;
  else if (any && matches.get(entry).length < entry.quotes.length) share = `${whole(matches.get(entry).length)} matching`;
  const joined = (...parts) => parts.filter(Boolean).join(" · ");
  const notes = entry.notes.map((note) => make("i", { className: "note" }, note));
  const text = make(
    "span",
    {},
    make("b", { dir: "auto" }, entry.label),
    make("span", { className: "place" }, entry.place, ...notes),
    make("small", {}, entry.when ? joined(entry.when, entry.peak && `peak ${entry.peak}`) : entry.keywords.join(", ")),
    make("small", {}, joined(entry.size, share)),
  );
  const head = make("button", { className: "head", id: `head-${entry.number}`, type: "button" }, badge, text);
  head.setAttribute("aria-expanded", false);
  head.onclick = () => (entry === chosen ? choose(null) : openEntry(entry));
  return make("li", {}, head);
}

function openEntry(entry) {
  returnView ||= map.bookmark();
  choose(entry);
  map.approach(entry, subject.noun === "event" ? 4 : 2);
  reveal(entry);
}

// The entry's title goes to the top of the list or, on a phone, of the screen.
function reveal(entry) { byId(`head-${entry.number}`).scrollIntoView({ block: "start" }); }

function choose(entry) {
  chosen = entry;
  document.querySelector(".body")?.remove();
  document.querySelector('[aria-expanded="true"]')?.setAttribute("aria-expanded", false);
  offerThemes();
  if (entry) {
    const head = byId(`head-${entry.number}`);
    head.setAttribute("aria-expanded", true);
    head.after(details(entry));
  }
  map.show([...matches.keys()], entry, subject, shownCells());
  timeline?.show(entry ? [entry] : [...matches.keys()].sort(ORDERS.rank));
  if (!entry) {
    returnView?.();
    returnView = null;
  }
  // One step in the browser's history stands for whichever entry is open, so Back closes it.
  if (location.hash !== addressOf(entry)) {
    history[entry && !location.hash ? "pushState" : "replaceState"](null, "", location.href.split("#")[0] + addressOf(entry));
  }
}

function addressOf(entry) { return entry ? `#${subject.noun}-${entry.number}` : ""; }

function followAddress(hash) {
  const [, noun, number] = hash.match(/^#([a-z]+)-(\d+)$/) || [];
  const place = data.subjects.findIndex((other) => other.noun === noun);
  const entry = data.subjects[place]?.entries.find((other) => other.number === +number);
  if (!entry) return choose(null);
  if (data.subjects[place] !== subject) {
    byId("subject").selectedIndex = place;
    showSubject();
  }
  if (!matches.has(entry)) clearFilters();
  history.replaceState(null, "", hash);
  openEntry(entry);
}

// An event's cells show while it is open. Those of local tweets show for each topic with a matching tweet.
function shownCells() {
  if (subject.noun === "event") return chosen ? chosen.cells : [];
  const isFiltered = filters().any;
  return (chosen ? [chosen] : [...matches.keys()]).flatMap((entry) => {
    const isMatched = ({ topic, category }) => matches.get(entry).some((quote) => quote.topic === topic && quote.category === category);
    return isFiltered ? entry.cells.filter(isMatched) : entry.cells;
  });
}

function details(entry) {
  const quotes = matches.get(entry);
  const field = byId("category").value || byId("category").hidden ? "topic" : "category";
  const themes = tally(quotes, field).slice(0, 10).map(([name, count]) => chip(`${name} (${count})`, field, name));
  const list = make("ul", { className: "quotes" });
  const more = make("button", { className: "more", type: "button" }, "More tweets");
  const extend = () => {
    const added = quotes.slice(list.children.length, list.children.length + QUOTES_AT_ONCE).map(quoteItem);
    list.append(...added);
    more.hidden = list.children.length === quotes.length;
    return added[0];
  };
  more.onclick = () => Object.assign(extend(), { tabIndex: -1 }).focus();
  extend();
  const share = entry.quotes.length < entry.tweets && `This page holds ${entry.quotes.length} of its ${counted(entry.tweets, "tweet")}.`;
  const keywords = make("div", {}, ...entry.keywords.map((word) => chip(word, "search", word)));
  return make("div", { className: "body" }, keywords, make("div", {}, ...themes), copyLink(), list, more, share && make("small", {}, share));
}

function copyLink() {
  const button = make("button", { className: "copy", type: "button" }, "Copy link");
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(location.href);
      button.textContent = "Link copied";
    } catch {
      // Browsers keep the clipboard from pages that are framed, or not served securely.
      const field = make("input", { className: "copy", readOnly: true, value: location.href, ariaLabel: "Link" });
      button.replaceWith(field);
      field.select();
    }
  };
  return button;
}

function quoteItem(quote) {
  const notes = [quote.author, quote.when, quote.evidence && `“${quote.evidence}”`, quote.category, quote.topic];
  return make("li", {}, make("p", { dir: "auto" }, quote.text), make("small", {}, notes.filter(Boolean).join(" · ")));
}

// A button that sets a filter to a value, or clears it again.
function chip(text, filter, value) {
  const isOn = byId(filter).value === value;
  const button = make("button", { className: "chip", type: "button" }, text);
  button.setAttribute("aria-pressed", isOn);
  button.onclick = () => {
    byId(filter).value = isOn ? "" : value;
    update();
    byId(`head-${chosen?.number}`)?.focus();
  };
  return button;
}

function tally(quotes, field) {
  const counts = new Map();
  for (const quote of quotes) if (quote[field]) counts.set(quote[field], (counts.get(quote[field]) || 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

// The open entry's categories and topics, or else those of all.
function offerThemes() {
  const all = subject.entries.flatMap((entry) => entry.quotes);
  for (const [field, none] of [["category", "All categories"], ["topic", "All topics"]]) {
    const value = byId(field).value;
    const options = tally(chosen ? chosen.quotes : all, field).map(([name, count]) => new Option(`${name} (${whole(count)})`, name));
    byId(field).replaceChildren(new Option(none, ""), ...options);
    Object.assign(byId(field), { value, hidden: !all.some((quote) => quote[field]) });
  }
}

function showSubject() {
  subject = data.subjects[byId("subject").selectedIndex];
  const scales = tally(subject.entries, "scale").sort(([a], [b]) => Object.keys(SCALES).indexOf(a) - Object.keys(SCALES).indexOf(b));
  byId("extent").replaceChildren(new Option("All scales", ""), ...scales.map(([name, count]) => new Option(`${SCALES[name]} (${whole(count)})`, name)));
  byId("extent").hidden = scales.length < 2;
  byId("category").value = byId("topic").value = "";
  byId("order").value = "rank";
  byId("ranking").textContent = subject.ranking;
  document.querySelector('option[value="time"]').hidden = subject.noun !== "event";
  update();
}

function clearFilters() {
  for (const id of FILTERS) byId(id).value = "";
  timeline?.reset();
  update();
}

byId("subject").append(...data.subjects.map(({ noun }) => new Option(noun === "event" ? "Events" : "Local tweets")));
byId("subject").hidden = data.subjects.length < 2;
byId("subject").onchange = showSubject;
for (const id of [...FILTERS, "order"]) byId(id).oninput = update;
byId("reset").onclick = () => {
  clearFilters();
  byId("search").focus({ preventScroll: true });
};
byId("list").onkeydown = (event) => {
  const row = event.target.closest("#list > li");
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  if (next && event.target.matches(".head")) {
    event.preventDefault();
    next.firstChild.focus();
  } else if (event.key === "Escape" && row) {
    choose(null);
    row.firstChild.focus();
  }
};
byId("to-map").onclick = () => byId("map-box").scrollIntoView();
new IntersectionObserver((changes) => (byId("to-map").hidden = changes.at(-1).intersectionRatio > 0.3), { threshold: 0.3 }).observe(byId("map-box"));
matchMedia("(prefers-color-scheme: dark)").onchange = update;
onpopstate = () => followAddress(location.hash);
const firstAddress = location.hash;
showSubject();
followAddress(firstAddress);
