"""Which columns of a sheet hold targets. A design sheet has rules and measurements beside them."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from unicodedata import normalize

import polars as pl

from simtiles.core.errors import InputError
from simtiles.core.text import fold_name
from simtiles.scenario.load import build
from simtiles.scenario.metrics import (
    PLAYERS_METRICS,
    Metric,
    applies,
    is_known,
    metric_for,
    metrics_of,
    parse_metric,
)
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.players import PLAYERS
from simtiles.sheets.headings import RATES, Heading
from simtiles.sheets.numbers import are_percentages, cells_of
from simtiles.sheets.sheet import Sheet, some
from simtiles.sheets.workbooks.cells import ERROR

_NOT_TARGETS = {"actual", "current", "observed", "measured", "live", "old", "limit", "allowed"}
_LIMITS = {"moves": "move_limit", "seconds": "time_limit"}  # rules that go by a metric's name
_DIGITS = r"[0-9]*[.,]?[0-9]+(?:[eE][-+]?[0-9]{1,2})?"


class PlayedLevels:
    """What a run plays, out of all that its scenario has."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.levels: dict[str, list[Setup]] = defaultdict(list)
        for setup in scenario.setups:
            self.levels[setup.level].append(setup)
        source = scenario.source
        own = [*source.bots, *([PLAYERS] if source.top.players else [])] if source else []
        self._idle_bots = set(map(fold_name, own)) - set(map(fold_name, scenario.measured_bots))

    @cached_property
    def whole(self) -> Scenario:
        """Without --level, --variant and --bot. It is slow to build, so it is the last resort."""
        source = self.scenario.source
        if not (source and any(source.only.values())):
            return self.scenario
        top = source.top.model_copy(update={"games": 1})
        return build(replace(source, top=top, only={}, skip_bad_levels=True, players=None))

    def metric_under(self, heading: Heading, scenario: Scenario | None = None) -> Metric | None:
        game = (scenario or self.scenario).game
        rate = {"loss_rate": "win_rate"}.get(heading.figure or "", heading.figure)
        names = (heading.name, heading.without_mean, rate if rate in RATES else None)
        return next((parse_metric(n, game) for n in names if n and is_known(n, game)), None)

    def leaves_out(self, level: str, bot: str, metric: Metric) -> bool:
        """Whether the scenario has this bot, or this level has this metric, but not the run."""
        if fold_name(bot) in self._idle_bots:
            return True
        # A stored run knows only the bots that it played.
        known = list(map(fold_name, self.scenario.measured_bots))
        if (
            bot
            and not self.scenario.source
            and not get_close_matches(fold_name(bot), known, 1, 0.8)
        ):
            return True
        if any(applies(metric, setup) for setup in self.levels[level]):
            return False
        return any(applies(metric, setup) for setup in self.whole.by_level[fold_name(level)])


@dataclass(frozen=True)
class TargetColumn:
    sheet: Sheet
    heading: Heading
    metric: Metric
    percent: bool  # its bare numbers are percentages
    doubtful_marks: str  # those that could group thousands as well as start a fraction

    def wanted(self, cell: str, where: str) -> str:
        """A cell as --target would have it."""
        if re.match(ERROR, cell):
            lines = [line for line in self.sheet.rows["line"] if self.sheet.at(line) == where]
            self.sheet.keeping(pl.col("line").is_in(lines)).refuse_errors(self.heading)
        for mark in self.doubtful_marks:
            if re.search(rf"(?<![0-9])[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}}(?![0-9])", cell):
                name = "comma" if mark == "," else "point"
                raise InputError(
                    f"{where}: the {name} in {cell[:40]!r} could mean two things; write it without"
                )
        text = re.sub(r"(?<=[0-9]) (?=[0-9]{3}(?![0-9]))", "", normalize("NFKC", cell))
        text = text.lstrip("'~≈").replace(",", ".").replace("≤", "<=").replace("≥", ">=")
        text = re.sub(
            r"(?<=[0-9%])\s?(?:[-–—]|\.\.\.|to)\s?(?=[0-9])", "..", " ".join(text.split())
        )
        return f"{text}%" if self.percent and not text.endswith("%") else text


