"""The few plain sentences that a report opens with, computed from the run."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from math import hypot, inf, isfinite, sqrt

from simtiles.balance.difficulty import NEVER_WON, SPIKE
from simtiles.report import tables
from simtiles.report.view import View
from simtiles.report.words import Row, change, interval, number, some, summary_cell
from simtiles.scenario.model import BASE, Setup
from simtiles.scenario.values import write_value
from simtiles.stats.bounds import Bounds
from simtiles.stats.intervals import Estimate

_MOST_OF_A_KIND = 5
_LITTLE_SKILL = 0.2  # of one game's standard deviation: Cohen's "small"
_LITTLE_LEAD = 0.02  # in win rate, where nearly every game is won or lost
_STATUSES = {
    "reached": "meet their targets",
    "nearest": "are as near as the values allow",
    "undecided": "are undecided",
    "missed": "are out of reach",
}


@dataclass(frozen=True)
class Finding:
    kind: str
    text: str

    @property
    def warns(self) -> bool:
        return self.kind not in ("overview", "change", "no_change", "sweep", "tuned", "passed")


def findings(view: View) -> list[Finding]:
    finders = (
        _tuning,
        _sweep,
        _changes,
        _checks,
        _skipped,
        _concerns,
        _capped,
        _levels,
        _unusual,
        _skill,
        _precision,
    )
    found = [finding for finder in finders for finding in finder(view)]
    return (
        found
        if any(f.kind in ("change", "sweep", "tuned", "unreachable") for f in found) or view.study
        else [_overview(view), *found]
    )


def _overview(view: View) -> Finding:
    metric, parts = view.headline[0], []
    for setup in view.setups(view.variants[:1], view.bots):
        if row := view.row(setup, metric.name):
            parts.append(f"{summary_cell(row, metric)} for the {setup.bot} bot")
    where = f" on {view.level}, of middle difficulty" if len(view.levels) > 1 else ""
    return Finding("overview", f"{metric.label}{where}: {some(parts, 4) or 'not measured'}.")


def _changes(view: View) -> Iterator[Finding]:
    by_variant: dict[str, list[Row]] = defaultdict(list)
    for row in view.main_changes:
        by_variant[row["variant"]].append(row)
    for variant, rows in islice(by_variant.items(), _MOST_OF_A_KIND):
        # The lead metric says most; then the largest changes, all for one player and level.
        lead = next((row for row in rows if row["metric"] == view.headline[0].name), rows[0])
        alike = [
            r
            for r in rows
            if r is not lead and (r["level"], r["bot"]) == (lead["level"], lead["bot"])
        ]
        where = f" on {lead['level']}" if len(view.levels) > 1 else ""
        effects = "; ".join(_effect(view, row) for row in [lead, *alike[:2]])
        what = view.variant_rules(variant)
        what = f"{variant} ({what})" if 0 < len(what) <= 90 else variant
        yield Finding("change", f"With {what}, for the {lead['bot']} bot{where}: {effects}.")
    if rest := list(by_variant)[_MOST_OF_A_KIND:]:
        yield Finding("change", f"Smaller changes come from {some(rest)}.")
    quiet = (
        [v for v in view.variants if v != BASE and v not in by_variant] if view.comparison else []
    )
    unclear = {row["variant"] for row in view.comparison if row["verdict"] == "unclear"}
    if same := [variant for variant in quiet if variant not in unclear]:
        tolerance = f"{view.run.manifest['tolerance']:.2%}".replace(".00", "")
        yield Finding("no_change", f"No metric moves by more than {tolerance} with {some(same)}.")
    if vague := [variant for variant in quiet if variant in unclear]:
        yield Finding(
            "no_change", f"No clear change shows with {some(vague)}; more games may show one."
        )


def _effect(view: View, row: Row) -> str:
    metric = view.metric(row["metric"])
    error = (row["high"] - row["low"]) / 2
    before, after = (number(row[side], metric.unit, error) for side in ("base", "value"))
    size = change(row, metric)
    if row["relative"] and metric.unit != "share" and isfinite(row["base"] + row["diff"]):
        mean, low, high = (row[key] / row["base"] for key in ("diff", "low", "high"))
        size = interval(mean, low, high, "share", signed=True)
    label = metric.label[0].lower() + metric.label[1:]
    way = "up" if row["verdict"] == "higher" else "down"
    return f"{label} {way} from {before} to {after} ({size})"


def _sweep(view: View) -> Iterator[Finding]:
    if view.study.get("kind") != "sweep":
        return
    metric = view.headline[0]
    for bot in view.bots[:_MOST_OF_A_KIND]:
        rows = [view.row(setup, metric.name) for setup in view.setups(view.variants, [bot])]
        ordered = sorted((r for r in rows if r and r["mean"] is not None), key=lambda r: r["mean"])
        if ordered:
            least, most = (
                f"{summary_cell(r, metric)} at {r['variant']}" for r in (ordered[0], ordered[-1])
            )
            where = f" on {view.level}" if len(view.levels) > 1 else ""
            yield Finding(
                "sweep", f"{metric.label} for the {bot} bot{where}: from {least} to {most}."
            )


def _tuning(view: View) -> Iterator[Finding]:
    outcomes = view.study.get("outcomes", [])
    if len(view.levels) > 1 and outcomes:
        worst = {
            row["level"]: tables.status_of(row)
            for row in sorted(
                outcomes, key=lambda row: list(_STATUSES).index(tables.status_of(row))
            )
        }
        counts = Counter(worst.values())
        parts = (
            f"{counts[status]} {words}" for status, words in _STATUSES.items() if counts[status]
        )
        yield Finding("tuned", f"Of {len(view.levels)} levels, {', '.join(parts)}.")
        outcomes = [row for row in outcomes if not row["reached"] or row.get("own_is_nearer")]
    aims = Counter(row["level"] for row in view.study.get("outcomes", []))
    for row in outcomes[:_MOST_OF_A_KIND]:
        yield _outcome(view, row, aims[row["level"]] > 1)


def _outcome(view: View, row: Row, among_others: bool) -> Finding:
    metric, status = view.metric(row["metric"]), tables.status_of(row)
    values = ", ".join(f"{key} = {write_value(value)}" for key, value in row["values"].items())
    gives = f"gives {interval(row['mean'], row['low'], row['high'], metric.unit)} on fresh games"
    aim = f"{metric.name} {row['target']} for the {row['bot']} bot"
    aim += f" on {row['level']}" if len(view.levels) > 1 else ""
    if status == "missed":
        aim += " together with the other targets" if among_others else ""
        return Finding(
            "unreachable", f"No candidate reaches {aim}. The nearest, {values}, {gives}."
        )
    if status == "undecided":
        return Finding("undecided", f"Undecided: {aim}. {values} {gives}; {row['reason']}.")
    if row.get("own_is_nearer"):
        own = number(row["own"], metric.unit, (row["high"] or 0) - (row["mean"] or 0))
        text = f"For {aim}, keep the rules as they are: they give {own}, and {values} {gives}."
        return Finding("own_is_nearer", text)
    if status == "nearest":
        off = tables.miss_of(row, metric)
        return Finding("tuned", f"The nearest to {aim} is {values}, which {gives}: off by {off}.")
    return Finding("tuned", f"For {aim}, set {values}, which {gives}.")


def _checks(view: View) -> Iterator[Finding]:
    results = view.run.manifest["checks"]
    for status, words in (("fail", "failed"), ("undecided", "is undecided")):
        matching = [result for result in results if result["status"] == status]
        for result in matching[:_MOST_OF_A_KIND]:
            what = f"{result['metric']} {result['bounds']} ({tables.check_place(result)})"
            yield Finding(
                status, f"A check {words}: {what}. It is {tables.check_numbers(result, view.game)}."
            )
        if len(matching) > _MOST_OF_A_KIND:
            yield Finding(
                status, f"{len(matching) - _MOST_OF_A_KIND} more are listed as {status} below."
            )
    judged = [result["status"] for result in results if result["status"] != "skipped"]
    if set(judged) == {"pass"}:
        yield Finding("passed", f"Every check that was judged passes ({len(judged)}).")


def _skipped(view: View) -> Iterator[Finding]:
    if skipped := view.scenario.skipped:
        total = len(skipped) + len(view.levels)
        yield Finding("skipped", f"{len(skipped)} of {total} levels did not load: {some(skipped)}.")


def _concerns(view: View) -> Iterator[Finding]:
    for place, concern in view.concerns[:_MOST_OF_A_KIND]:
        where = f"In {place}" if place else "In these rules"
        yield Finding("concern", f"{where}, {concern}.")
    if rest := view.concerns[_MOST_OF_A_KIND:]:
        places = some(dict.fromkeys(place for place, _ in rest if place))
        yield Finding("concern", f"{len(rest)} more likely mistakes are in the report: {places}.")


def _capped(view: View) -> Iterator[Finding]:
    if view.capped:
        where = some(f"{count:,} of {view.label(s.names)}" for s, count in view.capped.items())
        yield Finding(
            "capped",
            f"{sum(view.capped.values()):,} games were capped: cut off unfinished ({where}). "
            "There, figures marked ≥ or ≤ are only bounds, and others may be off either way.",
        )


def _levels(view: View) -> Iterator[Finding]:
    if view.study.get("kind") == "tune":  # its targets say how hard a level should be
        return
    rows = view.rows("difficulty")
    if not rows:  # a single level can be unwinnable too
        rows = [
            s.names | {"flag": NEVER_WON}
            for s in view.scenario.setups
            if view.mean(s, "win_rate") == 0
        ]
    for flag, kind, words in (
        (NEVER_WON, "never_won", "Never won"),
        (SPIKE, "spike", "Difficulty spikes"),
    ):
        variants: dict[tuple[str, str], list[str]] = defaultdict(list)
        for row in rows:
            if row["flag"] == flag:
                variants[row["bot"], row["level"]].append(row["variant"])
        players: dict[str, list[str]] = defaultdict(list)
        for (bot, level), names in variants.items():
            under = f" under {some(names, 3)}" if len(names) < len(view.variants) else ""
            players[f"the {bot} bot{under}"].append(level)
        parts = [
            f"{who} on {some(levels)}" if len(view.levels) > 1 else who
            for who, levels in players.items()
        ]
        if parts:
            more = f"; and {len(parts) - 4} more" if len(parts) > 4 else ""
            yield Finding(
                kind,
                f"{words} {'by' if flag == NEVER_WON else 'for'} {'; '.join(parts[:4])}{more}.",
            )


def _unusual(view: View) -> Iterator[Finding]:
    odd: dict[tuple[str, str], list[tuple[Setup, Row]]] = defaultdict(list)
    for setup in view.scenario.setups:
        for name, (least, most, words) in view.game.usual(setup.rules).items():
            row = view.row(setup, name)
            if row and row["mean"] is not None and Bounds(least, most).excludes(_estimate(row)):
                odd[name, words].append((setup, row))
    for (name, words), found in odd.items():
        metric = view.metric(name)
        cases = some(
            (f"{summary_cell(row, metric)} for {view.label(s.names)}" for s, row in found), 3
        )
        per = "" if metric.unit == "share" or metric.per_move else " a game"
        yield Finding("unusual", f"{words.capitalize()}. {metric.label}{per}: {cases}.")


def _skill(view: View) -> Iterator[Finding]:
    keys = [key for key in view.keys if key != "bot"]
    if flat := [row for row in view.rows("skill") if _is_flat(view, row)]:
        where = f" in {some(' / '.join(row[key] for key in keys) for row in flat)}" if keys else ""
        yield Finding(
            "no_skill",
            f"Skill does not separate the bots{where}: the strongest leads the weakest "
            "by little or nothing, next to the luck of one game.",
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


def _precision(view: View) -> Iterator[Finding]:
    if view.run.manifest.get("precision_reached") is False:
        asked = ", ".join(view.run.manifest["precision"])
        yield Finding(
            "imprecise", f"{view.scenario.games:,} games did not reach the precision {asked}."
        )
