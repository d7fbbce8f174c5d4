"""Findings about levels."""

from collections import defaultdict
from collections.abc import Iterator

from simtiles.report.levels.overview import target_words, win_target
from simtiles.report.levels.why import rewards_slow_wins, stall_warning, star_warning
from simtiles.report.parts import MOST_OF_A_KIND, Alert, Finding
from simtiles.report.view import View
from simtiles.report.words import linked, some, summary_cell
from simtiles.stats.difficulty import NEVER_WON, SPIKE
from simtiles.stats.flags import FAR_OFF, FINALE, ranked_apart, stalls
from simtiles.store.tables import Row

_AGAINST_STALLS = "Put some of the goal where early moves can reach it."


def skipped(view: View) -> Iterator[Finding]:
    if skipped := view.scenario.skipped:
        total = len(skipped) + len(view.levels)
        yield Alert("skipped", f"{len(skipped)} of {total} levels did not load: {some(skipped)}.")
    aimless = [linked(level) for level, setup in view.leads.items() if not setup.can_win]
    if 0 < len(aimless) < len(view.levels):
        text = (
            f"Without a goal there is no win rate, so the pack's figures leave out {some(aimless)}."
        )
        yield Alert("no_goal", text)


def concerns(view: View) -> Iterator[Finding]:
    for place, concern in view.concerns[:MOST_OF_A_KIND]:
        where = f"In {place}" if place else "In these rules"
        yield Alert("concern", f"{where}, {concern}.")
    if rest := view.concerns[MOST_OF_A_KIND:]:
        places = some(dict.fromkeys(place for place, _ in rest if place))
        yield Alert(
            "concern", f"There are more likely mistakes in {places}; the report lists them."
        )


def hard(view: View) -> Iterator[Finding]:
    rows = view.rows("levels") or view.rows("difficulty")
    if not rows:  # a single level can be unwinnable too
        rows = [
            s.names | {"flag": NEVER_WON}
            for s in view.scenario.setups
            if view.mean(s, "win_rate") == 0 and s not in view.capped
        ]
    for flag, kind, words in (
        (NEVER_WON, "never_won", "Never won"),
        (SPIKE, "spike", "Difficulty spikes"),
        (
            FINALE,
            "finale",
            "The finale takes over three times the attempts of the levels before it",
        ),
    ):
        variants: dict[tuple[str, str], list[str]] = defaultdict(list)
        for row in rows:
            if row["flag"] == flag:
                variants[row["bot"], row["level"]].append(row["variant"])
        players: dict[str, list[str]] = defaultdict(list)
        for (bot, level), names in variants.items():
            under = f" under {some(names, 3)}" if len(names) < len(view.variants) else ""
            players[f"{view.who(bot)}{under}"].append(linked(level))
        parts = [
            f"{who} on {some(levels)}" if len(view.levels) > 1 else who
            for who, levels in players.items()
        ]
        if parts:
            more = f"; and {len(parts) - 4} more" if len(parts) > 4 else ""
            yield Alert(
                kind,
                f"{words} {'by' if flag == NEVER_WON else 'for'} {'; '.join(parts[:4])}{more}.",
            )


def bot_matters(view: View) -> Iterator[Finding]:
    apart = {
        level: f"{linked(level)} (harder for {bot} than for {other})"
        for (level, _, bot), other in reversed(ranked_apart(view.run).items())
    }
    if apart:
        places = some(reversed(apart.values()), 3)
        yield Alert(
            "bot_matters", f"These levels' ranks depend on the bot, so trust them less: {places}."
        )


def furthest_off(view: View) -> list[Row]:
    """The rows of `levels.csv` that are far from their targets, the furthest first."""

    def gap(row: Row) -> float:
        target = win_target(view, row["level"], row["bot"])
        return 0 if target is None else abs(row["win_rate"] - target)

    missed = (row for own in view.level_rows.values() for row in own if row["flag"] in FAR_OFF)
    return sorted(missed, key=gap, reverse=True)


def off_target(view: View) -> Iterator[Finding]:
    missed = furthest_off(view)
    for row in missed[:MOST_OF_A_KIND]:
        setup, parts = view.scenario.by_key[row["level"], row["variant"], row["bot"]], []
        for target in view.targets.get((setup.level, setup.bot), ()):
            if found := view.row(setup, target.metric.name):
                measured = f"{target.metric.label.lower()} {summary_cell(found, target.metric)}"
                parts.append(f"{measured}, for a target of {target_words(target)}")
        text = (
            f"{linked(setup.level)} is {row['flag']} for {view.who(setup.bot)}: {'; '.join(parts)}."
        )
        yield Alert("off_target", text)
    if rest := missed[MOST_OF_A_KIND:]:
        names = some(linked(row["level"]) for row in rest)
        yield Alert("off_target", f"Also far off target: {names}.")


def stalling(view: View) -> Iterator[Finding]:
    if slow := [own[0] for own in view.level_rows.values() if stalls(own[0])]:
        worst = max(slow, key=lambda row: row["longest_stall"] / row["move_limit"])
        names = some(linked(row["level"]) for row in slow)
        where = f"{names} stall. On {worst['level']}," if slow[1:] else f"{names} stalls:"
        yield Alert("stalls", f"{where} {stall_warning(view, worst)} {_AGAINST_STALLS}")


def stars(view: View) -> Iterator[Finding]:
    slow = [own[0] for own in view.level_rows.values() if rewards_slow_wins(view, own[0])]
    if slow:
        worst = min(slow, key=lambda row: row["score_per_move_left"])
        text = f"Stars reward slow wins on {some(linked(row['level']) for row in slow)}"
        joint = f". On {worst['level']}, " if slow[1:] else ": "
        yield Alert("stars", text + joint + star_warning(view, worst))
