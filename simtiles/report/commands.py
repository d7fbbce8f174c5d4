"""The commands that a page prints. Each is run in the report's folder, wherever that has moved."""

from collections.abc import Iterable

from simtiles.core.shell import Flag, command
from simtiles.report.view import View
from simtiles.scenario.model import Setup
from simtiles.scenario.schema import BASE, MAIN
from simtiles.stats.targets import typed

_OF_THE_RULES = ("set", "plugin", "skip-bad-levels")


def replay(view: View, setup: Setup, game: int) -> str:
    flags = [("game", game), *((key, getattr(setup, key)) for key in view.keys)]
    return command("replay", ".", [*flags, *_plugins(view, [setup])])


def same_games(view: View) -> str:
    """Empty for a check that gave its setups unequal games, which `run` cannot do."""
    is_even = all("games" not in setup for setup in view.run.manifest["scenario"]["setups"])
    flags = [("out", "again"), *_plugins(view, view.scenario.setups)]
    return command("run", ".", flags) if view.run.can_replay and is_even else ""


def _plugins(view: View, setups: Iterable[Setup]) -> list[Flag]:
    files = view.run.manifest["plugins_from_here"]
    is_needed = any(setup.own or setup.kind not in view.game.bots for setup in setups)
    return [("plugin", file) for file in files] if is_needed else []


def given(view: View, flag: str) -> list[object]:
    """The values that the run's command had for a flag."""
    return [value for name, value in _flags(view) if name == flag]


def _flags(view: View) -> list[Flag]:
    return [(name, value) for name, value in view.run.manifest.get("flags", ())]


def again(view: View, verb: str, *flags: Flag, out: str = ".") -> str:
    """The run's own command, with these flags in place of any of their names. None drops one."""
    replaced = {name for name, _ in flags}
    kept = (each for each in _flags(view) if each[0] not in replaced)
    return _of_the_scenario(
        view, verb, [*kept, *(f for f in flags if f[1] is not None), ("out", out)]
    )


def another(view: View, verb: str, *flags: Flag) -> str:
    """Under the same rules. It writes into a folder within this one, and so replaces nothing."""
    kept = (each for each in _flags(view) if each[0] in _OF_THE_RULES)
    return _of_the_scenario(view, verb, [*flags, *kept, ("out", verb)])


def suggesting(view: View, setup: Setup) -> str:
    """The command that would bring a level to its targets; empty if there is none."""
    targets = view.targets.get((setup.level, setup.bot), ())
    if not (view.game.editor and targets):
        return ""
    aims = (("target", typed(target.metric.name, target.wanted)) for target in targets)
    return another(view, "suggest", *choosing(view, setup), *aims)


def tuning(view: View) -> str:
    """The command that would find each level's move limit; empty if there is none."""
    limits = [setup.limit_to_win for setup in view.leads.values()]
    if not (all(limits) and (sheet := view.run.manifest.get("sheet"))):
        return ""
    chosen = (flag for flag in _flags(view) if flag[0] in ("level", "bot"))
    vary = f"move_limit={(min(limits) + 1) // 2}..{2 * max(limits)}"
    return another(view, "tune", *chosen, ("vary", vary), ("targets", sheet))


def choosing(view: View, setup: Setup) -> list[Flag]:
    """The flags that leave only this setup."""
    has_variants = view.variants[1:] or given(view, "variant")
    usual = [("level", MAIN), *([] if has_variants else [("variant", BASE)])]
    return [name for name in setup.names.items() if name not in usual]


def _of_the_scenario(view: View, verb: str, flags: Iterable[Flag]) -> str:
    """Empty if the scenario or a plugin was no file."""
    manifest = view.run.manifest
    can_be_typed = "flags" in manifest and view.run.can_replay
    return command(verb, manifest["origin"], flags) if manifest["origin"] and can_be_typed else ""
