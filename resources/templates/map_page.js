// The page: filters, the list of results, and how they tie in with the map and the timeline.

const QUOTES_AT_ONCE = 20;
const data = JSON.parse(byId("data").textContent);
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const ORDERS = {
  rank: (a, b) => a.number - b.number,
  size: (a, b) => b.tweets - a.tweets,
  time: (a, b) => a.start - b.start,
  name: (a, b) => a.label.replace("#", "").localeCompare(b.label.replace("#", "")),
};

for (const entry of data.subjects.flatMap((subject) => subject.entries)) {
  entry.words = folded([entry.label, ...entry.keywords].join(" "));
  entry.quotes = entry.quotes.map(([text, time, when, author, evidence, topic, category]) => {
    const words = folded([text, author, evidence, topic, category].join(" "));
    return { text, time, when, author, evidence, topic, category, words };
  });
}

let subject = data.subjects[0];
let matches = new Map(); // the entries that pass the filters, each with its quotes that do
let chosen = null;
const timeline = data.timeline && new Timeline(data.timeline, update);
const map = new AtlasMap(data, (entry) => {
  choose(entry || null);
  if (entry) byId(`head-${entry.number}`).parentElement.scrollIntoView({ block: "nearest" });
});

function matchingQuotes(entry, terms, category, topic, period) {
  const isEvent = subject.noun === "event";
  if (period && isEvent && (entry.end < period[0] || entry.start >= period[1])) return null;
  // A region's own phrases must not let all of its tweets through.
  const own = isEvent ? entry.words : folded(entry.label);
  const wanted = terms.filter((term) => !own.includes(term));
  const timed = period && !isEvent;
  const quotes = entry.quotes.filter(
    (quote) =>
      wanted.every((term) => quote.words.includes(term)) &&
      (!category || quote.category === category) &&
      (!topic || quote.topic === topic) &&
      (!timed || (quote.time >= period[0] && quote.time < period[1])),
  );
  return quotes.length || !(wanted.length || category || topic || timed) ? quotes : null;
}

function update() {
  const terms = folded(byId("search").value).split(/\s+/).filter(Boolean);
  const filters = [terms, byId("category").value, byId("topic").value, timeline?.period];
  matches = new Map(
    [...subject.entries]
      .sort(ORDERS[byId("order").value])
      .map((entry) => [entry, matchingQuotes(entry, ...filters)])
      .filter(([, quotes]) => quotes),
  );
  const isFiltered = Boolean(terms.length || filters.slice(1).some(Boolean));
  const held = counted(subject.entries.length, subject.noun);
  const rest = subject.total > subject.entries.length ? ` (the top of ${whole(subject.total)})` : "";
  byId("count").textContent = (isFiltered ? `${whole(matches.size)} of ${held}` : held) + rest;
  byId("reset").hidden = !isFiltered;
  byId("list").replaceChildren(...[...matches.keys()].map((entry) => item(entry, isFiltered)));
  choose(matches.has(chosen) ? chosen : null);
}

function item(entry, isFiltered) {
  const badge = make("span", { className: "badge" }, String(entry.number));
  badge.style.background = entry.colour;
  const found = isFiltered && matches.get(entry).length < entry.quotes.length;
  const lines = [
    entry.when || entry.keywords.join(", "),
    entry.size + (found ? ` · ${whole(matches.get(entry).length)} matching` : ""),
  ];
  const text = make("span", {}, make("b", { dir: "auto" }, entry.label), ...lines.map((line) => make("small", {}, line)));
  const head = make("button", { className: "head", id: `head-${entry.number}`, type: "button" }, badge, text);
  head.setAttribute("aria-expanded", false);
  head.onclick = () => {
    choose(entry === chosen ? null : entry);
    if (chosen) map.approach(entry, subject.noun === "event" ? 4 : 2);
    head.scrollIntoView({ block: "nearest" });
  };
  return make("li", {}, head);
}

function choose(entry) {
  chosen = entry;
  document.querySelector(".body")?.remove();
  document.querySelector('[aria-expanded="true"]')?.setAttribute("aria-expanded", false);
  if (entry) {
    const head = byId(`head-${entry.number}`);
    head.setAttribute("aria-expanded", true);
    head.after(details(entry));
  }
  map.show([...matches.keys()], entry, subject);
  timeline?.show(entry ? [entry] : [...matches.keys()].sort(ORDERS.rank));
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
  const keywords = entry.keywords.map((word) => chip(word, "search", word));
  return make("div", { className: "body" }, make("div", {}, ...keywords), make("div", {}, ...themes), list, more, share && make("small", {}, share));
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

function showSubject() {
  subject = data.subjects[byId("subject").selectedIndex];
  const quotes = subject.entries.flatMap((entry) => entry.quotes);
  for (const [field, all] of [["category", "All categories"], ["topic", "All topics"]]) {
    const options = tally(quotes, field).map(([name, count]) => new Option(`${name} (${whole(count)})`, name));
    byId(field).replaceChildren(new Option(all, ""), ...options);
    byId(field).hidden = !options.length;
  }
  byId("order").value = "rank";
  document.querySelector('option[value="time"]').hidden = subject.noun !== "event";
  update();
}

byId("subject").append(...data.subjects.map(({ noun }) => new Option(noun === "event" ? "Events" : "Local tweets")));
byId("subject").hidden = data.subjects.length < 2;
byId("subject").onchange = showSubject;
for (const id of ["search", "category", "topic", "order"]) byId(id).oninput = update;
byId("reset").onclick = () => {
  for (const id of ["search", "category", "topic"]) byId(id).value = "";
  timeline?.reset();
  update();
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
matchMedia("(prefers-color-scheme: dark)").onchange = update;
showSubject();
