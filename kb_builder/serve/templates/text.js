// A pasted text: its marked links, and the candidates of the chosen one. Offsets count code points, as the service does.

let shown = { text: "", mentions: [] }; // the text whose links are marked, with its language
let chosen; // one of its mentions

const linkOf = (mention) => (mention.corrected === undefined ? mention.id : mention.corrected);

function typedText() {
  return { text: byId("text").value.replace(/\p{Surrogate}/gu, "\ufffd"), lang: byId("lang")?.value || null };
}

function refill(id, ...children) {
  byId(id).replaceChildren();
  filled(byId(id), {}, children.flat());
}

function restyle(mention) {
  mention.mark.className = `${linkOf(mention) === null ? "unlinked" : ""} ${mention.corrected === undefined ? "" : "corrected"}`;
  mention.mark.title = linkOf(mention) ?? "no link";
}

function markedText(characters, mentions) {
  const marked = new DocumentFragment();
  let end = 0;
  for (const mention of mentions) {
    mention.mark = html("mark", { role: "button", tabindex: mention === mentions[0] ? 0 : -1 }, characters.slice(mention.start, mention.end).join(""));
    mention.mark.onfocus = () => mention === chosen || (candidatesShown = choose(mention).catch(tellFailure));
    restyle(mention);
    marked.append(characters.slice(end, mention.start).join(""), mention.mark);
    end = mention.end;
  }
  marked.append(characters.slice(end).join(""));
  return marked;
}

async function linkText() {
  const typed = typedText();
  const isStale = () => JSON.stringify(typed) !== JSON.stringify(typedText());
  const characters = Array.from(typed.text);
  const longest = Number(byId("text").dataset.longest);
  await pause();
  if (isStale()) return;
  const fits = characters.length <= longest;
  if (!fits) tell(`The page takes up to ${counted(longest, "character", "characters")}. Paste a part, or use primal link.`, true);
  const mentions = fits && typed.text ? await post("mentions", typed) : [];
  if (isStale()) return;
  [shown, chosen] = [{ ...typed, mentions }, undefined];
  const links = mentions.filter((mention) => mention.id !== null).length;
  byId("tally").textContent = `${counted(links, "link", "links")} among ${counted(mentions.length, "mention", "mentions")}${links < mentions.length ? "; a dotted one has none" : ""}.`;
  byId("marked").lang = typed.lang ?? "";
  byId("marked").replaceChildren(fits ? markedText(characters, mentions) : "");
  byId("linked").hidden = !fits || !typed.text.trim();
  refill("mention");
  refill("reasons");
}

function placeOf(mention) {
  return { text: shown.text, lang: shown.lang, start: mention.start, end: mention.end };
}

async function choose(mention) {
  chosen = mention;
  for (const each of shown.mentions) {
    each.mark.ariaCurrent = each === mention ? "true" : null;
    each.mark.tabIndex = each === mention ? 0 : -1;
  }
  disableButtons("mention");
  const details = await post("reasons", placeOf(mention));
  if (mention === chosen) showMention(mention, details);
}

function candidateRow(disc, isChosen, heading, text, probability) {
  return html("li", { class: isChosen ? "sense chosen" : "sense" },
    disc, html("div", {}, html("div", { class: "line" }, heading), text), probability !== null && meter(probability));
}

function showMention(mention, details) {
  const after = (saved, change) => async () => {
    await saved();
    change();
    restyle(mention);
    if (mention === chosen) showMention(mention, details), mention.mark.focus({ preventScroll: true });
  };
  const place = placeOf(mention);
  const link = (id) => after(() => save(details, id, place), () => (mention.corrected = id));
  const markPrimal = (id) => after(() => save(details, id), () => (details.marked = id));
  const current = linkOf(mention);
  const badges = (id) => [id === mention.id && badge(id === null ? "answer" : "linked", "good"), id === mention.corrected && badge("your choice", "warn")];
  const senses = details.senses.map((sense, at) => candidateRow(
    correctionsFile ? senseButton(at, "Link to this sense", link(sense.id)) : rankDisc(at),
    sense.id === current,
    [sense.name && html("b", { lang: details.lang }, sense.name), senseId(sense), ...badges(sense.id),
      sense.primal && badge("primal"), sense.id === details.marked && badge("marked as primal", "warn"),
      html("span", { class: "soft" }, `prior ${percent(sense.prior)}`)],
    senseText(details, sense), details.follows ? null : sense.probability));
  const zero = { class: "rank", title: "Give no link", "aria-label": "0. Give no link" };
  const none = candidateRow(correctionsFile ? keyButton("0", zero, "0", link(null)) : html("span", { class: "rank" }, "0"),
    current === null, [html("b", {}, "No link"), ...badges(null), html("span", { class: "soft" }, "a meaning that the KB lacks")], null, details.missing);
  const isMarked = current !== null && details.marked === current;
  const advice = correctionsFile ? ["Press a number to correct the link, or to confirm it. ",
    current !== null && senses.length > 1 && action("p", isMarked ? "unmark as primal" : "mark it as primal", markPrimal(isMarked ? undefined : current)), " ",
    mention.corrected !== undefined && action("u", "undo", link(undefined)),
  ] : ["To correct links, start the service with ", html("code", {}, "--corrections FILE"), "."];
  refill("mention",
    html("h2", {}, "Candidates for ", html("a", { href: address(details), lang: details.lang }, details.name)),
    html("p", { class: "soft" }, advice),
    html("ol", {}, senses.slice(0, NUMBER_KEYS), none, senses.slice(NUMBER_KEYS)));
  refill("reasons", reasonsView(details));
}

byId("text").addEventListener("input", linkText);
byId("lang")?.addEventListener("change", linkText);
onKey((key, target) => {
  const by = { ArrowRight: 1, ArrowLeft: -1 }[key];
  if (!by || isField(target) || byId("try").hidden) return false;
  inTurn(() => shown.mentions[shown.mentions.indexOf(chosen) + by]?.mark.focus());
  return true;
});
if (byId("text").value) linkText(); // the browser has restored it
