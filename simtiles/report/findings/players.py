"""Findings about a model of players."""

from collections.abc import Iterator

from simtiles.report.parts import Alert, Finding
from simtiles.report.view import View
from simtiles.report.words import in_points, number, some
from simtiles.stats.players import BEYOND, EASIER_FOR_PLAYERS, HARDER_FOR_PLAYERS


def data_words(name: str, synthetic: bool, levels: int) -> str:
    return f"{levels:,} levels of {'synthetic data in ' if synthetic else ''}{name}"


def model(view: View) -> Iterator[Finding]:
    if model := view.scenario.players:
        error = in_points(number(model.held_out_error, "share", 0.002))
        yield Finding(
            "players",
            f"Figures for {view.players_name} are predictions, fitted on "
            f"{data_words(model.data, model.synthetic, model.levels)}. "
            f"On those that it left out, the model's mean error was {error}.",
        )


def flagged(view: View) -> Iterator[Finding]:
    who = view.players_name
    for flag, kind, words in (
        (HARDER_FOR_PLAYERS, "disagree", f"Harder for {who} than predicted"),
        (EASIER_FOR_PLAYERS, "disagree", f"Easier for {who} than predicted"),
        (BEYOND, "beyond", "These predictions lie beyond the data, and may be far off"),
    ):
        # A level that has data needs no warning about its prediction.
        rows = [r for r in view.predictions.values() if (r["observed"] is None) == (flag == BEYOND)]
        places = (
            r["level"] + ("" if r["variant"] == view.variants[0] else f" under {r['variant']}")
            for r in rows
            if flag in (r["flag"] or "")
        )
        if levels := list(places):
            yield Alert(kind, f"{words}: {some(levels)}.")
