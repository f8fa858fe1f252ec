// Why a mention got its link: the signals of the default context model, and the words that counted.

const LEAST_EFFECT = 0.1;
const MOST_SIGNALS = 4;
const LEAST_DOUBT = 0.05;

// Signals that tell a reader the same thing are added up. One that is not listed is shown by its name.
const SIGNALS = {
  "The sentence": ["sentence"],
  "The text's topic": ["topic"],
  "Words shared with the description": ["shared_words"],
  "How common the sense seems": ["usage", "typical"],
  "Its title": ["bare_title", "in_title"],
  "Its prior": ["guessed_prior", "labelled_prior", "known_prior"],
  "How often it was labelled so": ["labels", "labels_elsewhere", "label_share", "linked_labels", "unlinked_labels", "unlinked_share"],
  "Labelled texts like this one": ["like_labels", "same_as_label", "like_unlinked", "same_as_unlinked"],
  "How well the senses suit the text": ["fit", "everyday_fit", "everyday_topic"],
  "The starting odds": ["bias", "short_list"],
  "How brief the descriptions are": ["brief"],
  "How rare the expression is": ["rarity", "phrase"],
  "Whether the entry holds the usual meaning": ["general_sense", "specialness", "listed_senses", "listed_names", "has_primal", "has_bare_title"],
  "The text's capitals": ["only_names", "lost_capital"],
  "It may be a part of a longer name": ["name_part"],
  "Whether the text is of the KB's field": ["narrow_kb", "field_words", "field_topic"],
};

function signalBars(heading, signals) {
  const effects = new Map();
  for (const [name, effect] of Object.entries(signals)) {
    const label = Object.keys(SIGNALS).find((each) => SIGNALS[each].includes(name)) ?? name.replaceAll("_", " ");
    effects.set(label, (effects.get(label) ?? 0) + effect);
  }
  const strongest = [...effects].filter(([, effect]) => Math.abs(effect) >= LEAST_EFFECT)
    .sort((a, b) => Math.abs(b[1]) - Math.abs(a[1])).slice(0, MOST_SIGNALS);
  const widest = Math.max(3, ...strongest.map(([, effect]) => Math.abs(effect)));
  return strongest.length && [html("h3", {}, heading), html("div", { class: "signals" }, strongest.flatMap(([label, effect]) => [
    html("span", {}, label),
    html("span", { class: effect < 0 ? "bar against" : "bar" }, html("i", { style: `width:${(100 * Math.abs(effect)) / widest}%` })),
    html("b", {}, `${effect < 0 ? "−" : "+"}${Math.abs(effect).toFixed(1)}`)]))];
}

function verdict({ id, follows, senses, missing, threshold, reasons }) {
  if (follows) return "The text defines this name, or gives it in full, and it follows that link.";
  if (id === null && missing >= senses[0].probability) return "No link, since a meaning that the KB lacks is likelier than any sense.";
  if (id === null && senses[0].probability < threshold) return `No link, since no sense reaches the threshold of ${percent(threshold)}.`;
  if (id === null) return "No link, since the likeliest sense may not be linked here.";
  if (!reasons) return "The likeliest sense wins. Only the context model fast gives its reasons.";
  if (!Object.keys(reasons.link).length) return "The text has no other words, so the prior decides.";
  return "What each signal adds to the log-odds.";
}

function reasonsView(mention) {
  const { sense = {}, link = {}, words = [] } = mention.reasons ?? {};
  const isInDoubt = mention.senses.length === 1 || mention.missing >= LEAST_DOUBT;
  return [
    html("h2", {}, "Why"),
    html("p", { class: "soft" }, verdict(mention)),
    words.length && html("p", { id: "words" }, "The words that counted: ",
      html("b", { lang: mention.lang }, [...new Set(words.map(({ word }) => word))].join(", "))),
    signalBars("For sense 1 against sense 2", sense),
    isInDoubt && signalBars("For a link against none", link),
  ];
}
