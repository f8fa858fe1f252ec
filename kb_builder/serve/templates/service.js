// The page's source of entries: the service. Addresses are relative, so that it may be mounted under any path.

const SECONDS_SHOWN = 4;
const TYPING_PAUSE_MS = 150;
let messageTimer;

// A failure stays until the next message.
function tell(text, hasFailed = false) {
  clearTimeout(messageTimer);
  byId("message").textContent = text;
  byId("message").className = hasFailed ? "failed" : "";
  if (!hasFailed) messageTimer = setTimeout(() => tell(""), 1000 * SECONDS_SHOWN);
}

async function call(path, options) {
  const response = await fetch(`page/${path}`, options).catch(() => {
    throw new Error("The service does not answer. Is primal serve still running?");
  });
  const value = await response.json();
  if (!response.ok) throw new Error(value.detail);
  if (byId("message").className) tell("");
  return value;
}

const get = (path, parameters) => call(`${path}?${new URLSearchParams(parameters)}`);
const post = (path, value) => call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(value) });
const pause = () => new Promise((resume) => setTimeout(resume, TYPING_PAUSE_MS));

const tellFailure = (error) => tell(error.message, true);

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  tellFailure(event.reason);
});

const source = {
  views: { "": byId("try"), totals: byId("totals") },

  async search(query) {
    if (query) await pause();
    if (query && query !== byId("search").value.trim()) return { entries: [], status: [] }; // the user has typed on
    const { entries, near, more } = await get("search", { query });
    const count = more ? `The first ${entries.length} matches.` : `${counted(entries.length, "match", "matches")}.`;
    return { entries, status: [!query ? "Least certain first." : near && entries.length ? "No match. Names like it:" : count] };
  },

  async entryView(lang, name) {
    disableButtons("entry");
    const entry = await get("entry", { lang, name });
    if (entry) return correctionsFile ? markableEntryView(entry) : entryView(entry, sheetAdvice());
    return missingView(lang, name, (await get("search", { query: name || lang })).entries);
  },
};
