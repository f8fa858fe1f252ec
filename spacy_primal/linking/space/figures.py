"""The paper's two figures, as SVG: the dendrogram around a word, and the distances with their threshold."""

from difflib import get_close_matches
from html import escape

import numpy as np

from spacy_primal.errors import PrimalError
from spacy_primal.linking.space.space import Space
from spacy_primal.linking.space.threshold import GRID, smooth_density
from spacy_primal.text import expression_key

_WIDTH, _ROW = 720, 24
_HALO = 'stroke="#fff" stroke-width="3" paint-order="stroke"'
_INK, _GREY, _FAINT, _BLUE, _RED = "#222", "#666", "#e4e4e4", "#1f66b3", "#c0392b"


def _text(x: float, y: float, text: str, colour: str = _INK, anchor: str = "start", size: int = 13) -> str:
    style = f'fill="{colour}" text-anchor="{anchor}" font-size="{size}" {_HALO}'
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(text)}</text>'


def _line(points: list[tuple[float, float]], colour: str, width: float = 1.5, dashes: str = "none") -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    style = f'fill="none" stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}"'
    return f'<polyline points="{path}" {style}/>'


def _figure(title: str, caption: str, height: int, parts: list[str]) -> str:
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" width="{_WIDTH}" '
            f'height="{height}" font-family="sans-serif" role="img">',
            f"<title>{escape(title)}</title>",
            '<rect width="100%" height="100%" fill="#fff"/>',
            _text(20, 28, title, size=16),
            _text(20, 48, caption, _GREY, size=12),
            *parts,
            "</svg>\n",
        ]
    )


def dendrogram_figure(space: Space, word: str, size: int = 20) -> str:
    """The largest subtree that holds a word and has at most `size` words, with the weight of each merge (Figure 1)."""
    if (key := expression_key(word)) not in space.words:
        others = get_close_matches(key, space.words, 5, 0.5) or space.words[:5]
        raise PrimalError(f'"{word}" is not among the space\'s one-sense words.\nTry one of {", ".join(others)}.')
    tree, own = space.dendrogram, space.words.index(key)
    path = tree.ancestors(own)
    top = max((node for node in path if tree.count(node) <= size), default=path[0])
    pending, nodes = [top], []
    while pending:
        nodes.append(node := pending.pop())
        if tree.count(node) <= size or node == top:  # a word that joins a large node is drawn beside that node
            pending += reversed(tree.children(node))
    rows = [node for node in nodes if not set(tree.children(node)).intersection(nodes)]
    # Weights crowd into a narrow range, so the axis starts a little below the lightest merge, not at 0.
    weights = [tree.weight(node) for node in nodes if node not in rows]
    span = max(max(weights) - min(weights), 1e-6)

    left, parts = 190.0, []
    places = {node: (left, 80.0 + _ROW * row) for row, node in enumerate(rows)}
    colours = {
        node: _BLUE if (space.cluster_of[tree.leaves(node)] == space.cluster_of[own]).all() else _GREY for node in nodes
    }
    for node, (x, y) in places.items():
        label = space.words[node] if node < tree.size else f"({tree.count(node):,} words)"
        parts.append(_text(x - 8, y + 5, label, _RED if node == own else colours[node], "end", 14))
    for node in sorted(set(nodes) - set(rows)):
        upper, lower = (places[child] for child in tree.children(node))
        x = left + 30 + (_WIDTH - left - 100) * (tree.weight(node) - min(weights)) / span
        places[node] = x, y = x, (upper[1] + lower[1]) / 2
        parts.insert(0, _line([upper, (x, upper[1]), (x, lower[1]), lower], colours[node]))  # under the labels
        parts.append(_text(x + 4, y - 4, f"{tree.weight(node):.3f}", _INK, size=10))
    caption = "Each merge is marked with the distance between its two parts. Blue: the word's own sense cluster."
    return _figure(f"The dendrogram around {key}", caption, 85 + _ROW * len(rows), parts)


def distance_figure(space: Space) -> str:
    """How far the corpus's contexts lie from their own words' clusters, and the threshold taken from it (Figure 2)."""
    left, right, top, bottom = 70, _WIDTH - 30, 85, 385
    distances = space.own_distances
    end = float(np.ceil(max(distances[-1], 1) * 5) / 5)
    shown = np.flatnonzero(end >= GRID)[::4]

    def point(distance: float, share: float) -> tuple[float, float]:
        return left + (right - left) * distance / end, bottom - (bottom - top) * share

    parts = []
    for share in (0, 0.25, 0.5, 0.75, 1):
        parts.append(_line([point(0, share), point(end, share)], _FAINT, 1))
        parts.append(_text(left - 8, point(0, share)[1] + 4, f"{share:.0%}", _GREY, "end", 12))
    for tick in np.arange(0, end + 0.01, 0.2).tolist():
        parts.append(_text(point(tick, 0)[0], bottom + 18, f"{tick:.1f}", _GREY, "middle", 12))
    parts.append(
        _text((left + right) / 2, bottom + 40, "Distance between a context and its word's cluster", _INK, "middle")
    )

    density = smooth_density(distances)
    within = np.searchsorted(distances, GRID, "right") / len(distances)
    curves = [
        ("Share of contexts within the distance", within, _BLUE),
        ("Its slope, smoothed (peak = 100%)", density / density.max(), _GREY),
    ]
    for row, (name, shares, colour) in enumerate(curves):
        parts.append(_line(list(map(point, GRID[shown], shares[shown])), colour, 2 - row))
        parts.append(_text(left + 10, top + 20 + 18 * row, name, colour, size=12))
    parts.append(_line([point(space.threshold, 0), point(space.threshold, 1)], _RED, dashes="5 4"))
    parts.append(_text(point(space.threshold, 1)[0], top - 6, f"Threshold {space.threshold}", _RED, "middle", 12))
    caption = f"{len(distances):,} occurrences of one-sense words. The threshold is the curve's inflection point."
    return _figure("Distances in the corpus", caption, bottom + 55, parts)
