"""Findings about any run."""

from collections import defaultdict
from collections.abc import Iterator
from math import hypot, inf, sqrt

from simtiles.checks.results import UNSETTLED
from simtiles.report import measures, tables
from simtiles.report.parts import MOST_OF_A_KIND, Alert, Finding
from simtiles.report.view import View
from simtiles.report.words import answered_words, figure, linked, some, summary_cell
from simtiles.scenario.model import KEYS, Setup
from simtiles.scenario.schema import MAIN
from simtiles.stats.bounds import Bounds
from simtiles.stats.intervals import CONFIDENCE, Estimate, unseen
from simtiles.store.tables import Row

_CAPPED = 4  # setups that are named
_LITTLE_SKILL = 0.2  # of one game's standard deviation: Cohen's "small"
_LITTLE_LEAD = 0.02  # in win rate, where nearly every game is won or lost


def overview(view: View) -> Finding:
    metric, parts = view.headline[0], []
    rows = [row for setup in view.leads.values() if (row := view.row(setup, metric.name))]
    if len(rows := sorted((r for r in rows if r["mean"] is not None), key=lambda r: r["mean"])) > 1:
        least, most = (
            f"{summary_cell(r, metric)} on {linked(r['level'])}" for r in (rows[0], rows[-1])
        )
        text = f"{metric.label} for the {view.lead_bot} bot: from {least} to {most}."
        total = view.episode.get((view.leads[view.level].variant, view.lead_bot))
        if total and metric.name == "win_rate":
            text += f" Over all levels it is {figure(total, 'win_rate', 'share')}."
        return Finding("overview", text)
    for setup in view.setups(view.variants[:1], view.bots):
        if row := view.row(setup, metric.name):
            parts.append(f"{summary_cell(row, metric)} for the {setup.bot} bot")
    where = "" if view.level == MAIN else f" on {view.level}"
    return Finding("overview", f"{metric.label}{where}: {some(parts, 4) or 'not measured'}.")


