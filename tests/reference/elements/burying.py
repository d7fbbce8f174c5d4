"""Buried things: where `bury` puts them, and when they are found."""

from tests.reference.elements.board import rectangle
from tests.reference.elements.declarations import read_cell
from tests.reference.elements.tiles import draw_cell
from tests.reference.match3 import TRIES, fill_order


def bury(rules, board, chance):
    for _ in range(TRIES):
        if _bury_all(rules, board, lambda corners: draw_cell(corners, chance.bury)):
            return
    if not _bury_all(rules, board, lambda corners: fill_order(corners)[0]):
        raise ValueError("there is no room for all that `bury` names")


def uncovered(board):
    """The top left of each buried thing whose cells are all bare."""
    things = {board.extent("buried", cell) for cell in board.slots["buried"]}
    return [cells[0] for cells in things if all(map(board.bare, cells))]


def _bury_all(rules, board, choose):
    """Bury them all or none, and say which."""
    room = {cell for cell in board.cells if not board.bare(cell)} - set(board.slots["buried"])
    if rules["belt_floors"]:
        room -= {read_cell(text) for belt in rules["belts"] for text in belt}
    chosen = {}
    for name, count in sorted(rules["bury"].items()):
        size = board.elements[name]["size"]
        for _ in range(count):
            corners = [cell for cell in room if room.issuperset(rectangle(cell, size))]
            if not corners:
                return False
            corner = choose(corners)
            chosen[corner] = name
            room -= set(rectangle(corner, size))
    for corner, name in chosen.items():
        board.put(corner, name)
        board.join("buried", corner)
    return True
