def first(seen):
    return seen["legal"].argmax(axis=1)
