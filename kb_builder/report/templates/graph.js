// The derivation graph: trees that grow to the right, and beneath them the senses that belong to none.

const NODE = { widest: 280, narrowest: 135, height: 46, across: 52, down: 8, margins: 100 };

function senseNode(entry, place, width, position = "") {
  const sense = entry.senses[place];
  const node = html("button", {
    class: place === 0 && entry.primal ? "node primal" : "node",
    style: `width:${width}px;height:${NODE.height}px;${position}`,
    title: sense.text,
  }, rankDisc(place), html("span", { lang: entry.lang },
    sense.name && html("b", {}, sense.name),
    html("span", { class: sense.name ? "soft" : "clamp" }, sense.text || sense.id)));
  node.onclick = () => document.getElementById(`sense-${place}`).focus();
  return node;
}

// Leaves take a row each, and a parent stands midway between its first and last child.
function layOut(entry) {
  const places = [...entry.senses.keys()];
  const children = places.map((parent) => places.filter((place) => entry.senses[place].parent === parent));
  const points = new Map();
  let rows = 0;
  function put(place, depth) {
    const point = { depth };
    points.set(place, point);
    const below = children[place].filter((child) => !points.has(child)).map((child) => put(child, depth + 1));
    point.y = below.length ? (below[0] + below.at(-1)) / 2 : rows++ * (NODE.height + NODE.down);
    return point.y;
  }
  const parents = places.filter((place) => children[place].length || (place === 0 && entry.primal));
  const roots = parents.filter((place) => entry.senses[place].parent === undefined);
  // A source's own derivations may form a circle, which has no root.
  for (const place of [...roots, ...parents]) if (!points.has(place)) put(place, 0);
  return points;
}

function arrow(x1, y1, x2, y2) {
  const middle = (x1 + x2) / 2;
  return svg("path", { class: "edge", d: `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2} ${y2}`, "marker-end": "url(#head)" });
}

// Nodes narrow until the tree fits the page. A tree that still does not fit scrolls.
function trees(entry, points) {
  const levels = Math.max(...[...points.values()].map((point) => point.depth)) + 1;
  const room = document.querySelector("main").clientWidth - NODE.margins + NODE.across;
  const nodeWidth = Math.max(NODE.narrowest, Math.min(NODE.widest, room / levels - NODE.across));
  const left = (point) => point.depth * (nodeWidth + NODE.across);
  const width = left({ depth: levels }) - NODE.across;
  const height = Math.max(...[...points.values()].map((point) => point.y)) + NODE.height;
  const head = svg("marker", { id: "head", viewBox: "0 0 8 8", refY: 4, markerWidth: 5, markerHeight: 5 },
    svg("path", { d: "M0 0L8 4L0 8z" }));
  const arrows = [...points].map(([place, to]) => {
    const from = points.get(entry.senses[place].parent);
    return from && arrow(left(from) + nodeWidth, from.y + NODE.height / 2, left(to) - 8, to.y + NODE.height / 2);
  });
  const nodes = [...points].map(([place, point]) => senseNode(entry, place, nodeWidth, `left:${left(point)}px;top:${point.y}px`));
  return html("div", { class: "scroll" },
    html("div", { class: "graph", style: `width:${width}px;height:${height}px` },
      svg("svg", { width, height, "aria-hidden": "true" }, head, arrows), nodes));
}

// Most sources give no derivations, and a missing edge does not show that a sense is a mere namesake.
function graphCard(entry) {
  if (entry.senses.every((sense) => sense.parent === undefined)) return null;
  const points = layOut(entry);
  const apart = [...entry.senses.keys()].filter((place) => !points.has(place));
  return html("section", { class: "card" },
    html("h2", {}, "Derivation"),
    html("p", { class: "soft" }, "An arrow leads from a sense to one that takes its name from it."),
    trees(entry, points),
    apart.length && html("p", { class: "soft" }, "Not known to derive from a sense shown here:"),
    apart.length && html("div", { class: "namesakes" }, apart.map((place) => senseNode(entry, place, NODE.widest))));
}
