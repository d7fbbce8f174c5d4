"""The sections of a journey's report."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle
from typing import Any

from matplotlib.lines import Line2D

from simtiles.report.canvas import MARKERS, Canvas, as_numbers, as_percent
from simtiles.report.charts.axes import MOST_NARROW, column, ticks
from simtiles.report.palette import COLORS
from simtiles.report.parts import Chart, Section, Table
from simtiles.report.view import MAX_COLORED
from simtiles.scenario.journey import Journey
from simtiles.scenario.values import write_value
from simtiles.studies.journey.answers import LABELS, by_place, in_use, stalls_by_day
from simtiles.studies.journey.view import JourneyView

_MOST_ROWS, _MOST_MARKED = 150, 40
_SHARES = ("passed", "stalled", "playing", "finished")


def sections(journeys: JourneyView, canvas: Canvas) -> Iterator[Section]:
    levels = journeys.levels
    days, variants = journeys.days, list(journeys.variations)[:MAX_COLORED]

    def section(
        title: str,
        intro: str,
        name: str,
        places: Sequence[str] | range,
        drawn: list[str],
        listed: list[str],
    ) -> Section:
        shown = places[:: -(-len(places) // _MOST_ROWS)]
        tables = [
            by_place(journeys, variant, shown, listed, bot)
            for variant in variants
            for bot in ("", *journeys.kinds)
            if journeys.row_at(places[0], variant, in_use(journeys, listed)[0], bot)
        ]
        draw = partial(_chart, journeys, canvas, name, title, places, in_use(journeys, drawn))
        chart = canvas.widened(
            draw, len(places) > (MOST_NARROW if places is levels else _MOST_MARKED)
        )
        intro += " The tables have some of the rows; the folder's CSV files have all." * (
            shown != places
        )
        is_main = name in ("funnel", "days")
        return Section(title, intro, [], [chart], tables, folded=True, apart=not is_main)

    yield section(
        "Level by level",
        "Shares are of all players. Those who stall at a level quit there, or are still on it at "
        "the end. Attempts are averaged over all players, with those who never get there.",
        "funnel", levels, ["passed", "stalled"],
        ["reached", "passed", "stalled", "quit", "attempts"],
    )  # fmt: skip
    yield section(
        "Day by day",
        "At the end of each day, as shares of all players.",
        "days", days, ["playing", "finished"], ["playing", "finished", "quit", "levels_passed"],
    )  # fmt: skip
    if levels[1:] and journeys.stalls:
        shown = days[:: -(-len(days) // _MOST_ROWS)]
        first, *others = (stalls_by_day(journeys, variant, shown) for variant in variants)
        intro = "The levels that players have reached and not passed by the end of each day, "
        intro += "with those who quit there. journey_stalls.csv has more."
        yield Section("Stalls on each day", intro, [first], details=others, folded=True)
    if journeys.has("lives"):
        lives = ["lives_at_start", "lives_at_end"]
        yield section("Lives over time", "Among those who still play.", "lives", days, lives, lives)
        intro, out = "The times that a loss takes a player's last life.", ["out_of_lives"]
        yield section("Where lives run out", intro, "out_of_lives", levels, out, out)
    if journeys.has("offer"):
        offers = ["offers", "offers_that_would_win", "offers_taken", "offers_won"]
        intro = "For each player. Nothing here is a claim about revenue."
        yield section("Offers of more moves", intro, "offers", levels, offers[:2], offers)
    yield Section("The journey's settings", tables=[_settings(journeys)], apart=True)


def _chart(
    journeys: JourneyView,
    canvas: Canvas,
    name: str,
    title: str,
    places: Sequence[str] | range,
    metrics: list[str],
    wide: bool,
) -> Chart:
    figure, panels = canvas.panels(
        [LABELS[metric] for metric in metrics], 1.5, wide, same_scale=False
    )
    variants = list(journeys.variations)[:MAX_COLORED]
    # A name keeps the color that the run's other charts give it, and no other name takes that.
    free = cycle([color for color in COLORS if color not in canvas.colors.values()])
    colors = [canvas.colors.get(variant) or next(free) for variant in variants]
    if len(set(colors)) < len(colors):  # there are too few to go round
        colors = list(COLORS)
    styles: list[dict[str, Any]] = [
        {"color": color, "marker": marker if len(places) <= _MOST_MARKED else ""}
        for color, marker in zip(colors, MARKERS, strict=False)
    ]
    for axes, metric in zip(panels, metrics, strict=True):
        for variant, style in zip(variants, styles, strict=False):
            rows = [journeys.row_at(place, variant, metric) for place in places]
            x = range(len(places))
            axes.plot(x, column(rows, "mean"), **style)
            band = column(rows, "low"), column(rows, "high")
            axes.fill_between(x, *band, color=style["color"], alpha=0.2, linewidth=0)
        axes.set_ylim(bottom=0)
        as_percent(axes.yaxis) if metric in _SHARES else as_numbers(axes.yaxis)
    ticks(panels[-1].xaxis, canvas, list(map(str, places)), 20)
    if variants[1:]:
        entries = zip(variants, styles, strict=False)
        canvas.legend(figure, ((canvas.label(v), Line2D([], [], **s)) for v, s in entries))
    caption = f"Bands are 95% intervals. {journeys.assumed('quit', 'offer')}"
    caption += f" The first {MAX_COLORED} are drawn." * (len(variants) < len(journeys.variations))
    across = "day" if isinstance(places, range) else "level"
    return canvas.finish(figure, f"journey_{name}", title, caption.strip(), across, whole=True)


def _settings(journeys: JourneyView) -> Table:
    rows = []
    for key, field in Journey.model_fields.items():
        values: dict[str, list[str]] = {}
        for name, each in journeys.variations.items():
            value = each["mix"] if key == "mix" else each["journey"][key]
            values.setdefault("off" if value in (None, []) else write_value(value), []).append(name)
        said = (f"{text} ({', '.join(names)})" for text, names in values.items())
        rows.append([key, "; ".join(said if len(values) > 1 else values), field.description or ""])
    return Table(["setting", "value", "meaning"], rows, 3)
