"""The boards of suggestions and of generated levels."""

from collections.abc import Iterator
from dataclasses import replace

from simtiles.core.batch import Json
from simtiles.core.text import Cell
from simtiles.report.boards.pictures import opening_scene
from simtiles.report.boards.vectors import Art
from simtiles.report.canvas import Canvas
from simtiles.report.findings import designs
from simtiles.report.section import Card, Section
from simtiles.report.view import View
from simtiles.scenario.layers import with_values
from simtiles.scenario.model import BASE


def suggestions(view: View, _: Canvas, art: Art) -> Iterator[Section]:
    rows = []
    for level in view.study["levels"]:
        name, first = level["level"], level["suggestions"][0]
        base = view.scenario.by_key[name, BASE, view.lead_bot]
        scene, aims = opening_scene(view.scenario, base), designs.aims(view, first)
        cards = [Card("As it is", f"The target is {aims}.", art.board(scene, _cells(first)))]
        for rank, each in enumerate(level["suggestions"], 1):
            edited = replace(base, rules=with_values(base.rules, each["values"]))
            board = art.board(opening_scene(view.scenario, edited), _cells(each))
            text = f"{designs.in_words(view, level, each)} Its file is {each['file']}."
            cards.append(Card(f"Suggestion {rank}", text, board))
        rows.append((name if view.levels[1:] else "", cards))
    intro = (
        "A black frame marks each cell that changes. In the rest of this report, the variant "
        "named suggested is each level's first suggestion."
    )
    yield Section("Suggestions", intro, cards=rows)


def generated(view: View, _: Canvas, art: Art) -> Iterator[Section]:
    cards = []
    for level in view.study["levels"]:
        setup = view.leads[level["level"]]
        moves = f"{setup.limit_to_win} moves; " if setup.limit_to_win else ""
        board = art.board(opening_scene(view.scenario, setup))
        cards.append(Card(level["level"], f"{moves}{designs.figures(view, level, False)}.", board))
    yield Section("The new levels", "", [designs.generated_table(view)], cards=[("", cards)])


def _cells(suggestion: Json) -> list[Cell]:
    return [(row, column) for row, column in suggestion["cells"]]
