"""The one chart style: panels, a color and a dash for each variant, and labels that always draw."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from textwrap import fill
from typing import Any, Self

import matplotlib
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from simtiles.play.forks import Shared
from simtiles.report.boards.pictures import opening_scene, png_of
from simtiles.report.boards.vectors import Art, Board
from simtiles.report.kept import Kept
from simtiles.report.palette import COLORS, GRAY
from simtiles.report.parts import Chart
from simtiles.report.view import View
from simtiles.scenario.model import Setup
from simtiles.scenario.schema import MAIN

MARKERS = "osD^vPX"
_DASHES = (
    "-",
    (0, (5, 1.5)),
    (0, (1.5, 1)),
    (0, (5, 1, 1, 1)),
    (0, (3, 3)),
    (0, (8, 2)),
    (0, (1, 2.5)),
)
_MAX_PANELS, _MAX_LABEL, _FONT = 6, 26, "DejaVu Sans"
# In inches. A phone shows the narrow one at about its true size, so that its text can be read.
NARROW, _WIDE, _DPI = 4.0, 8.6, 140
_TITLE_LETTERS = 38  # in a line of a narrow chart
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # so that a name such as $x_1$ stays text
    "font.size": 10,
    "figure.titlesize": 11,
    "figure.titleweight": "bold",
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # or each title would look for room, which is slow
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#777777",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.linewidth": 1.8,
    "lines.markersize": 4.5,
}


class Canvas:
    def __init__(self, view: View, kept: Kept, copies: int) -> None:
        """With `copies` of this process to share the work, charts wait for `drawing`."""
        self._copies = copies
        self.view, self.art = view, Art(view.game.staggered)
        self.colors = dict(zip(view.colored, COLORS, strict=False))
        self.bots = view.bots[:_MAX_PANELS]
        self._fonts, self._undrawable = _fonts_for("".join(view.levels + view.variants + view.bots))
        self._labels: dict[int, dict[str, str]] = {}
        self._exits, self._kept = ExitStack(), kept
        self._undrawn: list[tuple[Chart, Figure]] = []
        self._to_keep: dict[str, list[Chart]] = {}

    def __enter__(self) -> Self:
        self._exits.enter_context(matplotlib.rc_context())
        matplotlib.rcdefaults()  # a user's matplotlibrc must not change a report
        matplotlib.rcParams.update(_STYLE | {"font.family": self._fonts})
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def board(
        self, setup: Setup, marked: Iterable[Sequence[int]] = (), game: int | None = None
    ) -> Board:
        """Its opening, or one game's, with a frame around each marked cell."""
        scene = opening_scene(self.view.scenario, setup, game)
        return self.art.board(scene, [(row, column) for row, column in marked])

    def label(self, name: str, most: int = _MAX_LABEL) -> str:
        """A name cut to fit, yet unlike all others. A letter in no font shows as its code."""
        labels = self._labels.setdefault(most, {})
        if name not in labels:
            text = "".join(f"[{ord(c):X}]" if c in self._undrawable else c for c in name)
            most = min(most, _MAX_LABEL) * len(text) // _width(text)
            if len(text) > most:
                text = f"{text[: most // 2]}…{text[1 - most // 2 :]}"
            labels[name] = f"{text} #{len(labels) + 1}" if text in labels.values() else text
        return labels[name]

    def style(self, variant: str, markers: bool = False) -> dict[str, Any]:
        if variant not in self.colors:
            return {"color": GRAY, "linewidth": 0.6, "zorder": 1}
        place = list(self.colors).index(variant)
        marker = {"marker": MARKERS[place]} if markers else {}
        return {"color": COLORS[place], "linestyle": _DASHES[place], **marker}

    def panels(
        self,
        titles: Sequence[str],
        height: float = 1.6,
        wide: bool = False,
        columns: int = 1,
        same_scale: bool = True,
    ) -> tuple[Figure, list[Axes]]:
        rows = -(-len(titles) // columns)
        size = (_WIDE if wide else NARROW, 1.2 + height * max(rows, 1.35 if height < 2.5 else 1))
        figure = Figure(size, dpi=_DPI, layout="constrained")
        grid = figure.subplots(rows, columns, sharex=True, sharey=same_scale, squeeze=False).ravel()
        for axes, title in zip(grid, titles, strict=False):
            axes.set_title(title)
        for spare in range(len(titles), len(grid)):
            grid[spare].set_visible(False)
            grid[spare - columns].tick_params(labelbottom=True)
        return figure, list(grid[: len(titles)])

    def bot_panels(self, height: float = 1.6) -> tuple[Figure, list[Axes]]:
        return self.panels(list(map(self.heading, self.bots)), height)

    def widened(self, draw: Callable[[bool], Chart], is_long: bool) -> Chart:
        """One with a long axis is drawn wide, and again narrow for a phone."""
        chart = draw(is_long)
        chart.narrow = draw(False) if is_long else None
        return chart

    def heading(self, bot: str) -> str:
        return f"{self.label(bot)} bot" if bot in self.view.bots else self.view.who(bot)

    def each_setup(
        self, draw: Callable[[Axes, Setup], None], variants: Sequence[str] = ()
    ) -> tuple[Figure, Axes]:
        """A panel for each bot, on which each variant is drawn. The panels share their scales."""
        figure, panels = self.bot_panels()
        for axes, bot in zip(panels, self.bots, strict=True):
            for setup in self.view.setups(variants or self.view.variants, [bot]):
                draw(axes, setup)
        return figure, panels[-1]

    def legend(self, figure: Figure, entries: Iterable[tuple[str, Any]]) -> None:
        labels, handles = zip(*entries, strict=True)
        room = int(figure.get_figwidth() * 12.5 / (max(map(_width, labels)) + 8))
        figure.legend(
            handles, labels, loc="outside lower center", ncols=min(max(room, 1), len(labels))
        )

    def variant_legend(self, figure: Figure, markers: bool = False, others: bool = True) -> None:
        entries = [(self.label(v), Line2D([], [], **self.style(v, markers))) for v in self.colors]
        if others and (rest := len(self.view.variants) - len(entries)):
            entries.append((f"{rest} others", Line2D([], [], color=GRAY)))
        if len(entries) > 1:
            self.legend(figure, entries)

    def finish(
        self,
        figure: Figure,
        name: str,
        title: str,
        caption: str,
        x: str = "",
        y: str = "",
        whole: bool = False,
    ) -> Chart:
        """A chart names its level, unless it is of the `whole` pack."""
        level = "" if whole or self.view.level == MAIN else self.view.level
        heading = fill(title, round(_TITLE_LETTERS * figure.get_figwidth() / NARROW))
        figure.suptitle(heading + (level and f"\nlevel {self.label(level, 40)}"), x=0.01, ha="left")
        title += level and f", level {level}"
        x, y = (
            _with_scale(x, figure.axes[0].get_xscale()),
            _with_scale(y, figure.axes[0].get_yscale()),
        )
        for axes in figure.axes:
            spec = axes.get_subplotspec()
            if x and spec and spec.is_last_row() and axes.get_label() != "<colorbar>":
                axes.set_xlabel(x)
        if y:
            figure.supylabel(y, fontsize=10)
        if len(self.bots) < len(self.view.bots):
            caption += f" At most {len(self.bots)} of the {len(self.view.bots)} bots are shown."
        chart = Chart(name, title, caption)
        if self._copies:
            self._undrawn.append((chart, figure))
        else:
            chart.png = _picture(figure)
        return chart

    def of_the_level(self, plot: Callable[[View, "Canvas"], Iterable[Chart]]) -> list[Chart]:
        """Charts of the detailed level alone, which are the last report's if that is unchanged."""
        view = self.view
        labels = [self.label(view.level, 40), *map(self.label, (*self.bots, *self.colors))]
        looks = matplotlib.__version__, self._fonts, self.colors, labels, view.keys
        what = plot.__module__, plot.__name__, view.game.charts
        key = self._kept.key(view.setups(view.variants, view.bots), what, looks)
        if (before := self._kept.get(key)) is None:
            self._to_keep[key] = list(plot(view, self))
        else:
            self._to_keep[key] = [Chart(**c | {"png": b64decode(c["png"])}) for c in before]
        return self._to_keep[key]

    @contextmanager
    def drawing(self) -> Iterator[None]:
        """The copies draw during this block. After it, each chart has its picture, and is kept."""
        pictures = Shared([partial(_picture, figure) for _, figure in self._undrawn], self._copies)
        yield
        for (chart, _), png in zip(self._undrawn, pictures.result(), strict=True):
            chart.png = png
        for key, charts in self._to_keep.items():
            self._kept.put(key, [vars(c) | {"png": b64encode(c.png).decode()} for c in charts])


def _with_scale(label: str, scale: str) -> str:
    return label if scale == "linear" else f"{label} (log scale)".strip()


def _picture(figure: Figure) -> bytes:
    # `savefig` would draw it twice.
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    return png_of(Image.frombytes("RGBA", size, pixels))


def _width(label: str) -> int:
    return len(label) + sum(ord(letter) > 0x2E80 for letter in label)


def as_percent(axis: Any) -> None:
    axis.set_major_formatter(ticker.FuncFormatter(lambda share, _: f"{share * 100:g}%"))


def as_numbers(axis: Any, whole: bool = False) -> None:
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_locator(ticker.NullLocator())
    if axis.get_scale() == "linear":
        axis.set_major_locator(ticker.MaxNLocator(4, integer=whole, steps=[1, 2, 5, 10]))


def _fonts_for(text: str) -> tuple[list[str], set[str]]:
    """Installed fonts that between them draw the text, and the letters that none does."""
    missing, families = {letter for letter in text if not letter.isascii()}, [_FONT]
    fonts = [font for font in font_manager.fontManager.ttflist if font.style == "normal"]
    fonts.sort(
        key=lambda f: (f.name != _FONT, "Sans" not in f.name, f.weight != 400, f.name, f.fname)
    )
    for font in fonts:
        if missing and not font.name.startswith(("Last Resort", "cm", "STIX")):
            with suppress(OSError, RuntimeError):
                face = font_manager.get_font(font.fname)
                if drawn := {c for c in missing if face.scalable and face.get_char_index(ord(c))}:
                    missing -= drawn
                    families.append(font.name)
    return list(dict.fromkeys(families)), missing
