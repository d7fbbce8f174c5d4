"""Which elements act, and in what order."""

from tests.reference.elements.effects import Effects


def after_damage(rules, board, chance, hit, broken):
    """Do `on_hit` and `on_break` for a round's damage."""
    effects = Effects(rules, board, chance)
    for name, cells in sorted({*hit, *broken}, key=_turn):
        element = board.elements[name]
        if element["on_hit"] and (name, cells) in hit:
            effects.do(element["on_hit"], cells)
        if element["on_break"] and (name, cells) in broken and not element["endless"]:
            effects.do(element["on_break"], cells)
    return effects


def after_move(rules, board, chance, number, disturbed):
    """Do `on_calm` and `on_move`. `disturbed` names the elements that lost a layer in the move."""
    effects = Effects(rules, board, chance)
    for name, element in sorted(board.elements.items()):
        calm = name not in disturbed and all(name != other for other, _ in effects.hit)
        if element["on_calm"] and calm and (acting := _unshielded(board, name)):
            effects.do(element["on_calm"], [cell for cells in acting for cell in cells])
    for name, element in sorted(board.elements.items()):
        if element["on_move"] and number % element["on_move"]["every"] == 0:
            for cells in _unshielded(board, name):
                effects.do(element["on_move"], cells)
    return effects


def _turn(entry):
    name, ((r, c), *_) = entry
    return name, c, -r


def _unshielded(board, name):
    slot = board.elements[name]["slot"]
    return [cells for cells in board.each(name) if not board.shielded(cells[0], slot)]
