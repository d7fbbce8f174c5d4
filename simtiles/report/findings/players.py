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


def _range(found: Row, digits: int = 2) -> str:
    return f"{found['mean']:.{digits}f} ({found['low']:.{digits}f} to {found['high']:.{digits}f})"


def _held_out(study: Row) -> Iterator[str]:
    data, errors = _data(study["data"], study["synthetic"], study["levels"]), study["errors"]
    if ranks := study.get("rank_correlation"):  # runs of format 2 have only the errors
        factors, held = study["attempts_factor"], study["coverage"]
        yield (
            f"On {data}, each left out of its own fit, the model ranks levels with a correlation "
            f"of {_range(ranks['model'])}, and its attempts are typically off by a factor of "
            f"{_range(factors['model'])}. Its 95% intervals held "
            f"{interval(held['mean'], held['low'], held['high'], 'share')} of the results."
        )
        yield (
            f"The levels' order alone gives a correlation of {_range(ranks['order'])}, and a "
            f"factor of {_range(factors['order'])}."
        )
    yield (
        f"On {data}, the model's mean error in win rate is {_points(errors['model'])}. That of the "
        f"other levels' mean is {_points(errors['mean'])}, and that of the raw {study['bot']} bot "
        f"{_points(errors['bot'])}."
    )
    if bot := study.get("model", {}).get("line_on"):
        what = "log attempts" if study["model"]["scale"] == "log_rate" else "log odds"
        yield f"The model is a straight line of {what} on the {bot} bot's log odds."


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
    study = view.study
    yield from (Finding("players", text) for text in _held_out(study))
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
