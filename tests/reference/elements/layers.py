"""Taking layers, and what follows when the last one goes."""


def take_layers(board, losses):
    """Returns a report for each layer taken, and for each element broken.

    A loss is (slot, cell, color). The color is one of a piece's `needs`, or None for the first.
    """
    hit, broken = [], []
    renewed = set()
    for slot, cell, letter in losses:
        held = board.slots[slot].get(cell)
        if not held or held in renewed or (letter and letter not in held.layers):
            continue
        element = board.elements[held.name]
        report = held.name, board.extent(slot, cell)
        hit.append(report)
        if element["endless"]:
            broken.append(report)
        elif held.count() > 1 and element["needs"]:
            held.layers = held.layers.replace(letter or held.layers[0], "")
        elif held.count() > 1:
            held.layers -= 1
        elif element["renews"]:
            broken.append(report)
            held.layers = element["layers"]
            renewed.add(held)
        else:
            broken.append(board.remove(slot, cell))
    return hit, broken