def target_columns(
    sheet: Sheet, played: PlayedLevels, say: Callable[[str], None]
) -> list[TargetColumn]:
    others = [h for h in sheet.headings if h.text and h.figure != "level" and h.name != "bot"]
    metrics = {
        heading: metric
        for heading in others
        if (metric := played.metric_under(heading)) and not heading.words & _NOT_TARGETS
    }
    sheet.refuse_repeats(list(metrics))
    _refuse_misspelled(
        sheet, [heading for heading in others if heading not in metrics], played, bool(metrics)
    )
    meant = _meant(sheet, metrics, played)
    _refuse_rivals(sheet, meant)
    _refuse_unlike_merges(sheet, meant)
    if ignored := [heading for heading in others if heading not in meant]:
        say(f"{sheet.name}: targets are from {some(meant)}; ignored: {some(ignored)}.")
    elif any(heading.text.lower() != metric.name for heading, metric in meant.items()):
        say(f"{sheet.name}: targets are from {some(meant)}.")
    return [_column(sheet, heading, metric) for heading, metric in meant.items()]


def _refuse_misspelled(
    sheet: Sheet, unknown: Sequence[Heading], played: PlayedLevels, has_others: bool
) -> None:
    """A heading that was surely meant as a target must not be passed over."""
    known = metrics_of(played.scenario.game)
    suspects = [heading for heading in unknown if not heading.words & _NOT_TARGETS]
    for heading in suspects:
        if heading.says_target and not heading.name and _has_numbers(sheet, heading):
            raise InputError(
                f"{sheet.at()}: {heading} does not say of what; name it like 'Target Win Rate'"
            )
    near = [
        heading
        for heading in suspects
        if "(" in heading.name
        or get_close_matches(
            heading.name, known if heading.says_target else PLAYERS_METRICS, 1, 0.86
        )
    ]
    if not (has_others or any(played.metric_under(h, played.whole) for h in suspects)):
        near += [heading for heading in suspects if _has_numbers(sheet, heading)] + suspects
        if not near:
            raise InputError(f"{sheet.at()}: no column holds targets; add one, like win_rate")
    for heading in near:
        if not played.metric_under(heading, played.whole):
            metric_for(heading.name or heading.text, played.whole.setups, sheet.at())


def _has_numbers(sheet: Sheet, heading: Heading) -> bool:
    return bool(sheet.rows[heading.key].str.contains("^[^A-Za-z]*[0-9][^A-Za-z]*$").any())


def _meant(
    sheet: Sheet, metrics: dict[Heading, Metric], played: PlayedLevels
) -> dict[Heading, Metric]:
    def is_sure(heading: Heading) -> bool:
        """No rule or measurement is a range, or has a bot."""
        bounds = r"[<>≤≥]|[0-9%]\s*(\.\.|[-–]|to)\s*[0-9]"
        has_bounds = bool(sheet.rows[heading.key].str.contains(bounds).any())
        return has_bounds or bool(heading.bot) or "(" in heading.name

    setups, alone = played.scenario.setups, len(metrics) == 1
    doubtful = [h for h in metrics if not is_sure(h) and _may_be_a_rule(h, setups, alone)]
    marked = [heading for heading in metrics if heading.says_target and heading not in doubtful]
    for heading in doubtful:
        if not marked and cells_of(sheet, heading):
            raise InputError(
                f"{sheet.at()}: {heading} could be a target, or what the level's rules set; "
                f"name it 'mean {heading.name}' to aim at it, or 'level {heading.name}' to "
                "leave it out"
            )

    def is_meant(heading: Heading) -> bool:
        """Beside `Target Win Rate`, a plain `Win Rate` or `Score` is what was measured."""
        if heading in doubtful:
            return False
        if not marked or heading in marked or is_sure(heading):
            return True
        if heading.figure in RATES:
            return not any(other.figure in RATES for other in marked)
        return False

    return {heading: metric for heading, metric in metrics.items() if is_meant(heading)}


