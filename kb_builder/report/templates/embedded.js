// A report's source of entries: those that the page itself holds.

const MOST_RESULTS = 200;

function fold(text) {
  const folded = Array.from(text.normalize("NFKC"), (character) => data.folding[character] ?? character.toLowerCase());
  return folded.join("").trim().replace(/\s+/g, " ");
}

function plain(key) {
  return key.replace(/[^\0-\x7f]/gu, (character) => data.plain[character] ?? character);
}

// Whole names first, and of those the exact spelling; then names that begin with the query; then those that contain it.
function matches(query) {
  const key = fold(query);
  const bare = plain(key);
  const closeness = (entry) =>
    entry.key === key || entry.name === query ? 0 : entry.plain === bare ? 1 : entry.plain.startsWith(bare) ? 2 : 3;
  return data.entries
    .filter((entry) => entry.plain.includes(bare) || entry.name === query)
    .sort((a, b) => closeness(a) - closeness(b) || b.size - a.size || a.key.length - b.key.length);
}

function leftOut(expression) {
  if (data.entries.length === data.total) return [];
  const entries = counted(data.total - data.entries.length, "entry", "entries");
  return [` This page leaves out ${entries}. To search them all: `, html("code", {}, lookupCommand(expression))];
}

for (const entry of data.entries) entry.plain = plain(entry.key);

const source = {
  views: { "": byId("totals") },

  search(query) {
    const doubts = data.entries.filter((entry) => entry.size > 1);
    const found = query ? matches(query) : doubts.length ? doubts : data.entries;
    const status = [query ? `${counted(found.length, "match", "matches")}.` : "Least certain first."];
    if (found.length > MOST_RESULTS) status.push(` Showing ${MOST_RESULTS}.`);
    if (query && found[0]?.key !== fold(query)) status.push(...leftOut(query));
    return { entries: found.slice(0, MOST_RESULTS), status };
  },

  entryView(lang, name) {
    const inLanguage = data.entries.filter((entry) => entry.lang === lang);
    const entry = inLanguage.find((each) => each.key === name) ?? inLanguage.find((each) => each.key === fold(name));
    return entry ? entryView(entry, sheetAdvice()) : missingView(lang, name, matches(name || lang), leftOut(name || lang));
  },
};
