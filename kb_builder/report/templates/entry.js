// One entry: its senses with their bars, its derivation graph, and the models' votes.

function entityLists(entry, sense) {
  const lists = Object.entries({ Aliases: sense.aliases, Types: sense.types, Broader: sense.broader }).filter(([, texts]) => texts);
  return lists.length && html("dl", { class: "entity" }, lists.map(([heading, texts]) => html("div", {},
    html("dt", { class: "soft" }, heading),
    texts.map((text) => html("dd", { lang: entry.lang }, text)))));
}

function senseId(sense) {
  const id = html("code", {}, sense.id);
  return /^https?:\/\//.test(sense.iri) ? html("a", { href: sense.iri, target: "_blank", rel: "noreferrer" }, id) : id;
}

function senseText(entry, sense) {
  return sense.text ? html("p", { lang: entry.lang }, sense.text) : html("p", { class: "soft" }, "No description.");
}

function senseRow(entry, sense, place) {
  const isPrimal = place === 0 && entry.primal;
  return html("li", { id: `sense-${place}`, class: isPrimal ? "sense primal" : "sense", tabindex: -1 },
    rankDisc(place),
    html("div", {},
      html("div", { class: "line" },
        sense.name && html("b", { lang: entry.lang }, sense.name),
        senseId(sense),
        isPrimal && badge("primal", "good"),
        sense.parent !== undefined && badge(`from ${sense.parent + 1}`),
        sense.count !== undefined && html("span", { class: "soft" }, counted(sense.count, "mention", "mentions"))),
      senseText(entry, sense),
      entityLists(entry, sense)),
    html("div", {}, meter(sense.score, "score"), meter(sense.prior, "prior")));
}

function sensesCard(entry) {
  const more = entry.size - entry.senses.length;
  return html("section", { class: "card" },
    html("h2", {}, "Senses"),
    html("p", { class: "soft" },
      "Score: the chance that this is the primal meaning, if there is one. Prior: the chance that a mention means it."),
    html("ol", {}, entry.senses.map((sense, place) => senseRow(entry, sense, place))),
    more && html("p", { class: "notice" }, `${counted(more, "more sense is", "more senses are")} left out. `,
      html("code", {}, lookupCommand(entry.name, entry.lang)), " lists them all."));
}

function votesCard(entry) {
  const cell = (place) => (vote, member) => html("td", { class: "vote", "data-heading": entry.choices[member][0] },
    vote !== null && html("span", { class: entry.choices[member][1] === place + 1 ? "chosen" : "" }, percent(vote)));
  return html("section", { class: "card" },
    html("h2", {}, "Each model's vote"),
    html("p", { class: "soft" }, "The score that each would give alone. Its choice is shaded."),
    html("div", { class: "scroll" }, html("table", { id: "votes" },
      html("thead", {}, html("tr", {}, html("th", {}, "Sense"), entry.choices.map(([name]) => html("th", { class: "vote" }, name)))),
      html("tbody", {}, entry.senses.map((sense, place) => html("tr", {},
        html("th", { lang: entry.lang }, html("span", { class: "clamp" }, `${place + 1}. ${sense.name ?? sense.text}`)),
        sense.votes.map(cell(place))))))));
}

function sheetAdvice() {
  return ["To correct this, write a sheet with ", html("code", {}, "primal review"), ", mark the primal sense in it, and build with ",
    html("code", {}, "--labels"), ". Or mark it with one key, in ", html("code", {}, "primal serve --corrections FILE"), "."];
}

// `advice` says how to correct the entry.
function entryView(entry, advice) {
  const several = entry.size > 1;
  return [
    html("header", {},
      html("div", { class: "line" },
        html("h1", { lang: entry.lang }, entry.name),
        entry.lang && badge(entry.lang),
        !entry.primal && badge("no primal meaning", "warn")),
      html("p", { class: "soft" }, entry.verdict, several && !entry.labelled && ` Certainty: ${percent(entry.certainty)}.`),
      several && html("p", { class: "soft", id: "advice" }, advice)),
    sensesCard(entry),
    several && graphCard(entry),
    entry.choices.length && votesCard(entry),
  ].filter(Boolean);
}

function missingView(lang, name, alike, notes = []) {
  const links = alike.slice(0, 5).flatMap((entry, place) => [place ? ", " : " Did you mean ",
    html("a", { href: address(entry), lang: entry.lang }, entry.name), entry.lang && ` (${entry.lang})`]);
  return [html("p", { class: "notice", role: "alert" },
    `There is no entry “${name || lang}”${name && lang && ` in the language “${lang}”`} here.`, links, links.length && "?", notes)];
}

// Single quotes keep a name as text in a POSIX shell, and `--` keeps it from being read as an option.
function lookupCommand(expression, lang) {
  const quoted = (text) => (/^[\p{L}\p{N}._-]+$/u.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
  const names = [data.kb, expression];
  const start = ["primal lookup", lang && `--lang ${quoted(lang)}`, names.some((name) => name.startsWith("-")) && "--"];
  return [...start.filter(Boolean), ...names.map(quoted)].join(" ");
}
