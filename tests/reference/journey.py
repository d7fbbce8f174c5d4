"""Journeys, slowly: one player at a time, and as an exact Markov chain.

`odds(bot, variant, level)` gives the chances of a win, of an offer that would win, and of one that
would not. Variant 0 is the usual, then come the streak's, and last the help's.
"""

from collections import Counter, defaultdict


def _refilled(lives, waited, minutes, journey):
    """Lives, and the wait so far for the next, after some minutes."""
    waited += minutes
    while lives < journey.lives and waited >= journey.refill_minutes:
        lives, waited = lives + 1, waited - journey.refill_minutes
    return lives, waited if lives < journey.lives else 0


def _variant(journey, wins, losses):
    if journey.help and losses >= journey.help.after_losses:
        return len(journey.streak) + 1
    return min(wins, len(journey.streak))


def _quitting(journey, won, earlier_losses):
    if not (odds := journey.quit):
        return 0
    return (
        odds.after_win if won else min(odds.after_loss + odds.per_loss_in_a_row * earlier_losses, 1)
    )


def one_player(journey, levels, bot, odds, random):
    """What happened, counted by level and event."""
    events, between = Counter(), 1440 / journey.sessions_per_day
    level = wins = losses = waited = clock = 0
    lives = journey.lives
    for session in range(journey.days * journey.sessions_per_day):
        lives, waited = _refilled(lives, waited, session * between - clock, journey)
        clock = session * between
        for _ in range(journey.attempts_per_session):
            if (journey.lives and not lives) or clock + journey.minutes_per_attempt > (
                session + 1
            ) * between:
                break
            clock += journey.minutes_per_attempt
            lives, waited = _refilled(lives, waited, journey.minutes_per_attempt, journey)
            win, saving, hopeless = odds(bot, _variant(journey, wins, losses), level)
            draw = random.random()
            won = draw < win
            events[level, "attempts"] += 1
            if journey.offer and win <= draw < win + saving + hopeless:
                is_taken = random.random() < journey.offer.take
                won = is_taken and draw < win + saving
                events[level, "offers"] += 1
                events[level, "offers_taken"] += is_taken
                events[level, "offers_won"] += won
            leaving = _quitting(journey, won, losses)
            if won:
                events[level, "passed"] += 1
                level, wins, losses = level + 1, wins + 1, 0
            else:
                wins, losses, lives = 0, losses + 1, lives - bool(journey.lives)
                events[level, "out_of_lives"] += bool(journey.lives) and not lives
            if level == levels:
                return events
            if random.random() < leaving:
                events[level, "quit"] += 1
                return events
    return events


def exact(journey, levels, odds):
    """The mean of each event, for one bot with lives, offers and no streak."""
    events, take = Counter(), journey.offer.take
    states = {(0, 0, journey.lives, 0): 1.0}  # by level, losses, lives and wait
    for _ in range(journey.days * journey.sessions_per_day):
        resting, left = defaultdict(float), 1440 / journey.sessions_per_day
        for attempt in range(journey.attempts_per_session + 1):
            playing, states = states, defaultdict(float)
            for (level, losses, lives, waited), share in playing.items():
                if not lives or attempt == journey.attempts_per_session:
                    resting[level, losses, *_refilled(lives, waited, left, journey)] += share
                    continue
                lives, waited = _refilled(lives, waited, journey.minutes_per_attempt, journey)
                win, saving, hopeless = odds(0, 0, level)
                won, lost = share * (win + saving * take), share * (1 - win - saving * take)
                offers = share * (saving + hopeless)
                gone = lost * _quitting(journey, False, losses)
                for event, amount in (
                    *(("attempts", share), ("passed", won), ("quit", gone), ("offers", offers)),
                    *(("offers_taken", offers * take), ("offers_won", share * saving * take)),
                    ("out_of_lives", lost * (lives == 1)),
                ):
                    events[level, event] += amount
                states[level, losses + 1, lives - 1, waited] += lost - gone
                if level + 1 < levels:
                    events[level + 1, "quit"] += won * journey.quit.after_win
                    states[level + 1, 0, lives, waited] += won * (1 - journey.quit.after_win)
            left -= journey.minutes_per_attempt
        states = resting
    return events
