"""A producer's questions of a journey, answered in sentences and small tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from simtiles.core.english import listing, sentence
from simtiles.core.wording import Wording
from simtiles.report.parts import MOST_OF_A_KIND, Alert, Finding, Table
from simtiles.report.variant_words import table_changes
from simtiles.report.words import linked, number, some
from simtiles.scenario.journey import ALL
from simtiles.scenario.players import PLAYERS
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
    if kinds := by_kind(journeys, ALL, first, "finished"):
        yield Finding("answer", sentence(f"{under}the share who finish is {kinds}"))
    for variant in list(journeys.variations)[1 : MOST_OF_A_KIND + 1]:
        row = journeys.row_at(ALL, variant, "finished")
        by = journeys.change(ALL, variant, "finished")
        is_clear = row["change_low"] > 0 or row["change_high"] < 0
        text = f"Under {variant}{_departure(journeys, variant)}, "
        text += f"{journeys.cell(ALL, variant, 'finished')} finish: {by}"
        text += "." if is_clear else ", which is no clear change."
        changes = {bot: journeys.change(ALL, variant, "finished", bot) for bot in journeys.kinds}
        if kinds := listing(f"{by} for {_players(bot)}" for bot, by in changes.items() if by):
            text += f" Within each kind, the change is {kinds}."
        yield Finding("answer", text)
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


def by_kind(journeys: JourneyView, place: str, variant: str, metric: str) -> str:
    """As "41% ±6 of casual players and 92% ±3 of expert players"; empty if all are of one kind."""
    cells = {bot: journeys.cell(place, variant, metric, bot) for bot in journeys.kinds}
    return listing(f"{cell} of {_players(bot)}" for bot, cell in cells.items() if cell)


def _players(bot: str) -> str:
    return "predicted players" if bot == PLAYERS else f"{bot} players"


class _JourneyWording(Wording):
    COUNTS: ClassVar[Mapping[str, str]] = {"lives": "life", "days": "day", "players": "player"}
    PHRASES: ClassVar[Mapping[str, str]] = {
        "refill_minutes": "a life every {} minutes",
        "sessions_per_day": "{} sessions a day",
        "attempts_per_session": "up to {} attempts in a session",
        "offer.moves": "offers of {} moves",
        "mix": "a mix of {}",
    }

    def phrase(self, key: str, value: Any) -> str:
        return "endless lives" if (key, value) == ("lives", 0) else super().phrase(key, value)

    def value(self, key: str, value: Any) -> str:
        if key == "mix" and value:
            return listing(f"{share:.0%} {bot}" for bot, share in value.items())
        return super().value(key, value)


def _departure(journeys: JourneyView, variant: str) -> str:
    """What it has in place of the first variation's rules, settings, streak and help."""
    own, first = journeys.settings(variant), journeys.settings(journeys.first)
    usual, *others = journeys.variations[variant]["variants"]
    played = [journeys.variant_words[name] or name for name in others]
    new, old = ({k: v for k, v in s.items() if k not in ("streak", "help")} for s in (own, first))
    settings = table_changes(new, old, _JourneyWording(None))
    parts = list(filter(None, (journeys.variant_words[usual], *settings)))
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
        named = journeys.worst(metric, first, _WORST)
        return listing(
            f"{linked(level)} ({journeys.cell(level, first, metric)})" for level in named
        )

    if levels[1:] and (places := worst("stalled")):
        text = f"{under}players most often stall for good at {places}, as shares of all players."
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


def totals_by_kind(journeys: JourneyView) -> list[Table]:
    metrics = in_use(journeys, ["finished", "levels_passed", "quit", "attempts", "out_of_lives"])
    rows = [
        [
            bot,
            *[name] * (len(journeys.variations) > 1),
            *(journeys.cell(ALL, name, m, bot) for m in metrics),
        ]
        for name in list(journeys.variations)[:_COLUMNS]
        for bot in journeys.kinds
        if journeys.row_at(ALL, name, "finished", bot)
    ]
    names = ["Players", "Variant"][: 1 + (len(journeys.variations) > 1)]
    rest = "The other variants are in journey_players.csv." * (len(journeys.variations) > _COLUMNS)
    table = Table(
        [*names, *map(LABELS.__getitem__, metrics)], rows, len(names), rest, "Each kind of player"
    )
    return [table] if rows else []


def by_place(
    journeys: JourneyView,
    variant: str,
    places: Sequence[str] | range,
    metrics: Sequence[str],
    bot: str = "",
) -> Table:
    """A row for each level, or for each day."""
    metrics, is_daily = in_use(journeys, metrics), isinstance(places, range)
    rows = [
        [
            str(place) if is_daily else linked(str(place)),
            *(journeys.cell(place, variant, m, bot) for m in metrics),
        ]
        for place in places
    ]
    header = ["Day" if is_daily else "Level", *(LABELS[m] for m in metrics)]
    title = f"For {_players(bot) if bot else 'all players'}" + f", under {variant}" * (
        len(journeys.variations) > 1
    )
    return Table(header, rows, 1, "", title)


def stalls_by_day(journeys: JourneyView, variant: str, days: range) -> Table:
    def levels(day: int) -> str:
        worst = journeys.stalls.get((day, variant), [])[:_WORST]
        return "; ".join(
            f"{linked(k)} {journeys.cell((day, k), variant, 'stalled')}" for k in worst
        )

    rows = [[str(day), levels(day)] for day in days if journeys.row_at(day, variant, "finished")]
    title = f"Under {variant}" if len(journeys.variations) > 1 else ""
    return Table(["Day", "Where most players are, as shares of all"], rows, 2, "", title)


def about_level(journeys: JourneyView, level: str) -> Iterator[str]:
    for variant in list(journeys.variations)[: MOST_OF_A_KIND + 1]:
        reached, stalled, attempts, out = (
            journeys.cell(level, variant, m)
            for m in ("reached", "stalled", "attempts", "out_of_lives")
        )
        start = f"Under {variant}," if len(journeys.variations) > 1 else "In the journey,"
        text = f"{start} {reached} of players reach this level, and {stalled} stall here for good"
        kinds = by_kind(journeys, level, variant, "stalled")
        text += f": {kinds}" * bool(kinds) + f". A player makes {attempts} attempts here"
        lives = f", and runs out of lives here {out} times" * bool(
            journeys.settings(variant)["lives"]
        )
        yield f"{text}{lives}, on average over all players."
