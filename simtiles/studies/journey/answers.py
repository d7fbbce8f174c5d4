"""A producer's questions of a journey, answered in sentences and small tables."""

from collections.abc import Iterator, Sequence

from simtiles.report.parts import MOST_OF_A_KIND, Alert, Finding, Table
from simtiles.report.words import linked, number, some
from simtiles.scenario.journey import ALL
from simtiles.studies.journey.view import JourneyView

LABELS = {
    "finished": "Finish",
    "levels_passed": "Levels passed",
    "reached": "Reach it",
    "passed": "Pass it",
    "playing": "Still playing",
    "quit": "Quit",
    "attempts": "Attempts",
    "out_of_lives": "Times out of lives",
    "offers": "Offers shown",
    "stalled": "Stall there",
    "offers_that_would_win": "Offers that would win",
    "offers_taken": "Offers taken",
    "offers_won": "Offers won",
    "lives_at_start": "Lives as a session starts",
    "lives_at_end": "Lives as it ends",
}
_NEEDS = {
    "quit": "quit",
    "out_of_lives": "lives",
    "lives_at_start": "lives",
    "lives_at_end": "lives",
}
_COLUMNS, _WORST = 4, 3


def in_use(journeys: JourneyView, metrics: Sequence[str]) -> list[str]:
    needs = (_NEEDS.get(m, "offer" if m.startswith("offers") else "days") for m in metrics)
    return [metric for metric, need in zip(metrics, needs, strict=True) if journeys.has(need)]


def findings(journeys: JourneyView) -> Iterator[Finding]:
    first, days = journeys.first, journeys.settings(journeys.first)["days"]
    finished, passed, gone = (
        journeys.cell(ALL, first, m) for m in ("finished", "levels_passed", "quit")
    )
    under = f"Under {first}, " if len(journeys.variations) > 1 else ""
    text = (
        f"{under}{finished} of players finish all {len(journeys.levels):,} levels in {days:,} days"
    )
    text += f", and {gone} quit" if journeys.settings(first)["quit"] else ""
    yield Finding("answer", f"{text}. On average they pass {passed} levels.")
    for variant in list(journeys.variations)[1 : MOST_OF_A_KIND + 1]:
        row = journeys.row_at(ALL, variant, "finished")
        by = journeys.change(ALL, variant, "finished")
        is_clear = row["change_low"] > 0 or row["change_high"] < 0
        text = f"Under {variant}{_departure(journeys, variant)}, "
        text += f"{journeys.cell(ALL, variant, 'finished')} finish: {by}"
        yield Finding("answer", text + ("." if is_clear else ", which is no clear change."))
    yield from _places(journeys, under)
    if offer := journeys.settings(first)["offer"]:
        shown, taken, won = (
            journeys.cell(ALL, first, f"offers{end}") for end in ("", "_taken", "_won")
        )
        would = journeys.cell(ALL, first, "offers_that_would_win")
        text = f"{under}a player is shown {shown} offers of {offer['moves']} more moves"
        text += " after near misses, of which " if offer["when"] == "close_loss" else ", of which "
        text += f"{would} would win the level. They take {taken}, and win with {won}."
        yield Finding("answer", text[0].upper() + text[1:])
    if assumed := journeys.assumed("quit", "offer"):
        yield Finding(
            "answer", f"{assumed} Those are the scenario's own figures, not measurements."
        )
    yield Finding("answer", _premises(journeys, under))
    yield from _bounds(journeys)


def _departure(journeys: JourneyView, variant: str) -> str:
    """What a streak or a help gives, where the first variation has another."""
    own, first, parts = journeys.settings(variant), journeys.settings(journeys.first), []
    played = [
        journeys.variant_rules(name) or name
        for name in journeys.variations[variant]["variants"][1:]
    ]
    if own["streak"] != first["streak"]:
        wins = enumerate(played[: len(own["streak"])], 1)
        parts += [f"{rules} after {n} win{'s in a row' * (n > 1)}" for n, rules in wins] or [
            "no streak"
        ]
    if own["help"] and own["help"] != first["help"]:
        parts.append(f"{played[-1]} after {own['help']['after_losses']} losses")
    return f" ({'; '.join(parts)})" if parts else ""


