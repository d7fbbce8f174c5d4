"""The board as a trace writes it."""


def grids(board):
    def rows(token):
        return [" ".join(token((r, c)) for c in range(board.columns)) for r in range(board.rows)]

    def rows_of(slot):
        return rows(lambda cell: _element_token(board, slot, cell) or ".")

    pieces = rows(lambda cell: _board_token(board, cell))
    return {"board": pieces} | {slot: rows_of(slot) for slot in ("cover", "floor", "buried")}


def _element_token(board, slot, cell):
    held = board.slots[slot].get(cell)
    if not held:
        return None
    if isinstance(held.layers, str):
        return f"{held.name}={held.layers}"
    return f"{'X' if held.name == 'crate' else held.name}{held.layers}"


def _board_token(board, cell):
    if cell not in board.cells:
        return "#" if cell in board.holes else "~"
    if rider := _element_token(board, "rider", cell):
        return f"{board.tiles[cell]}+{rider}"
    return board.tiles.get(cell) or _element_token(board, "piece", cell) or "_"