def _may_be_a_rule(heading: Heading, setups: Sequence[Setup], alone: bool) -> bool:
    """`Moves` may be the move limit, and `Target Score` the score that wins."""
    name = heading.name
    if name == "score":
        return any(setup.can_win and _sets(setup.written_rules, name) for setup in setups)
    if heading.says_target:
        return False
    rule = _LIMITS.get(name, name)
    # Where nothing can be won, a game lasts as long as its limit, so alone the two are one.
    return any(
        (setup.can_win and hasattr(setup.rules, rule))
        or (not alone and getattr(setup.rules, rule, None))
        for setup in setups
    )


def _sets(rules: dict[str, object], name: str) -> bool:
    return bool(rules.get(name)) or any(
        _sets(v, name) for v in rules.values() if isinstance(v, dict)
    )


def _refuse_rivals(sheet: Sheet, meant: dict[Heading, Metric]) -> None:
    """Two headings for one metric, such as `Win rate` and `Pass rate`, may not share a row."""
    first: dict[tuple[str, str], Heading] = {}
    for heading, metric in list(meant.items()):
        rival = first.setdefault((fold_name(heading.bot), metric.name), heading)
        if rival is not heading:
            differing = sheet.rows.filter(pl.col(rival.key) != pl.col(heading.key))
            if differing.height:
                raise InputError(
                    f"{sheet.at(differing['line'][0])}: {rival} and {heading} both give "
                    f"{metric.name}; put Target in the heading of the one that is meant"
                )
            del meant[heading]


def _refuse_unlike_merges(sheet: Sheet, meant: dict[Heading, Metric]) -> None:
    """A number merged across columns may be the win rate of two bots, but not their moves too."""
    for heading, metric in meant.items():
        alike = [int(h.key) for h, other in meant.items() if other.name == metric.name]
        is_foreign = sheet.is_copy(heading, ~pl.col("left").is_in(alike))
        for line in sheet.rows.filter(is_foreign, pl.col(heading.key).str.contains("[0-9]"))[
            "line"
        ]:
            raise InputError(
                f"{sheet.cell(line, heading)}: it is merged with a column that holds something "
                "else; unmerge it"
            )


def _points_may_group(sheet: Sheet, heading: Heading) -> bool:
    """Whether 1.200 may be 1200, as it is where fractions have commas."""
    figures = [pl.col(h.key) for h in (heading, *sheet.holding(*RATES))]
    signs = [cells.str.contains(r"[0-9],[0-9]{1,2}\b|\b0,[0-9]") for cells in figures]
    if not sheet.delimiter:  # a number would have lost its last 0, so this was typed as text
        signs.append(pl.col(heading.key).str.contains(r"[1-9][0-9]*\.[0-9]{2}0\b"))
    return sheet.delimiter == ";" or bool(sheet.rows.select(pl.any_horizontal(signs).any()).item())


def _column(sheet: Sheet, heading: Heading, metric: Metric) -> TargetColumn:
    if metric.name == "attempts_per_win":  # never in the thousands
        return TargetColumn(sheet, heading, metric, heading.percent, "")
    if metric.unit != "share":
        marks = ",." if _points_may_group(sheet, heading) else ","
        return TargetColumn(sheet, heading, metric, heading.percent, marks)
    bare = {
        cell: max(float(number.replace(",", ".")) for number in numbers)
        for cell in cells_of(sheet, heading)
        if "%" not in cell and (numbers := re.findall(_DIGITS, cell[:80].replace("..", " ")))
    }
    table = pl.DataFrame(list(bare.items()), {"cell": str, "number": float}, orient="row")
    return TargetColumn(sheet, heading, metric, are_percentages(sheet, heading, table), "")
