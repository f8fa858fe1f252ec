// The search box, the list under it, and which view the address shows.

const MOST_RESULTS = 200;
const MOST_DOUBTS = 15;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const doubts = data.entries.filter((entry) => entry.size > 1);

function fold(text) {
  const folded = Array.from(text.normalize("NFKC"), (character) => data.folding[character] ?? character.toLowerCase());
  return folded.join("").trim().replace(/\s+/g, " ");
}

function address(entry) {
  return `#${encodeURIComponent(entry.lang)}/${encodeURIComponent(entry.key)}`;
}

// Whole names first, then names that begin with the query, then those that contain it.
function matches(query) {
  const key = fold(query);
  const closeness = (entry) => (entry.key === key || entry.name === query ? 0 : entry.key.startsWith(key) ? 1 : 2);
  return data.entries
    .filter((entry) => entry.key.includes(key) || entry.name === query)
    .sort((a, b) => closeness(a) - closeness(b) || b.size - a.size || a.key.length - b.key.length);
}

function listResults() {
  const query = byId("search").value.trim();
  const found = query ? matches(query) : doubts.length ? doubts : data.entries;
  const status = [query ? `${counted(found.length, "match", "matches")}.` : "Least certain first."];
  if (found.length > MOST_RESULTS) status.push(` Showing ${MOST_RESULTS}.`);
  if (query && data.entries.length < data.total && found[0]?.key !== fold(query)) {
    const leftOut = counted(data.total - data.entries.length, "entry", "entries");
    status.push(` This page leaves out ${leftOut}. To search them all:`, html("code", {}, lookupCommand(query)));
  }
  byId("status").replaceChildren(...status);
  byId("results").replaceChildren(...found.slice(0, MOST_RESULTS).map((entry) => html("a", { href: address(entry) },
    html("span", { lang: entry.lang }, entry.name),
    html("span", { class: "soft" }, [entry.lang, counted(entry.size, "sense", "senses")].filter(Boolean).join(" · ")),
    entry.size > 1 && certaintyBadge(entry))));
  byId("results").scrollTop = 0;
  markCurrent();
}

function markCurrent() {
  for (const link of byId("results").children) link.ariaCurrent = link.hash === location.hash ? "page" : null;
}

// An address that was typed may be in any case or script, or badly escaped, which URLSearchParams forgives.
function addressed() {
  const [lang, ...name] = location.hash.slice(1).split("/");
  const typed = new URLSearchParams(`name=${name.join("/").replace(/[+&]/g, encodeURIComponent)}`).get("name");
  const [key, inLanguage] = [fold(typed), data.entries.filter((entry) => entry.lang === lang)];
  return inLanguage.find((entry) => entry.key === typed) ?? inLanguage.find((entry) => entry.key === key);
}

function showAddress() {
  const entry = addressed();
  byId("entry").replaceChildren(...(entry ? entryView(entry) : []));
  byId("entry").hidden = !entry;
  byId("totals").hidden = Boolean(entry);
  document.title = [entry?.name, data.kb].filter(Boolean).join(" · ");
  scrollTo(0, 0);
  markCurrent();
}

// Stepping replaces the address, so that Back does not walk through every entry that was passed.
function step(by) {
  const links = [...byId("results").children];
  const next = links[links.findIndex((link) => link.hash === location.hash) + by];
  if (next) {
    location.replace(next.href);
    next.scrollIntoView({ block: "nearest" });
  }
}

function doubtRow(entry) {
  const text = (sense) => html("span", { class: "clamp", lang: entry.lang }, sense.text || sense.id);
  return html("tr", {},
    html("td", {}, html("a", { href: address(entry), lang: entry.lang }, entry.name)),
    html("td", {}, entry.labelled ? certaintyBadge(entry) : meter(entry.certainty)),
    html("td", {}, entry.primal ? text(entry.senses[0]) : badge("no primal meaning", "warn")),
    html("td", { class: "soft" }, text(entry.senses[entry.primal ? 1 : 0])));
}

byId("search").addEventListener("input", listResults);
addEventListener("hashchange", showAddress);
addEventListener("keydown", (event) => {
  // While a Chinese input method is open, Enter and the arrows choose among its candidates.
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const searching = event.target === byId("search");
  if (event.key === "/" && !searching) byId("search").select(), byId("search").focus();
  else if (event.key === "Enter" && searching) byId("results").firstChild?.click();
  else if (event.key === "ArrowDown" && event.target.closest("nav")) step(1);
  else if (event.key === "ArrowUp" && event.target.closest("nav")) step(-1);
  else return;
  event.preventDefault();
});

byId("doubts").hidden = !doubts.length;
byId("doubts").querySelector("tbody").append(...doubts.slice(0, MOST_DOUBTS).map(doubtRow));
listResults();
showAddress();
