// The pieces that every view uses. Strings become text nodes, so nothing in a KB is ever read as markup.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean));
  return node;
}

function html(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function percent(share) {
  const whole = Math.round(100 * share);
  return whole === 0 && share > 0 ? "<1%" : whole === 100 && share < 1 ? ">99%" : `${whole}%`;
}

function counted(count, one, many) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

function meter(share, name) {
  return html("div", { class: "meter" },
    name && html("span", { class: "soft" }, name),
    html("span", { class: `bar ${name ?? ""}` }, html("i", { style: `width:${100 * share}%` })),
    html("b", {}, percent(share)));
}

function badge(text, kind = "") {
  return html("span", { class: `badge ${kind}` }, text);
}

function certaintyBadge(entry) {
  return entry.labelled ? badge("label", "good") : badge(percent(entry.certainty), entry.certainty < 0.6 ? "warn" : "");
}

function rankDisc(place) {
  return html("span", { class: "rank" }, String(place + 1));
}

function address(entry) {
  return `#${encodeURIComponent(entry.lang)}/${encodeURIComponent(entry.key)}`;
}

function isField(element) {
  return element.matches("input, textarea, select");
}

// `handle(key, target)` says whether it used the key. While a Chinese input method is open, the keys are its own.
function onKey(handle) {
  addEventListener("keydown", (event) => {
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (handle(event.key, event.target)) event.preventDefault();
  });
}
