"""What a baseline says of each setup: whether it has changed, how, and how to play it as it was.

An entry is trusted if this very simtiles saved it, with the plugins as they are now. Any other is
played again, and counts only if that gives its digest. So is one whose rules are equal but written
in another order, and the old side of a plugin, whose rules may have lost something in JSON.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property

from simtiles.checks.baseline import Baseline, BaselineEntry, hash_of_reads, settings_of
from simtiles.checks.edits import edit_words
from simtiles.checks.old_setups import OldSetup, rebuilt, still_playing
from simtiles.core.batch import Json
from simtiles.core.text import fold_name
from simtiles.core.version import build_name
from simtiles.play.pool import Pool
from simtiles.play.repeats import check_repeats, marks_agree
from simtiles.scenario.fingerprint import fingerprint
from simtiles.scenario.model import PlayersSetup, Scenario, Setup, SetupKey
from simtiles.scenario.players import PLAYERS, PlayersModel
from simtiles.search.evaluator import FolderEvaluator
from simtiles.store.run import players_digest


class OldSide:
    def __init__(self, baseline: Baseline, scenario: Scenario, pool: Pool, fresh: bool) -> None:
        self.baseline, self.entries = baseline, baseline.by_key
        self._scenario, self._pool, self._fresh = scenario, pool, fresh
        self._repeats: dict[SetupKey, bool] = {}  # of the entries that were played again
        self._edits: dict[SetupKey, str] = {}
        self._respelled: set[SetupKey] = set()  # no edit shows, yet they are not stored as they are
        self._rebuilt = cache(lambda key: rebuilt(self.entries.get(key), scenario))
        self._known: dict[SetupKey, Setup] = {}  # today's, for entries that show no edit

    def is_trusted(self, setup: Setup) -> bool:
        return all(self._is_trusted(each.key, each) for each in setup.rests_on)

    def is_unchanged(self, setup: Setup) -> bool:
        """As far as is known yet: see `test`."""
        if setup.key not in self.entries or self._edit(setup):
            return False
        if isinstance(setup, PlayersSetup):
            return all(map(self.is_unchanged, setup.sources)) and self._is_whole(setup.key, setup)
        return self._repeats.get(setup.key, not self._needs_test(setup))

    def edit(self, setup: Setup) -> str:
        """In words. Empty if it is unchanged, or new."""
        if setup.key not in self.entries or self.is_unchanged(setup):
            return ""
        edits = dict.fromkeys(
            self._edit(s) for s in (setup, *setup.rests_on) if s.key in self.entries
        )
        if any(edits):
            return ", ".join(filter(None, edits))
        if self.entries[setup.key].rules is None or self.is_trusted(setup):
            return "its games differ from the baseline's"
        return "its plugin plays other games" if setup.plugins else "simtiles plays other games"

    def test(self, setups: Sequence[Setup], evaluator: FolderEvaluator) -> None:
        """Play the entries of these again, where they are not trusted."""
        for setup in (played for each in setups for played in each.rests_on):
            if setup.key in self.entries and not self._edit(setup):
                self._known[setup.key] = setup
        self._test([each.key for setup in setups for each in setup.rests_on], evaluator)

    def playable(
        self, keys: Sequence[SetupKey], like: Scenario, evaluator: FolderEvaluator
    ) -> dict[SetupKey, Setup]:
        """Those that can be played as they were, on the games of `like`. The evaluator has them."""
        models = {key: model for key in keys if (model := self._model(key))}
        sources = {key: self._source_keys(key, model) for key, model in models.items()}
        wanted = [each for key in keys for each in sources.get(key, [key])]
        self._test(wanted, evaluator)
        found: dict[SetupKey, Setup] = {}
        by_limit: dict[int, list[Setup]] = defaultdict(list)
        for key in dict.fromkeys(wanted):
            if self._repeats.get(key, True) and (old := self._rebuilt(key)):
                found[key] = replace(old)  # the evaluator knows a setup by its identity
                by_limit[self.entries[key].played["max_moves"]].append(found[key])
        for max_moves, setups in by_limit.items():
            evaluator.recorder.add(_alone(like, setups, max_moves=max_moves))
        evaluator.recorder.keep_all(found.values())
        for key, own in sources.items():
            if found.keys() >= set(own):
                players = PlayersSetup.of([found[each] for each in own], models[key])
                found |= {key: players} if self._is_whole(key, players) else {}
        return found

    def _test(self, keys: Iterable[SetupKey], evaluator: FolderEvaluator) -> None:
        alike: dict[tuple[int, int, int], list[Setup]] = defaultdict(list)
        for key in dict.fromkeys(keys):
            if key in self._repeats or key not in self.entries:
                continue
            setup, played = self._known.get(key) or self._rebuilt(key), self.entries[key].played
            if setup and self._needs_test(setup):
                max_moves = played.get("max_moves", self._scenario.max_moves)
                alike[played["seed"], max_moves, played["games"]].append(replace(setup))
        for (seed, max_moves, games), wanted in alike.items():
            self._repeats |= {setup.key: False for setup in wanted}
            if not (setups := still_playing(wanted, seed, max_moves, self._pool)):
                continue
            evaluator.recorder.add(_alone(self._scenario, setups, seed=seed, max_moves=max_moves))
            for setup, digest in zip(setups, evaluator.digests(setups, games), strict=True):
                self._repeats[setup.key] = digest == self.entries[setup.key].digest

    def _needs_test(self, setup: Setup) -> bool:
        is_doubted = setup.plugins if isinstance(setup, OldSetup) else setup.key in self._respelled
        return bool(is_doubted) or not self._is_trusted(setup.key, setup)

    def _edit(self, setup: Setup) -> str:
        """Of its own content."""
        if setup.key not in self._edits:
            entry = self.entries[setup.key]
            has_rules = entry.rules is not None
            self._edits[setup.key] = (self._of_all if has_rules else _of_the_bot)(entry, setup)
        return self._edits[setup.key]

    def _of_all(self, entry: BaselineEntry, setup: Setup) -> str:
        then, now = (entry.rules or {}, entry.settings), _content(setup)
        limits = {"max_moves": entry.played["max_moves"]}, {"max_moves": self._scenario.max_moves}
        if json.dumps(then) == json.dumps(now):
            return edit_words(limits)
        if old := self._rebuilt(setup.key):  # which has the defaults of any rule added since
            then = _content(old)
        then, now = json.loads(json.dumps([then, now]))
        self._respelled.add(setup.key)
        return edit_words((then[0], now[0]), limits, bot=(setup.bot, then[1], now[1]))

    def _is_trusted(self, key: SetupKey, setup: Setup) -> bool:
        played = self.entries[key].played if key in self.entries else {}
        if self._fresh or played.get("build") != build_name():
            return False
        if not (setup.plugins or played.get("plugins")):
            return True
        is_same_code = played.get("plugins") == [plugin.fingerprint for plugin in setup.plugins]
        return is_same_code and bool(self.reads) and played.get("reads") == self.reads

    @cached_property
    def reads(self) -> str | None:
        """A hash of what the plugins read, unless their first games show that it is not all."""
        pool, now, scenario = self._pool, self.baseline.evidence_now, self._scenario
        if pool.first_evidence.unseen or not pool.first_evidence.reads.items() <= now.reads.items():
            return None
        reads, by_seed = hash_of_reads(now), defaultdict(list)
        for setup in (s for s in scenario.setups if s.plugins and s.key in self.entries):
            played = self.entries[setup.key].played
            is_same_code = played.get("plugins") == [each.fingerprint for each in setup.plugins]
            if is_same_code and played.get("reads") == reads and not self._edit(setup):
                by_seed[played["seed"]].append(setup)
        for seed, setups in by_seed.items():
            then = _alone(scenario, setups, seed=seed)
            if seed != scenario.seed:
                check_repeats(then, pool)
            for setup in setups:
                marks = self.entries[setup.key].played.get("first_games", "")
                if not marks_agree(marks, pool.first_games.get(fingerprint(then, setup), "")):
                    return None
        return reads

    def _model(self, key: SetupKey) -> PlayersModel | None:
        entry = self.entries.get(key)
        if entry and entry.rules is not None and entry.settings["kind"] == PLAYERS:
            return PlayersModel.model_validate(entry.settings["model"])
        return None

    def _source_keys(self, key: SetupKey, model: PlayersModel) -> list[SetupKey]:
        return [(*key[:2], self._bots.get(fold_name(bot), bot)) for bot in model.bots]

    @cached_property
    def _bots(self) -> dict[str, str]:
        return {fold_name(bot): bot for _, _, bot in self.entries}

    def _is_whole(self, key: SetupKey, players: PlayersSetup) -> bool:
        """Its bots' entries may have been saved again without it."""
        digests = [self.entries[source.key].digest for source in players.sources]
        return self.entries[key].digest == players_digest(players.model, digests)


def _content(setup: Setup) -> tuple[Json, Json]:
    return setup.written_rules, settings_of(setup)


def _of_the_bot(entry: BaselineEntry, setup: Setup) -> str:
    """An earlier format holds only the bot's settings."""
    now = settings_of(setup)
    if isinstance(setup, PlayersSetup):
        now |= {"model": setup.model.checksum}
    else:  # for all but the numbers that both have, the games will tell
        numbers = {key: value for key, value in now.items() if isinstance(value, int | float)}
        now = {key: numbers.get(key, value) for key, value in entry.settings.items()}
    return edit_words(bot=(setup.bot, entry.settings, now))


def _alone(like: Scenario, setups: Sequence[Setup], **conditions: int) -> Scenario:
    bare = replace(like, setups=tuple(setups), source=None, players=None, checks=())
    return replace(bare, **conditions)  # type: ignore[arg-type]
