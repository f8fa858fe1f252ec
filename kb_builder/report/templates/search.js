// The search box, the list under it, and which view the address shows. `source` gives, at once or as promises:
//   views                   the elements of the views that are no entry, by their addresses
//   search(query)           { entries, status }; for no query, the least certain entries
//   entryView(lang, name)   the elements that show an entry, or say that there is none

const MOST_DOUBTS = 15;
const resultLinks = () => [...byId("results").children];
let listing; // the promise of the list for the latest query
let hasStepped = false; // whether the arrows have chosen an entry from that list

async function listResults() {
  const query = byId("search").value.trim();
  const { entries, status } = await source.search(query);
  if (query !== byId("search").value.trim()) return;
  byId("status").replaceChildren(...status);
  byId("results").replaceChildren(...entries.map((entry) => html("a", { href: address(entry) },
    html("span", { lang: entry.lang }, entry.name),
    html("span", { class: "soft" }, [entry.lang, counted(entry.size, "sense", "senses")].filter(Boolean).join(" · ")),
    entry.size > 1 && certaintyBadge(entry))));
  byId("results").scrollTop = 0;
  markCurrent();
}

// The list is one stop for Tab: its current entry, or else its first.
function markCurrent() {
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === location.hash ? "page" : null;
  const stop = byId("results").querySelector("[aria-current]") ?? resultLinks()[0];
  for (const link of resultLinks()) link.tabIndex = link === stop ? 0 : -1;
}

// An address that was typed may be badly escaped, which URLSearchParams forgives.
function unescaped(text) {
  return new URLSearchParams(`text=${text.replace(/[+&]/g, encodeURIComponent)}`).get("text");
}

async function showAddress() {
  const hash = location.hash;
  const [lang, ...name] = hash.slice(1).split("/").map(unescaped);
  const view = Object.hasOwn(source.views, hash.slice(1)) ? source.views[hash.slice(1)] : byId("entry");
  const elements = view === byId("entry") ? await source.entryView(lang, name.join("/")) : [];
  if (hash !== location.hash) return;
  byId("entry").replaceChildren(...elements);
  for (const each of [byId("entry"), ...Object.values(source.views)]) each.hidden = each !== view;
  document.title = [byId("entry").querySelector("h1")?.textContent, data.kb].filter(Boolean).join(" · ");
  scrollTo(0, 0);
  markCurrent();
}

// A run of steps is one stop for Back, which then leads to where the run began.
async function step(by) {
  await listing;
  const links = resultLinks();
  const next = links[links.findIndex((link) => link.hash === location.hash) + by];
  if (!next) return;
  history[history.state?.stepped ? "replaceState" : "pushState"]({ stepped: true }, "", next.href);
  hasStepped = true;
  if (links.includes(document.activeElement)) next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest" });
  showAddress();
}

async function enter(link) {
  await listing;
  link ??= resultLinks().find((each) => hasStepped && each.hash === location.hash) ?? resultLinks()[0];
  if (!link) return;
  link.click();
  document.querySelector("main").focus({ preventScroll: true });
}

function doubtRow(entry) {
  const text = (sense) => html("span", { class: "clamp", lang: entry.lang }, sense.text || sense.id);
  return html("tr", {},
    html("th", {}, html("a", { href: address(entry), lang: entry.lang }, entry.name)),
    html("td", { "data-heading": "Certainty" }, html("div", {}, entry.labelled ? certaintyBadge(entry) : meter(entry.certainty))),
    html("td", { "data-heading": "Verdict" }, html("div", {}, entry.primal ? text(entry.senses[0]) : badge("no primal meaning", "warn"))),
    html("td", { "data-heading": "Next choice", class: "soft" }, text(entry.senses[entry.primal ? 1 : 0])));
}

async function listDoubts() {
  const doubts = (await source.search("")).entries.filter((entry) => entry.size > 1).slice(0, MOST_DOUBTS);
  byId("doubts").hidden = !doubts.length;
  byId("doubts").querySelector("tbody").append(...doubts.map(doubtRow));
}

byId("search").addEventListener("input", () => {
  hasStepped = false;
  listing = listResults();
});
addEventListener("hashchange", showAddress);
onKey((key, target) => {
  const isInList = byId("results").contains(target);
  const isSearching = isInList || target === byId("search");
  if (key === "/" && !isField(target)) byId("search").select(), byId("search").focus();
  else if (key === "Enter" && isSearching) enter(isInList ? target : null);
  else if (key === "ArrowDown" && isSearching) step(1);
  else if (key === "ArrowUp" && isSearching) step(-1);
  else return false;
  return true;
});

listing = listResults();
listDoubts();
showAddress();
