"""The ways in which a sheet's columns give players' win rates."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import polars as pl

from simtiles.core.errors import InputError, suggest
from simtiles.core.shell import join_command
from simtiles.sheets.headings import FIGURES, RATES, Heading, words_of
from simtiles.sheets.numbers import Rates, counts, holds_outcomes, outcomes, win_rates
from simtiles.sheets.sheet import Sheet, some

_MOST_ALIKE = 5  # columns for one figure


@dataclass(frozen=True, eq=False)
class RateColumns:
    """Some columns, and what they give for each row."""

    headings: tuple[Heading, ...]
    rate: pl.Expr
    attempts: pl.Expr
    begun: pl.Expr = field(default_factory=lambda: pl.lit(False))  # some count is above 0
    rounded: Rates | None = None

    @property
    def span(self) -> tuple[pl.Expr, pl.Expr]:
        """The least and the most that the rate can be, given its rounding."""
        return (self.rounded.least, self.rounded.most) if self.rounded else (self.rate, self.rate)

    @property
    def rounding(self) -> pl.Expr:
        return pl.max_horizontal(self.rate - self.span[0], self.span[1] - self.rate)

    @property
    def flags(self) -> str:
        return " ".join(_flag(heading) for heading in self.headings)

    def __str__(self) -> str:
        return " and ".join(map(str, self.headings))


def _flag(heading: Heading, figure: str = "") -> str:
    return join_command(["--column", f"{figure}={heading.text}" if figure else heading.text])


class Choice:
    """The columns that the user named, each as HEADING or FIGURE=HEADING."""

    def __init__(self, columns: Sequence[str]) -> None:
        self._figures: dict[str, str | None] = {}
        for text in map(str, columns):
            figure, _, heading = text.partition("=")
            if heading and figure.strip().lower() in FIGURES:
                self._figures[heading] = figure.strip().lower()
            else:
                self._figures[text] = None

    def _naming(self, heading: Heading) -> list[str]:
        def spelled(text: str) -> tuple[str, bool]:
            return "".join(words_of(text)), "%" in text

        return [
            text
            for text in self._figures
            if heading.text and spelled(text) == spelled(heading.text)
        ]

    def names(self, heading: Heading) -> bool:
        return bool(self._naming(heading))

    def rename(self, heading: Heading) -> Heading:
        for figure in filter(None, (self._figures[text] for text in self._naming(heading))):
            # `result=Lost` says that the column holds outcomes, and its name says which.
            if figure == "result" and heading.outcome:
                return heading
            return replace(heading, figure=figure, outcome=False, words=frozenset())
        return replace(heading, words=frozenset()) if self.names(heading) else heading

    def narrow(self, sheet: Sheet) -> Sheet:
        """With no figure under a heading that was passed over, or that says it is a target."""
        named = [heading for heading in sheet.headings if self.names(heading)]
        for text in self._figures:
            if not any(text in self._naming(heading) for heading in named):
                figure, equals, _ = text.partition("=")
                remedy = suggest(text, (heading.text for heading in sheet.headings if heading.text))
                if equals:
                    remedy = f"{figure!r} is no figure: {suggest(figure, FIGURES)}"
                raise InputError(f"--column: {sheet.name} has no column {text[:60]!r}; {remedy}")
        for heading in (heading for heading in named if not heading.figure):
            raise InputError(
                f"--column: say what {heading} holds, as in {_flag(heading, 'wins')}; "
                f"choose from {some(FIGURES)}"
            )
        figures = {heading.figure for heading in named}
        given = figures - {"level"}
        outcome = any(heading.outcome or heading.figure == "result" for heading in named)
        whole = outcome or given & set(RATES) or len(given) > 1

        def is_used(heading: Heading) -> bool:
            if heading in named or heading.figure in figures or heading.says_target:
                return heading in named
            if heading.figure == "level" or not given:
                return True
            if given & set(RATES):  # a rate is still weighted
                return heading.figure == "attempts"
            if given == {"result"}:
                return heading.figure == "count"
            return not whole and heading.figure not in RATES

        headings = [h if is_used(h) else replace(h, figure=None) for h in sheet.headings]
        return replace(sheet, headings=headings)


def without_parts(sheet: Sheet) -> Sheet:
    """A pivot table has a figure for each day, under one heading, and then its total."""
    parts: list[Heading] = []
    for figure in ("attempts", "wins", "losses", *RATES):
        alike = sheet.holding(figure)
        own = [heading for heading in alike if "total" not in heading.words]
        if len(alike) == len(own) + 1 and len(own) > 1 and len({h.name for h in own}) == 1:
            parts += own
    headings = [replace(h, figure=None) if h in parts else h for h in sheet.headings]
    return replace(sheet, headings=headings)


def readings_of(sheet: Sheet, choice: Choice) -> list[RateColumns]:
    """All that the sheet has. Counts come first, since they are not rounded."""
    sheet.refuse_repeats(sheet.holding("attempts", "wins", "losses", *RATES))
    for figure in FIGURES:
        if len(alike := sheet.holding(figure)) > _MOST_ALIKE:
            raise InputError(f"{sheet.at()}: {some(alike, 3)} are alike; name one with --column")
    flags = [h for h in sheet.holding("wins", "losses") if holds_outcomes(sheet, h)]
    attempts, wins, losses = (
        {
            heading: counts(sheet, heading)
            for heading in sheet.holding(figure)
            if heading not in flags
        }
        for figure in ("attempts", "wins", "losses")
    )
    found = [
        *(_counted(a, w, attempts[a], wins[w]) for a, w in product(attempts, wins)),
        *(
            _counted(w, x, wins[w] + losses[x], wins[w], wins[w], losses[x])
            for w, x in product(wins, losses)
        ),
    ]
    if not wins:
        found += [
            _counted(a, x, attempts[a], attempts[a] - losses[x])
            for a, x in product(attempts, losses)
        ]
    checked = bool(found)
    for heading in (heading for figure in RATES for heading in sheet.holding(figure)):
        rates = win_rates(sheet, heading, checked)
        reading = RateColumns((heading,), rates.values, pl.lit(None, pl.Float64), rounded=rates)
        weights = attempts or {
            h: pl.when(rates.values > 0).then(count / rates.values) for h, count in wins.items()
        }
        for other, count in list(weights.items())[:1]:
            headings = (heading,) if checked else (other, heading)
            reading = replace(reading, headings=headings, attempts=count)
        found.append(reading)
    return found or _row_per_attempt(sheet, flags or sheet.holding("result"), choice)


def _counted(
    first: Heading, second: Heading, attempts: pl.Expr, wins: pl.Expr, *parts: pl.Expr
) -> RateColumns:
    begun = pl.any_horizontal(count.fill_null(0) > 0 for count in parts or (attempts, wins))
    return RateColumns((first, second), (wins / attempts).fill_nan(None), attempts, begun)


def _row_per_attempt(sheet: Sheet, results: Sequence[Heading], choice: Choice) -> list[RateColumns]:
    """Each row has one outcome, and stands for one attempt or for as many as its `count`."""
    if not results:
        raise InputError(
            f"{sheet.at()}: it needs the columns attempts and wins, or wins and losses, or "
            "win_rate, or attempts_per_win, or a result for each attempt; "
            "say which column is which, as in --column wins=HEADING"
        )
    result = results[0]
    for attempts in sheet.holding("attempts"):
        if not (choice.names(attempts) and result.figure == "wins"):
            raise InputError(
                f"{sheet.at()}: {attempts} beside {result} could mean three things. If a row is "
                f"one attempt, give {_flag(result, 'result')}; if it is a player's attempts up to "
                f"a win, {_flag(attempts)} {_flag(result, 'wins')}; if it counts the attempts "
                f"that ended so, {_flag(result, 'result')} {_flag(attempts, 'count')}"
            )
        return [_counted(attempts, result, counts(sheet, attempts), outcomes(sheet, result))]
    weights = sheet.holding("count")[:1]
    count = counts(sheet, weights[0]) if weights else pl.lit(1.0)
    return [RateColumns((each, *weights), outcomes(sheet, each), count) for each in results]
