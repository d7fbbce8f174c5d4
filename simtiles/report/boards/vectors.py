"""Boards in a page. Each look is an SVG marker, and a layer is a line through its cells.

So a board takes under a kilobyte and a few nodes, and is sharp at any size.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from markupsafe import Markup, escape

from simtiles.core.scene import Look, Scene
from simtiles.core.text import Cell, Memo
from simtiles.report.boards.layers import extent, layers, legend, looks_of, pitch_of, place_of
from simtiles.report.boards.shapes import Stroke, strokes

Legend = list[tuple[int, str]]  # markers, and their meanings
_POINTS = Memo(lambda place: f"{place[0]:g},{place[1]:g}")


@dataclass(frozen=True)
class Board:
    number: int
    axes: int  # the number of its row and column numbers
    width: float
    height: float
    legend: Legend


class Art:
    """All that a page's boards share."""

    def __init__(self, staggered: bool) -> None:
        self.staggered = staggered
        self._markers: dict[Look, int] = {}
        self._groups: dict[str, int] = {}
        self._axes = Memo(lambda size: self._new_axes(*size))

    def marker(self, look: Look) -> int:
        return self._markers.setdefault(look, len(self._markers))

    def legend(self, looks: Iterable[Look]) -> Legend:
        return [(self.marker(look), words) for look, words in legend(looks)]

    def board(self, scene: Scene, marked: Collection[Cell] = ()) -> Board:
        parts = [_through(f"m{self.marker(look)}", places) for look, places in layers(scene)]
        if marked:
            parts.append(_through("mark", [place_of(scene, *c) for c in marked]))
        width, height = extent(scene)
        axes = self.axes(len(scene.rows), int(width))
        return Board(self._group(parts), axes, width, height, self.legend(looks_of(scene)))

    def axes(self, rows: int, columns: int) -> int:
        return int(self._axes[rows, columns])

    def _new_axes(self, rows: int, columns: int) -> int:
        step, pitch = 1 + max(rows, columns) // 21, pitch_of(self.staggered)
        labels = [(column + 0.5, -0.14, column) for column in range(0, columns, step)]
        labels += [(-0.3, row * pitch + 0.62, row) for row in range(0, rows, step)]
        return self._group(f'<text x="{x:g}" y="{y:g}">{n}</text>' for x, y, n in labels)

    def _group(self, parts: Iterable[str]) -> int:
        return self._groups.setdefault("".join(parts), len(self._groups))

    def definitions(self) -> Markup:
        parts = [
            f'<marker id=m{number} viewBox="0 0 100 100" markerWidth=1 markerHeight=1 '
            f"markerUnits=userSpaceOnUse>{''.join(map(_svg, strokes(look)))}</marker>"
            for look, number in self._markers.items()
        ]
        parts += [f"<g id=b{number}>{group}</g>" for group, number in self._groups.items()]
        return Markup("\n".join(parts))

    def style(self) -> Markup:
        return Markup("".join(f".m{n}{{marker:url(#m{n})}}" for n in self._markers.values()))


def _through(kind: str, places: list[tuple[float, float]]) -> str:
    points = " ".join(map(_POINTS.__getitem__, places))
    return f'<polyline class={kind} points="{points}"/>'


def _svg(stroke: Stroke) -> str:
    points = [round(each, 1) for each in stroke.points]
    paint = f'fill="{escape(stroke.fill) or "none"}"'
    if stroke.edge:
        paint += f' stroke="{escape(stroke.edge)}" stroke-width="{stroke.width:g}"'
    if stroke.kind == "text":
        x, y = points[0], points[1] + 0.35 * stroke.size
        start = f'<text x="{x:g}" y="{y:g}" font-size="{stroke.size:.3g}" {paint}>'
        return f"{start}{escape(stroke.text)}</text>"
    if stroke.kind == "box":
        left, right, top, bottom = *sorted(points[::2]), *sorted(points[1::2])
        size = f'width="{right - left:g}" height="{bottom - top:g}" rx="{stroke.size:g}"'
        return f'<rect x="{left:g}" y="{top:g}" {size} {paint}/>'
    tag = "polygon" if stroke.kind == "polygon" else "polyline"
    return f'<{tag} points="{" ".join(f"{each:g}" for each in points)}" {paint}/>'
