"""What the headings of a sheet mean. One set serves players' results and targets."""

import re
from dataclasses import dataclass

# The names of each figure, without what is in brackets and words such as `total`.
_COUNTS = {
    "attempts": "attempts plays starts tries games played games_played started attempted",
    "wins": "wins completions completes passes successes clears victories games_won",
    "losses": "losses loses fails failures defeats games_lost",
}
_RATES = {
    "win_rate": "win_rate winrate win_ratio wr pass_rate success_rate completion_rate clear_rate",
    "loss_rate": "loss_rate lose_rate fail_rate failure_rate",
    "attempts_per_win": "attempts_per_win attempts_per_success attempts_per_completion "
    "attempts_per_pass attempts_to_win attempts_to_complete tries_per_win aps apw",
}
# A column named for an outcome holds either a count, or yes and no.
OUTCOMES = {
    "wins": "win won success succeeded complete completed completion pass passed cleared victory",
    "losses": "loss lose lost fail failed failure defeat",
}
_OTHERS = {
    "level": "level level_name level_id level_number level_no level_num level_index levels "
    "lvl stage stage_id row_labels",
    "result": "result outcome status end_reason",
    "count": "count n events event_count frequency",
}
FIGURES = (*_OTHERS, *_COUNTS, *_RATES)
RATES = tuple(_RATES)
LEVEL_NAMES = _OTHERS["level"].split()

# `Score mean (points)` is no expression.
_EXPRESSION = re.compile(
    r"(?<![a-z])((median|share|p[0-9.]+)\s*\(.*?\)|mean(\(|\s*\([^()]* if )[^()]*\))"
)
_COUNTING = re.compile(r"^((grand|total|sum|num|number|no|nb|n|of)_)+|_(count|cnt|total|sum)$")
_MEAN = re.compile(r"^(avg|average|mean)_(of_)?|_(avg|average|mean)$")
_PERCENT = {"pct", "percent", "percentage"}
_TARGET = {"target", "desired", "intended", "wanted"}


@dataclass(frozen=True)
class Heading:
    key: str  # its column in the sheet's rows
    text: str  # as typed
    name: str  # `Target Win Rate (%)` is win_rate
    words: frozenset[str] = frozenset()  # all of them, in brackets too
    figure: str | None = None
    bot: str = ""
    percent: bool = False
    outcome: bool = False  # it may hold yes and no

    @property
    def says_target(self) -> bool:
        return bool(self.words & _TARGET)

    @property
    def without_mean(self) -> str:
        return _MEAN.sub("", self.name)

    def __str__(self) -> str:
        return repr(self.text[:60])


def words_of(text: str) -> list[str]:
    """`numAttempts`, `num_attempts` and `Num. attempts` are alike."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())


def read_heading(place: int, cell: str) -> Heading:
    key, text = str(place), " ".join(cell[:200].split())
    bot, _, rest = text.strip(":*").rpartition(":")
    words = frozenset(words_of(f"{bot} {rest}" if bot.lower() in _TARGET else rest))
    bot = "" if bot.lower() in _TARGET else bot.strip()
    percent = "%" in rest or bool(words & _PERCENT)
    if expression := _EXPRESSION.search(rest.lower()):
        percent = "%" in rest.lower().replace(expression[0], "")
        return Heading(key, text, expression[0], words, None, bot, percent)
    rest = re.sub(r"(?i)^sum ?\((.*)\)$", r"sum \1", rest).replace("/", " per ")
    outside = words_of(re.sub(r"[(\[].*?([)\]]|$)", " ", rest))
    name = "_".join(word for word in outside if word not in _PERCENT | _TARGET)
    figure, outcome = _figure(name, percent, "#" in rest)
    return Heading(key, text, name, words, figure, bot, percent, outcome)


def _named(name: str, names: dict[str, str]) -> str | None:
    """`WINRATE` and `levelid` have lost the gaps between their words."""
    joined = name.replace("_", "")
    return next((key for key in names if joined in names[key].replace("_", "").split()), None)


def _figure(name: str, percent: bool, numbered: bool) -> tuple[str | None, bool]:
    """And whether the column may hold yes and no."""
    own = name.removeprefix("level_")
    if figure := _named(name, _OTHERS) or _named(_MEAN.sub("", own), _RATES):
        return figure, False
    counted = _COUNTING.sub("", own)
    outcome = _named(re.sub("^(is|did|has)_", "", counted), OUTCOMES)
    figure = _named(counted, _COUNTS) or outcome
    if percent:  # as in `Win %`
        return {"wins": "win_rate", "losses": "loss_rate"}.get(figure or ""), False
    if own in ("attempt_count", "play_count", "start_count"):  # `attempt` alone is a serial number
        return "attempts", False
    return figure or _named(own, {"result": _OTHERS["result"]}), bool(
        outcome and counted == own and not numbered
    )
