"""A stored run's journeys, as its findings, tables and charts read them."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property

from simtiles.core.batch import Json
from simtiles.journeys.figures import Place
from simtiles.report.presenter import StudyPresenter
from simtiles.report.view import Focus
from simtiles.report.words import in_points, interval, number
from simtiles.scenario.journey import OF_A_LEVEL, OF_THE_WHOLE
from simtiles.store.run import Run
from simtiles.store.tables import Row
from simtiles.studies.journey.tables import StoredJourneys

_UNITS = {name: unit for name, (unit, _) in {**OF_A_LEVEL, **OF_THE_WHOLE}.items()}
_TABLES = ("journey", "journey_days", "journey_stalls", "journey_players", "journey_players_days")


class JourneyView(StudyPresenter[StoredJourneys]):
    def __init__(self, run: Run, focus: Focus | None = None) -> None:
        super().__init__(run, focus)
        self.variations = {each["name"]: each for each in self.study["variations"]}
        self.first = next(iter(self.variations))
        self._rows: dict[tuple[Place, str, str, str], Row] = {
            (_place(row), row["variant"], row["metric"], row.get("bot", "")): row
            for table in _TABLES
            for row in self.rows(table)
        }
        # The bots that stand for kinds of player, if there are several.
        kinds = dict.fromkeys(key[3] for key in self._rows if key[3])
        self.kinds = list(kinds) if len(kinds) > 1 else []
        self.days = range(1, max(self.settings(name)["days"] for name in self.variations) + 1)

    def settings(self, variant: str) -> Json:
        return self.variations[variant]["journey"]

    def has(self, setting: str) -> bool:
        return any(self.settings(variant)[setting] for variant in self.variations)

    def row_at(self, place: Place, variant: str, metric: str, bot: str = "") -> Row:
        """Of one bot's players, or of all. A day past the journey's end has an empty row."""
        return self._rows.get((place, variant, metric, bot), {})

    def cell(self, place: Place, variant: str, metric: str, bot: str = "") -> str:
        row = self.row_at(place, variant, metric, bot)
        unit = _UNITS.get(metric, "share" * (metric == "playing"))
        if not row or row["mean"] is None:
            return ""
        if not unit and row["high"] - row["low"] < 0.001:  # lives that are always full
            return number(row["mean"], error=0.01)
        return interval(row["mean"], row["low"], row["high"], unit)

    def change(self, place: Place, variant: str, metric: str, bot: str = "") -> str:
        row = self.row_at(place, variant, metric, bot)
        ends = (row.get("change"), row.get("change_low"), row.get("change_high"))
        return "" if ends[0] is None else in_points(interval(*ends, _UNITS[metric], signed=True))

    def worst(self, metric: str, variant: str, most: int) -> list[str]:
        """The levels with most of it."""
        means = {level: self.row_at(level, variant, metric)["mean"] for level in self.levels}
        return [level for level in sorted(means, key=lambda k: -means[k])[:most] if means[level]]

    @cached_property
    def stalls(self) -> dict[tuple[int, str], list[str]]:
        """By day and variation: the levels at which players stand, those with most first."""
        found = defaultdict(list)
        for row in sorted(self.rows("journey_stalls"), key=lambda row: -row["mean"]):
            if row["mean"]:
                found[row["day"], row["variant"]].append(row["level"])
        return found

    def assumed(self, *settings: str) -> str:
        """The user's own figures behind some results, in words. Empty if there are none."""
        said: dict[str, list[str]] = {}
        for variant in self.variations:
            parts = [
                _WORDS[name](given) for name in settings if (given := self.settings(variant)[name])
            ]
            said.setdefault(", and that ".join(parts), []).append(variant)
        if len(said) == 1:
            return "".join(f"This assumes that {words}." for words in said if words)
        return " ".join(
            f"For {', '.join(names)}, this assumes that {words or 'nobody quits or buys'}."
            for words, names in said.items()
        )


def _place(row: Row) -> Place:
    return (
        (row["day"], row["level"])
        if {"day", "level"} <= row.keys()
        else row.get("day") or row["level"]
    )


def _percent(share: float) -> str:
    return f"{100 * share:.6g}%"


def _quitting(given: Json) -> str:
    won, lost = (_percent(given[key]) for key in ("after_win", "after_loss"))
    words = f"{won} quit after a win and {lost} after a loss"
    more = given["per_loss_in_a_row"]
    return words + (f", plus {_percent(more)} for each earlier loss in a row" if more else "")


_WORDS: dict[str, Callable[[Json], str]] = {
    "quit": _quitting,
    "offer": lambda given: f"{_percent(given['take'])} of offers are taken",
}