def headline_measures(view: View) -> Iterator[Finding]:
    """Combos and survival, for a scenario without levels."""
    if view.scenario.has_pages:
        return
    setup, said = view.leads[view.level], []
    if view.game.has_combos and (shares := measures.combo_shares(view, setup, [4])):
        said.append(f"{shares[4]} of moves make a combo of 4 or more")
    moves = measures.survival_moves(view, [setup])
    for count in [20] if 20 in moves else moves[len(moves) // 2 :][:1]:
        said.append(f"{measures.alive(view, setup, count)} of games go on after {count} moves")
    if said:
        under = f" under {setup.variant}" if view.variants[1:] else ""
        yield Finding("overview", f"For the {setup.bot} bot{under}, {', and '.join(said)}.")


def checks(view: View) -> Iterator[Finding]:
    results = view.run.manifest["checks"]
    if answered := view.run.manifest["answered"]:
        yield Finding("answered", answered_words(answered, answered + len(view.scenario.setups)))
    for status in (*UNSETTLED, "accepted"):
        words = "failed" if status == "fail" else f"is {status}"
        matching = [result for result in results if result["status"] == status]
        for result in matching[:MOST_OF_A_KIND]:
            what = f"{result['metric']} {result['bounds']} ({tables.check_place(result)})"
            edit = f" The edit: {result['edit']}." if result["edit"] else ""
            numbers = tables.check_numbers({**result, "edit": ""})
            yield Alert(status, f"A check {words}: {what}. It is {numbers}.{edit}")
        if more := len(matching[MOST_OF_A_KIND:]):
            yield Alert(status, f"The table of checks has {more:,} more with the verdict {status}.")
    judged = [result["status"] for result in results if result["status"] != "skipped"]
    if set(judged) == {"pass"}:
        text = f"All {len(judged):,} checks pass." if judged[1:] else "The one check passes."
        for key in KEYS if any(r["bot"] in view.bots for r in results) else ():
            names = dict.fromkeys(r[key] for r in results if r["status"] == "pass")  # type: ignore[literal-required]
            if set(view.scenario.names(key)) - names.keys():
                text += f" Of the {key}s, they cover only {some(names, 4)}."
        yield Finding("passed", text)


def outdated(view: View) -> Iterator[Finding]:
    if not view.run.can_replay:
        yield Alert(
            "outdated",
            f"This run was played under an earlier version of {view.game.name}'s rules, so its "
            "games cannot be replayed. Run its scenario again for today's figures.",
        )


def capped(view: View) -> Iterator[Finding]:
    if view.capped:
        worst = sorted(view.capped.items(), key=lambda each: -each[1] / view.run.games_of(each[0]))
        places = [
            f"{count:,} of the {view.run.games_of(setup):,} {_whose(view, setup)}"
            for setup, count in worst[:_CAPPED]
        ]
        more = f"; and some of {len(worst) - _CAPPED:,} more setups" if worst[_CAPPED:] else ""
        yield Alert(
            "capped",
            f"{sum(view.capped.values()):,} games were cut off unfinished, or capped: "
            f"{'; '.join(places)}{more}. There, figures marked ≥ or ≤ are only bounds, and others "
            "may be off either way. Raise max_moves to play them out.",
        )


def _whose(view: View, setup: Setup) -> str:
    under = f" under {setup.variant}" if view.variants[1:] else ""
    return f"of the {setup.bot} bot{under}" + f" on level {linked(setup.level)}" * (
        setup.level != MAIN
    )


def unusual(view: View) -> Iterator[Finding]:
    odd: dict[tuple[str, str], list[tuple[Setup, Row]]] = defaultdict(list)
    for setup in view.scenario.setups:
        for name, (least, most, words) in view.game.usual(setup.rules).items():
            row = view.row(setup, name)
            if row and row["mean"] == 0:  # how often it could appear is known, if not how many
                moves = max(view.mean(setup, "moves") or 0, 1)
                row = {**row, "high": unseen(view.run.games_of(setup), CONFIDENCE) / moves}
            if row and row["mean"] is not None and Bounds(least, most).excludes(_estimate(row)):
                odd[name, words].append((setup, row))
    for (name, words), found in odd.items():
        metric = view.metric(name)
        cases = some(
            (f"{summary_cell(row, metric)} for {view.label(s.names)}" for s, row in found), 3
        )
        per = "" if metric.unit == "share" or metric.per_move else " a game"
        yield Alert("unusual", f"{words.capitalize()}. {metric.label}{per}: {cases}.")


def skill(view: View) -> Iterator[Finding]:
    keys = [key for key in view.keys if key != "bot"]
    if flat := [row for row in view.rows("skill") if _is_flat(view, row)]:
        where = f" in {some(' / '.join(row[key] for key in keys) for row in flat)}" if keys else ""
        yield Alert(
            "no_skill",
            f"Skill does not separate the bots{where}: the strongest leads the weakest "
            "by little or nothing, next to the luck of one game. Luck decides there, or the game "
            "is too hard or too easy for all of them.",
        )


def _estimate(row: Row) -> Estimate:
    return Estimate(0, row["low"], inf if row["high"] is None else row["high"])


def _is_flat(view: View, row: Row) -> bool:
    """Only an interval that is wholly small says so; no visible lead may just be too few games."""
    ends = (
        view.scenario.by_key[row["level"], row["variant"], row[key]] for key in ("bot", "weakest")
    )
    luck = hypot(*((view.row(setup, row["metric"]) or {}).get("sd") or 0 for setup in ends)) / sqrt(
        2
    )
    little = max(_LITTLE_SKILL * luck, _LITTLE_LEAD if row["metric"] == "win_rate" else 0)
    return row["low"] is not None and Bounds(most=little).holds(_estimate(row))


def precision(view: View) -> Iterator[Finding]:
    if view.run.manifest.get("precision_reached") is False:
        asked = ", ".join(view.run.manifest["precision"])
        yield Alert(
            "imprecise", f"{view.scenario.games:,} games did not reach the precision {asked}."
        )
