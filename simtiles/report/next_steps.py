"""What a run's reader should do next."""

from collections import defaultdict
from collections.abc import Iterator

from simtiles.checks.results import UNSETTLED
from simtiles.report import commands
from simtiles.report.findings.levels import furthest_off
from simtiles.report.parts import Step
from simtiles.report.view import View
from simtiles.report.words import linked, some
from simtiles.stats.difficulty import CUT_OFF, NEVER_WON, SPIKE
from simtiles.stats.flags import DEPENDS_ON_BOT, FAR_OFF, FINALE, STALLS, stalls

_ADVICE = {
    "did not load": "Mend what did not load",
    "check": "See which checks fail or are undecided",
    "mistake": "Look at likely mistakes",
    **dict.fromkeys(FAR_OFF, "Bring levels to their targets, with `suggest` or `tune`"),
    NEVER_WON: "See whether levels that were never won can be",
    CUT_OFF: "Raise max_moves, since games were cut off",
    **dict.fromkeys((SPIKE, FINALE), "Look at spikes in difficulty"),
    STALLS: "Give levels that stall some progress along the way",
    DEPENDS_ON_BOT: "Have people play levels whose rank depends on the bot",
}


def to_do(view: View) -> Iterator[str]:
    """For a big pack's screen, a line for each kind of thing."""
    unsettled = (r for r in view.run.manifest["checks"] if r["status"] in UNSETTLED)
    flags = [
        *((level, "did not load") for level in view.scenario.skipped),
        *((result["level"], "check") for result in unsettled),
        *((level, "mistake") for level in view.concerns_by_level),
        *((level, rows[0]["flag"]) for level, rows in view.level_rows.items() if rows[0]["flag"]),
        *((level, STALLS) for level, rows in view.level_rows.items() if stalls(rows[0])),
        *((setup.level, CUT_OFF) for setup in view.capped),
    ]
    levels: dict[str, dict[str, None]] = defaultdict(dict)
    for level, flag in flags:
        levels[_ADVICE.get(flag, f"Look at levels that are {flag}")][level] = None
    for advice in dict.fromkeys([*_ADVICE.values(), *levels]):
        if names := levels.get(advice):
            first = next(iter(names))
            is_mistake = advice == _ADVICE["mistake"]
            example = f" In {first}, {view.concerns_by_level[first][0]}." if is_mistake else ""
            yield f"{advice}: {some(names, 3)}.{example}"
    if not levels:
        yield f"No level is flagged for the {view.lead_bot} bot."


def of_a_run(view: View) -> Iterator[Step]:
    for row in furthest_off(view)[:1]:
        setup = view.scenario.by_key[row["level"], row["variant"], row["bot"]]
        if tuning := commands.tuning(view):
            yield Step("Find the move limits that bring the levels to their targets.", tuning)
        if command := commands.suggesting(view, setup):
            ask = "Or keep the moves, and ask" if tuning else "Ask"
            text = f"{ask} for edits that bring {linked(setup.level)} to its target."
            yield Step(text, command)
