"""One folder for each command that plays: its result, its work, and its words.

No study imports another. One that stores a result has a `NAMEPresenter`, by which it is found.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import cast

from simtiles.core.errors import InputError
from simtiles.report.presenter import Presenter
from simtiles.report.view import Focus
from simtiles.store.run import Run


def presenter_of(run: Run, focus: Focus | None = None) -> Presenter:
    if not (study := run.manifest["study"]):
        return Presenter(run, focus)
    kind = str(study.get("kind"))
    if not (kind.isidentifier() and find_spec(f"{__name__}.{kind}")):
        raise InputError(f"{run.path}: this simtiles has no command {kind[:40]!r}; upgrade it")
    presenter = getattr(import_module(f"{__name__}.{kind}"), f"{kind.capitalize()}Presenter")
    return cast(Presenter, presenter(run, focus))