def _premises(journeys: JourneyView, under: str) -> str:
    own, mix = journeys.settings(journeys.first), journeys.variations[journeys.first]["mix"]
    who = " and ".join(f"{share:.0%} {bot}" for bot, share in mix.items())
    lives = f"{own['lives']} lives, of which one returns every {own['refill_minutes']:g} minutes"
    text = (
        f"{under}players have {lives if own['lives'] else 'endless lives'}. They make up to "
        f"{own['attempts_per_session']} attempts in a session, "
        f"and play {own['sessions_per_day']} session{'s' * (own['sessions_per_day'] > 1)} a day. "
        f"They are simulated, as bots: {who}."
    )
    return text[0].upper() + text[1:]


def _places(journeys: JourneyView, under: str) -> Iterator[Finding]:
    first, levels = journeys.first, journeys.levels

    def worst(metric: str) -> str:
        ranked = sorted(levels, key=lambda level: -journeys.row_at(level, first, metric)["mean"])
        own = [level for level in ranked[:_WORST] if journeys.row_at(level, first, metric)["mean"]]
        return ", ".join(
            f"{linked(level)} with {journeys.cell(level, first, metric)}" for level in own
        )

    if levels[1:] and (places := worst("stalled")):
        text = f"{under}the levels that most players reach and never pass are {places}."
        yield Finding("answer", text[0].upper() + text[1:])
    if levels[1:] and (places := worst("out_of_lives")):
        total = journeys.cell(ALL, first, "out_of_lives")
        text = f"{under}a player runs out of lives {total} times, most often at {places}."
        yield Finding("answer", text[0].upper() + text[1:])


def _bounds(journeys: JourneyView) -> Iterator[Finding]:
    variations, games = journeys.variations.values(), journeys.scenario.games
    never = {(n["level"], n["bot"]): n["most"] for each in variations for n in each["never_won"]}
    if never:
        where = some(f"{linked(level)} ({bot} bot)" for level, bot in never)
        most = number(max(never.values()), "share", 0.002)
        yield Alert(
            "never_won",
            f"No game of {games:,} won {where}. That shows only that the win rate there is at most "
            f"{most}. From there on, the share who pass is a lower bound, and its interval says "
            "how many might. More games would narrow it.",
        )
    if capped := dict.fromkeys(level for each in variations for level in each["capped"]):
        text = f"Games of {some(map(linked, capped))} were cut off unfinished. They count as losses"
        yield Alert("capped", f"{text}, and the intervals allow for their being wins.")


def totals(journeys: JourneyView) -> list[Table]:
    """A column for each variation, and for each one's change from the first."""
    first, *others = journeys.variations
    metrics = ["finished", "levels_passed", "quit", "attempts", "out_of_lives", "offers"]
    metrics = in_use(journeys, [*metrics, "offers_that_would_win", "offers_taken", "offers_won"])
    note = "Shares are of all players, and counts are for each player. "
    note += journeys.assumed("quit", "offer")
    if len(others) > 1:
        rows = [
            [
                name,
                *(journeys.cell(ALL, name, m) for m in metrics[:1]),
                journeys.change(ALL, name, "finished"),
            ]
            + [journeys.cell(ALL, name, m) for m in metrics[1:_COLUMNS]]
            for name in journeys.variations
        ]
        header = ["", "Finish", f"Change from {first}", *(LABELS[m] for m in metrics[1:_COLUMNS])]
        rest = [
            [n, *(journeys.cell(ALL, n, m) for m in metrics[_COLUMNS:])]
            for n in journeys.variations
        ]
        more = (
            [Table(["", *(LABELS[m] for m in metrics[_COLUMNS:])], rest)]
            if metrics[_COLUMNS:]
            else []
        )
        return [Table(header, rows, 1, note.strip()), *more]
    rows = [
        [LABELS[metric], *(journeys.cell(ALL, name, metric) for name in journeys.variations)]
        + [journeys.change(ALL, name, metric) for name in others]
        for metric in metrics
    ]
    return [Table(["", first, *others, *["Change"] * len(others)], rows, 1, note.strip())]


def by_place(
    journeys: JourneyView, variant: str, places: Sequence[str] | range, metrics: Sequence[str]
) -> Table:
    """A row for each level, or for each day."""
    metrics = in_use(journeys, metrics)
    rows = [[str(place), *(journeys.cell(place, variant, m) for m in metrics)] for place in places]
    header = ["Day" if isinstance(places, range) else "Level", *(LABELS[m] for m in metrics)]
    title = f"Under {variant}" if len(journeys.variations) > 1 else ""
    return Table(header, rows, 1, journeys.assumed("quit", "offer"), title)
