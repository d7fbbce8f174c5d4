"""Which elements act, and in what order."""


def after_damage(effects, hit, broken):
    """Do `on_hit` and `on_break` for a round's damage."""
    board = effects.board
    broke = {(name, cells) for name, cells in broken if not board.elements[name]["endless"]}
    # Looked up before any acts, since one that is then put in its place is another element.
    whole = {report: board.held(*report) for report in set(hit) - broke}
    for report in sorted({*hit, *broke}, key=_turn):
        name, cells = report
        if report in hit:
            effects.do(board.elements[name]["on_hit"], cells, whole.get(report))
        if report in broke:
            effects.do(board.elements[name]["on_break"], cells)


def after_move(effects, number, disturbed):
    """Fuses drop, and then come `on_expire`, `on_calm` and `on_move`.

    `disturbed` names the elements whose `on_calm` the move has held back.
    """
    board = effects.board
    for name, cells in sorted(_drop_fuses(board), key=_turn):
        effects.do(board.elements[name]["on_expire"], cells)
    for name, element in sorted(board.elements.items()):
        calm = name not in disturbed | disturbed_by(board, effects.hit)
        if element["on_calm"] and calm and (acting := _unshielded(board, name)):
            effects.do(element["on_calm"], [cell for cells in acting for cell in cells])
    for name, element in sorted(board.elements.items()):
        if element["on_move"] and number % element["on_move"][0]["every"] == 0:
            acting = [(cells, board.held(name, cells)) for cells in _unshielded(board, name)]
            for cells, held in acting:
                if held not in effects.became:
                    effects.do(element["on_move"], cells, held)


def disturbed_by(board, hit):
    """The elements that these lost layers hold back, whatever took them."""
    return {name for name, _ in hit if not board.elements[name]["calm_after_blast"]}


def _drop_fuses(board):
    """Returns a report for each fuse that has expired and gone."""
    expired = []
    for cell, fuse in board.fuses().items():
        fuse.layers -= 1
        if fuse.layers == 0 and board.elements[fuse.name]["on_expire"]:
            expired.append(board.remove("rider", cell))
    return expired


def _turn(entry):
    name, ((r, c), *_) = entry
    return name, c, -r


def _unshielded(board, name):
    slot = board.elements[name]["slot"]
    return [cells for cells in board.each(name) if not board.shielded(cells[0], slot)]
