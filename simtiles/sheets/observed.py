"""Players' results, from a sheet as analytics exports it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from simtiles.core.errors import InputError
from simtiles.scenario.model import Scenario
from simtiles.scenario.players import PLAYERS
from simtiles.sheets.headings import RATES, Heading
from simtiles.sheets.levels import TOTAL, rows_of_levels
from simtiles.sheets.observed_columns import Choice, RateColumns, readings_of, without_parts
from simtiles.sheets.sheet import Sheet, read_sheet, some

MIN_LEVELS = 10
_AGREEMENT = 0.01  # columns agree if their win rates are this near, apart from rounding
_MOST_ROUNDING = 0.05
_PEOPLE = (PLAYERS, "player", "human", "humans", "", "0", "false", "no")
_EPISODES = ("episode", "world", "chapter", "pack", "level_pack", "area")
_ATTEMPTS, _RATE = pl.col("attempts"), pl.col("rate")


@dataclass(frozen=True)
class Observed:
    rate: float
    attempts: int | None = None
    span: tuple[float, float] | None = field(default=None, compare=False)  # if it was rounded


def read_observed(
    path: Path,
    scenario: Scenario,
    winnable: Iterable[str],
    say: Callable[[str], None],
    columns: Sequence[str] = (),
) -> dict[str, Observed]:
    """By level, for those of `winnable` that have data. `columns` is --column."""
    choice, live = Choice(columns), dict.fromkeys(winnable)
    results = ("wins", "losses", "result", *RATES)
    sheet = read_sheet(path, lambda h: h.figure in results and not h.says_target, choice.rename)
    sheet = without_parts(choice.narrow(sheet))
    figures = sheet.holding("attempts", "count", *results)
    named = rows_of_levels(sheet, scenario, live, figures, say)
    sheet = _players_only(replace(sheet, rows=named.rows), scenario, say)
    readings = readings_of(sheet, choice)
    used = list(dict.fromkeys(heading for reading in readings for heading in reading.headings))
    labels = [h for h in sheet.headings if h.figure != "level" and h not in used]

    sheet = _without_subtotals(_with_results(sheet, readings), labels, say)
    _refuse_unlike_rows(sheet)
    for other in readings[1:]:
        _refuse_disagreement(sheet, readings[0], other)
    ends = (_mean(pl.col(end)) for end in ("least", "most"))
    levels = sheet.rows.group_by("level").agg(_mean(_RATE), _ATTEMPTS.sum().round(), *ends)
    found = {
        name: Observed(rate, int(count) or None, (least, most) if least < most else None)
        for name, rate, count, least, most in levels.iter_rows()
    }

    agreeing = [heading for heading in used if heading not in readings[0].headings]
    say(
        f"{sheet.name}: levels are from {named.heading}, and win rates from {readings[0]}."
        + (f" They agree with {some(agreeing)}." if agreeing else "")
        + (f" {sheet.rows.height:,} rows are added up." if sheet.rows.height > len(found) else "")
    )
    if empty := [
        level for level in named.rows["level"].unique(maintain_order=True) if level not in found
    ]:
        say(f"{sheet.name}: left out levels whose rows hold no results: {some(empty)}.")
    if len(found) < MIN_LEVELS:
        raise InputError(
            f"{sheet.name}: it has results for {len(found)} of the levels played that can be won, "
            f"and a model needs at least {MIN_LEVELS}; add more"
        )
    return {level: found[level] for level in live if level in found}


def _players_only(sheet: Sheet, scenario: Scenario, say: Callable[[str], None]) -> Sheet:
    """Without the rows of bots, and of variants other than the live one."""
    first = scenario.setups[0].variant.lower()
    for names, kept in ((("bot", "is_bot"), _PEOPLE), (("variant",), (first,))):
        for heading in sheet.named(*names):
            is_kept = pl.col(heading.key).str.to_lowercase().is_in(kept)
            others = sheet.rows.filter(~is_kept)
            values = others[heading.key].unique(maintain_order=True)
            if 0 < others.height < sheet.rows.height:
                say(
                    f"{sheet.name}: left out the rows whose {heading} is {some(map(repr, values))}."
                )
                sheet = sheet.keeping(is_kept)
            elif len(values) > 1:
                line = others.filter(pl.col(heading.key) == values[1])["line"][0]
                raise InputError(
                    f"{sheet.at(line)}: {heading} is both {values[0][:40]!r} and "
                    f"{values[1][:40]!r}; write {kept[0]} in the rows to use, or rename the "
                    "column to add them all up"
                )
    return sheet


def _with_results(sheet: Sheet, readings: Sequence[RateColumns]) -> Sheet:
    """The rows that have a `rate`, with it and `attempts` from the first reading that has them."""
    rows = sheet.rows.with_columns(
        rate=pl.coalesce(reading.rate for reading in readings),
        attempts=pl.coalesce(reading.attempts for reading in readings),
        least=pl.coalesce(reading.span[0] for reading in readings),
        most=pl.coalesce(reading.span[1] for reading in readings),
    )
    for reading in readings:
        wrong = rows.filter(~reading.rate.is_between(0, 1))
        if wrong.height:
            attempts, part = (f"{wrong[h.key][0]} under {h}" for h in reading.headings)
            raise InputError(
                f"{sheet.at(wrong['line'][0])}: {part} is more than {attempts}; "
                "check that the two columns are not exchanged"
            )
    halves = rows.filter(_RATE.is_null(), pl.any_horizontal(each.begun for each in readings))
    if halves.height:
        raise InputError(
            f"{sheet.at(halves['line'][0])}: it needs both {readings[0]}; write 0 for none"
        )
    return replace(sheet, rows=rows.filter(_RATE.is_not_null(), _ATTEMPTS.ne_missing(0)))


def _without_subtotals(
    sheet: Sheet, labels: Sequence[Heading], say: Callable[[str], None]
) -> Sheet:
    """A level may have rows for its days or segments, and one for `Total` or `All` of them."""
    rows = sheet.rows
    marks = []
    for key in (heading.key for heading in labels):
        values = rows[key].unique()
        if len(totals := values.filter(values.str.contains(TOTAL))):
            marks.append(pl.col(key).is_in(totals.to_list()).cast(pl.String))
    if marks:
        # Rows with `Total` in the same columns count each attempt once. `All` may stand beside
        # `Payers` alone, so the kind of row with the most attempts is kept.
        rows = rows.with_columns(kind=pl.concat_str(marks))
        kinds = rows.group_by("level", "kind").agg(_ATTEMPTS.sum(), rows=pl.len())
        kinds = kinds.sort("attempts", "kind").unique("level", keep="last")
        rows = rows.join(kinds, ["level", "kind"], "semi", maintain_order="left").drop("kind")
    if labels:
        # SQL leaves the day of a subtotal blank. It is known by being the sum of the other rows.
        blanks = pl.sum_horizontal(pl.col(heading.key) == "" for heading in labels)
        sums = (_ATTEMPTS, _ATTEMPTS * _RATE)
        is_sum = pl.all_horizontal((2 * n - n.sum().over("level")).abs() < 0.5 for n in sums)
        rows = rows.filter(~(is_sum & (blanks > blanks.min().over("level"))).fill_null(False))
    if rows.height < sheet.rows.height:
        say(
            f"{sheet.name}: it has subtotals, so {sheet.rows.height - rows.height:,} rows "
            "that would count attempts twice are left out."
        )
    return replace(sheet, rows=rows)


def _refuse_unlike_rows(sheet: Sheet) -> None:
    """Rows of one level that cannot be added up."""
    later = sheet.rows.filter(~pl.col("level").is_first_distinct())
    unweighted = sheet.rows.filter(_ATTEMPTS.is_null())["level"].unique().to_list()
    for row in later.filter(pl.col("level").is_in(unweighted)).head(1).iter_rows(named=True):
        raise InputError(
            f"{sheet.at(row['line'])}: {row['level']} already has a row, and rates cannot be added "
            "up without their attempts; give those in each row, or keep one row"
        )
    for heading in sheet.headings:
        if heading.name.removesuffix("_id") in _EPISODES:
            episode = pl.col(heading.key).replace("", None)
            others = sheet.rows.filter(episode != episode.drop_nulls().first().over("level"))
            for row in others.head(1).iter_rows(named=True):
                raise InputError(
                    f"{sheet.at(row['line'])}: {row['level']} already has a row with another "
                    f"{heading}; give each level its own name or number"
                )


def _mean(values: pl.Expr) -> pl.Expr:
    weights = _ATTEMPTS.fill_null(1)
    return (values * weights).sum() / weights.sum()


def _refuse_disagreement(sheet: Sheet, first: RateColumns, other: RateColumns) -> None:
    rounding = (first.rounding + other.rounding).clip(0, _MOST_ROUNDING)
    rows = sheet.rows.with_columns(a=first.rate, b=other.rate, rounding=rounding)
    levels = (
        rows.drop_nulls(["a", "b"])
        .group_by("level")
        .agg(pl.first("line"), *(_mean(pl.col(name)) for name in ("a", "b", "rounding")))
        .with_columns(gap=(pl.col("a") - pl.col("b")).abs())
        .filter(pl.col("gap") > _AGREEMENT + pl.col("rounding"))
    )
    for row in levels.sort(-pl.col("gap"), "line").head(1).iter_rows(named=True):
        raise InputError(
            f"{sheet.at(row['line'])}: the win rate of {row['level']} is {row['a']:.1%} by "
            f"{first}, but {row['b']:.1%} by {other}; choose with {first.flags} or {other.flags}"
        )
