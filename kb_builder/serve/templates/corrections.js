// Saving corrections, and marking the primal sense in an entry's view.

const NUMBER_KEYS = 9;
const correctionsFile = byId("message").dataset.corrections;
const acts = new WeakMap(); // what each button does
let lastTurn = Promise.resolve();
let candidatesShown; // the promise of the chosen mention's candidates

// Keys and clicks act one after another, each on what the one before has left, however quickly they come.
function inTurn(act) {
  lastTurn = lastTurn.then(act).catch(tellFailure);
}

// While a view is being replaced, nothing should be corrected through the old one.
function disableButtons(id) {
  for (const button of byId(id).querySelectorAll("button")) button.disabled = true;
}

// An undefined `id` takes a correction back.
async function save(entry, id, place) {
  await post("corrections", { choice: { expression: entry.name, lang: entry.lang, id }, place });
  tell(id === undefined ? `Removed from ${correctionsFile}.` : `Saved in ${correctionsFile}.`);
}

// A button that its key presses too, in whichever view is shown.
function keyButton(key, attributes, text, act) {
  const button = html("button", key ? { ...attributes, "aria-keyshortcuts": key } : attributes, text);
  acts.set(button, act);
  button.onclick = () => inTurn(act);
  return button;
}

function action(key, text, act) {
  return keyButton(key, { class: "action" }, [html("kbd", {}, key), ` ${text}`], act);
}

function senseButton(place, title, act) {
  return keyButton(place < NUMBER_KEYS && String(place + 1), { class: "rank", title, "aria-label": `${place + 1}. ${title}` }, String(place + 1), act);
}

function markableEntryView(entry) {
  const mark = (id) => async () => {
    const hash = location.hash;
    await save(entry, id);
    if (hash !== location.hash) return;
    byId("entry").replaceChildren(...markableEntryView({ ...entry, marked: id }));
    document.querySelector("main").focus({ preventScroll: true });
  };
  const advice = [
    entry.marked === undefined ? "To correct this, press the primal sense's number. " : "Your mark is saved, and applies from the next build. ",
    action("0", "no primal meaning", mark(null)), " ",
    entry.marked === null && badge("marked: no primal meaning", "warn"), " ",
    entry.marked !== undefined && action("u", "undo", mark(undefined)),
  ];
  const view = entryView(entry, advice);
  const rows = entry.size > 1 ? view.flatMap((part) => [...part.querySelectorAll(".sense")]) : [];
  for (const [place, row] of rows.entries()) {
    const id = entry.senses[place].id;
    row.querySelector(".rank").replaceWith(senseButton(place, "Mark this sense as primal", mark(id)));
    if (entry.marked === id) row.querySelector(".line").append(badge("marked as primal", "warn"));
  }
  return view;
}

onKey((key, target) => {
  if (!correctionsFile || isField(target) || !/^[0-9pu]$/i.test(key)) return false;
  inTurn(async () => {
    await candidatesShown;
    const button = document.querySelector(`main > :not([hidden]) [aria-keyshortcuts="${key}" i]:enabled`);
    await acts.get(button)?.();
  });
  return true;
});
