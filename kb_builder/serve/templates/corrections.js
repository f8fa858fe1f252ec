// Saving corrections, and marking the primal sense in an entry's view.

const NUMBER_KEYS = 9;
const correctionsFile = byId("message").dataset.corrections;
let saving = Promise.resolve();

// Corrections are sent one after another, so that the last key wins. An undefined `id` takes one back.
async function save(entry, id, place) {
  const correction = { choice: { expression: entry.name, lang: entry.lang, id }, place };
  await (saving = saving.catch(() => {}).then(() => post("corrections", correction)));
  tell(id === undefined ? `Removed from ${correctionsFile}.` : `Saved in ${correctionsFile}.`);
}

// A button that its key presses too, in whichever view is shown.
function keyButton(key, attributes, text, act) {
  const button = html("button", key ? { ...attributes, "aria-keyshortcuts": key } : attributes, text);
  button.onclick = act;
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
  const buttons = isField(target) ? [] : [...document.querySelectorAll("main > :not([hidden]) [aria-keyshortcuts]")];
  const button = buttons.find((each) => each.getAttribute("aria-keyshortcuts") === key.toLowerCase());
  button?.click();
  return Boolean(button);
});
