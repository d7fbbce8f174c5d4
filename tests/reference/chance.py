"""The random streams in plain Python, from their description, to feed the slow rules."""

from itertools import accumulate

WORD = 2**64 - 1
GAMMA = 0x9E3779B97F4A7C15


def mix(word):
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 & WORD
    word = (word ^ word >> 27) * 0x94D049BB133111EB & WORD
    return word ^ word >> 31


class Stream:
    def __init__(self, *words):
        self.state = 0
        for word in words:
            self.state = mix((self.state + GAMMA) & WORD ^ word)

    def draw(self):
        self.state = (self.state + GAMMA) & WORD
        return mix(self.state)

    def below(self, limit):
        return (self.draw() >> 32) * limit >> 32

    def weighted(self, weights):
        ticket = self.below(sum(weights.values()))
        passed = zip(weights, accumulate(weights.values()), strict=True)
        return next(choice for choice, total in passed if ticket < total)


class Chance:
    def __init__(self, seed, game, weights=()):
        self.tiles, self.effects = Stream(seed, game, 0), Stream(seed, game, 1)
        self.boosters = Stream(seed, game, 3, 4)
        self.burials = Stream(seed, game, 3, 5)
        self.equal = len(set(weights)) == 1
        bounds = [round(total / sum(weights) * 2**30) for total in accumulate(weights)]
        sizes = [high - low for low, high in zip([0, *bounds], bounds, strict=False)]
        self.weights = dict(zip("abcdefgh", sizes, strict=False))

    def below(self, limit):
        return self.effects.below(limit)

    def boost(self, limit):
        return self.boosters.below(limit)

    def bury(self, limit):
        return self.burials.below(limit)

    def uniform(self):
        return (self.effects.draw() >> 11) / 2**53

    def tile(self, allowed):
        if self.equal and len(allowed) == len(self.weights):
            return self.color(allowed)
        return self.tiles.weighted({letter: self.weights[letter] for letter in allowed})

    def color(self, allowed):
        return allowed[self.tiles.below(len(allowed))]

    def value(self, low, top, falling):
        values = range(low, top + 1)
        return self.tiles.weighted({value: top + 1 - value if falling else 1 for value in values})
