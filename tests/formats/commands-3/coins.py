"""Small games whose figures have closed forms."""

import simtiles


class Coins(simtiles.Game):
    """Toss until `heads` have come up. Within n moves, that is a binomial tail."""

    class Rules(simtiles.Rules):
        chance: float = 0.5
        heads: int = 3

    files = ()
    counters = ("tails",)

    def legal(self):
        return ["toss"]

    def play(self, move):
        if self.random.random() < self.rules.chance:
            self.score += 1
        else:
            self.count("tails")
        if self.score >= self.rules.heads:
            self.end = "won"

    def progress(self):
        return 0.95 if self.score == self.rules.heads - 1 else 0


class Guess(simtiles.Game):
    """Name the top card of a shuffled deck, or the next roll. No bot can beat chance."""

    class Rules(simtiles.Rules):
        dice: bool = False

    files = ()
    hidden = ("deck",)

    def deal(self):
        self.deck = self.random.permutation(4).tolist()

    def legal(self):
        return range(4)

    def play(self, move):
        card = self.random.integers(4) if self.rules.dice else self.deck[0]
        self.end = "won" if move == card else "lost"

    def bot_peeker(self, moves, card: int = 0):
        """Looks at the deck."""
        return self.deck[card]
