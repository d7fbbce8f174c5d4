"""The rules and the bots that a run was played with, in full."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from simtiles.report.parts import Table
from simtiles.report.view import View
from simtiles.report.words import assignment, common_differences, differences, is_grid
from simtiles.scenario.schema import BASE
from simtiles.scenario.values import write_value

_MOST = 120  # variants, or bots


def departures(view: View) -> Iterator[tuple[str, str, str]]:
    """What differs from the defaults, and what each variant and bot changes in that.

    Each is given by its name, in words if it is a variant, and as a scenario would have it.
    """
    lead = view.leads[view.levels[0]]
    shared = ", ".join(assignment(*rule) for rule in view.shared_rules.items())
    whose = "all levels" if view.levels[1:] else lead.variant
    yield f"Rules of {whose}", "", shared or "every rule has its default value"
    for variant in view.variants[1:_MOST]:
        written = _variant_rules(view, variant) or "no difference here"
        yield f"Variant {variant}", view.variant_words[variant], written
    rules = view.scenario.by_key[lead.level, view.variants[0], lead.bot].rules
    for bot in view.bots[:_MOST]:
        setup = view.scenario.by_key[lead.level, view.variants[0], bot]
        settings = (
            assignment(*item) for item in setup.settings.model_dump().items() if item[1] != {}
        )
        parts = (f"kind = {write_value(setup.kind)}", *settings, differences(setup.rules, rules))
        yield f"Bot {bot}", "", ", ".join(filter(None, parts))
    if max(len(view.variants), len(view.bots)) > _MOST:
        yield "The others", "", "see run.json"


def _variant_rules(view: View, variant: str) -> str:
    by_key, bot = view.scenario.by_key, view.bots[0]
    first = BASE if BASE in view.variants else view.variants[0]
    pairs = [(by_key[level, variant, bot], by_key[level, first, bot]) for level in view.levels]
    rules = common_differences([(setup.rules, base.rules) for setup, base in pairs])
    settings = common_differences([(setup.settings, base.settings) for setup, base in pairs])
    return ", ".join(filter(None, (rules, settings)))


def rules_table(view: View) -> Table:
    lead = view.leads[view.levels[0]]
    varying = {key for own in view.own_rules.values() for key in own} - view.shared_rules.keys()
    rows = [
        [key, "see each level" if key in varying else _written(value), _meaning(lead.rules, key)]
        for key, value in lead.written_rules.items()
    ]
    return Table(["rule", "value", "meaning"], rows, 3, title=f"Every rule of {lead.variant}")


def _written(value: Any) -> str:
    value = int(value) if isinstance(value, float) and value.is_integer() else value
    return "not set" if value in (None, {}) else value if is_grid(value) else write_value(value)


def _meaning(rules: BaseModel, key: str) -> str:
    fields = {field.alias or name: field for name, field in type(rules).model_fields.items()}
    return fields[key].description or ""
