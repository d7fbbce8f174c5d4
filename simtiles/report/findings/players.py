"""Findings about a model of players."""

from collections.abc import Iterator

from simtiles.balance.calibrate import EASIER, HARDER
from simtiles.report.findings.finding import Finding
from simtiles.report.view import View
from simtiles.report.words import Row, in_points, interval, number, some
from simtiles.stats.players import BEYOND


def _data(name: str, synthetic: bool, levels: int) -> str:
    return f"{levels:,} levels of {'synthetic data in ' if synthetic else ''}{name}"


def _points(error: Row) -> str:
    return in_points(interval(error["mean"], error["low"], error["high"], "share"))


def accuracy(view: View) -> Iterator[Finding]:
    if model := view.scenario.players:
        error = in_points(number(model.held_out_error, "share", 0.002))
        yield Finding(
            "players",
            f"Figures for {view.players_name} are predictions, fitted on "
            f"{_data(model.data, model.synthetic, model.levels)}. "
            f"On those that it left out, the model's mean error was {error}.",
        )
    if view.study.get("kind") != "calibrate":
        return
    study, errors = view.study, view.study["errors"]
    yield Finding(
        "players",
        f"On {_data(study['data'], study['synthetic'], study['levels'])}, each left out of its "
        f"own fit, the model's mean error is {_points(errors['model'])}. That of the other "
        f"levels' mean is {_points(errors['mean'])}, and that of the raw {study['bot']} bot "
        f"{_points(errors['bot'])}.",
    )
    if not study["predictive"]:
        yield Finding(
            "no_power",
            "The model shows no predictive power: it does not clearly beat the mean, so it is "
            "not offered for tuning. Check that the sheet's levels are these levels as they were "
            "played, or add levels or bots.",
        )


def flagged(view: View) -> Iterator[Finding]:
    who = view.players_name
    for flag, kind, words in (
        (HARDER, "disagree", f"Harder for {who} than the bots suggest"),
        (EASIER, "disagree", f"Easier for {who} than the bots suggest"),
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
            yield Finding(kind, f"{words}: {some(levels)}.")
