"""What anyone does to a tournament, from the website, the API or the prompt."""

import asyncio
import itertools
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from ics.app.services import Services
from ics.arena.openings import book_of
from ics.core.account import Account
from ics.core.ratings import GAMES_TO_BE_RANKED
from ics.core.terms import Terms
from ics.errors import Forbidden, UserError
from ics.rules.outcome import Status
from ics.rules.variants import Category, find_variant
from ics.runtime.workload import never_refuse
from ics.settings import BotSettings
from ics.store.audit import AuditEntry
from ics.text.typed import user_text, whole_number
from ics.tournaments.director import takes_entries
from ics.tournaments.match import Match
from ics.tournaments.regulations import Regulations
from ics.tournaments.run import Changes, Run
from ics.tournaments.storage import WHITE_SCORES
from ics.tournaments.systems import SYSTEMS, system_of
from ics.tournaments.tournament import Stage, Tournament

MOST_AT_ONCE = 20  # that one organiser has announced or running
FURTHEST_DAYS = 366
LARGEST_BOOK_MB = 2


@dataclass(frozen=True, slots=True)
class TournamentActions:
    services: Services
    account: Account

    async def create(
        self, rules: Regulations, names: Sequence[str], start: float | None, *, book: bool = False
    ) -> Tournament:
        """Without a start, it begins at once. `names` may hold groups, such as @class."""
        if not self.account.may_organise:
            raise Forbidden("Only an administrator, an assistant or an organiser can do that.")
        hall, director, system = self.services.hall, self.services.director, SYSTEMS[rules.system]
        rules = _checked(rules.model_copy(update={"open": rules.open or not names}))
        now, variant = hall.wall(), find_variant(rules.variant)
        if start and not now - 60 < start < now + FURTHEST_DAYS * 86_400:
            raise UserError("The start should be within the year to come.")
        own = [r for r in director.runs.values() if r.tournament.organiser == self.account.name]
        if len(own) >= MOST_AT_ONCE:
            raise UserError(f"You have {MOST_AT_ONCE} tournaments that have yet to end, the limit.")
        if rules.seed is None and any(name.lower().startswith("@top") for name in names):
            rules = rules.model_copy(update={"seed": Category.POOL})
        entrants = await self._entrants(rules, names)
        if len(entrants) < 2 and not (rules.open and (start or system.continuous)):
            later = "" if entrants or start else " For players to sign up, give it a start."
            raise _wrong_size(rules, len(entrants), later)
        if system.fixed_first_seed and not entrants:
            raise UserError("Name first the player who runs the gauntlet.")
        rules = system.completed(rules, None if rules.open else len(entrants))
        fens = (
            await asyncio.to_thread(book_of, None, variant, Random(hall.rng.random()))
            if book
            else []
        )
        draft = Tournament(0, rules, entrants, start or now, organiser=self.account.name, book=fens)
        never_refuse()
        said = f"{rules.system} {' '.join(names)}"[:400].strip()
        return await director.announce(draft, lambda n: self._entry(f"starttournament {n}: {said}"))

    async def join(self, number: int, name: str | None = None) -> str:
        """Also ends a pause. An organiser can enter anyone, whatever the limits."""
        run = self._run(number)
        account = await self._subject(run.tournament, name)
        rules, name = run.tournament.regulations, account.name
        rating = _rating(account, rules.seed or run.tournament.terms.category)
        self._check_bot(account, rules)

        def enter(tournament: Tournament) -> Changes:
            if tournament.is_in(name):
                return {"paused": tournament.paused - {name}} if name in tournament.paused else {}
            if not takes_entries(tournament):
                raise UserError(f"Tournament {number} takes no more entries.")
            if not self._may_run(tournament):
                self._check_eligible(tournament, rating)
            back = {key: getattr(tournament, key) - {name} for key in ("withdrawn", "barred")}
            if name in tournament.entrants:
                return back
            if len(tournament.entrants) >= run.system.most_entrants:
                raise UserError(f"Tournament {number} is full, with {run.system.most_entrants}.")
            ratings, entrants = {**tournament.ratings, name: rating}, [*tournament.entrants, name]
            if tournament.stage is Stage.RUNNING:
                entrants.sort(key=lambda each: -ratings[each])
            return back | {"entrants": entrants, "ratings": ratings}

        await run.amend(enter, self._entry_about(account, f"jointournament {number}"))
        return f"{name} is in tournament {number}."

    async def leave(self, number: int, name: str | None = None) -> str:
        """A game in progress is played out; the rest of its match is forfeited."""
        run = self._run(number)
        account = await self._subject(run.tournament, name)
        name = account.name

        def withdraw(tournament: Tournament) -> Changes:
            if not tournament.is_in(name):
                raise UserError(f"{name} is not in tournament {number}.")
            barred = {"barred": tournament.barred | {name}} if account is not self.account else {}
            if tournament.stage is Stage.RUNNING:
                paused = tournament.paused - {name}
                return barred | {"withdrawn": tournament.withdrawn | {name}, "paused": paused}
            if run.system.fixed_first_seed and name == tournament.entrants[0]:
                raise UserError(f"{name} runs this gauntlet, which would have to be cancelled.")
            return barred | {"entrants": [each for each in tournament.entrants if each != name]}

        await run.amend(withdraw, self._entry_about(account, f"leavetournament {number}"))
        if board := run.boards.get(name):
            board.wake()
        return f"{name} has withdrawn from tournament {number}."

    async def pause(self, number: int) -> str:
        run, name = self._run(number), self.account.name
        if not (run.system.continuous and run.tournament.stage is Stage.RUNNING):
            raise UserError("Only an arena that is running can be paused.")
        if not run.tournament.is_in(name):
            raise UserError(f"{name} is not in tournament {number}.")
        await run.amend(lambda tournament: {"paused": tournament.paused | {name}})
        if board := run.boards.get(name):
            board.wake()
        return f"{name} gets no new game in tournament {number} until joining it again."

    async def cancel(self, number: int) -> str:
        run = self._run(number)
        self._check_may_run(run.tournament)
        never_refuse()
        await run.cancel(self._entry(f"canceltournament {number}"))
        return f"Tournament {number} is cancelled."

    async def correct(
        self, game_id: int, result: str, reason: str, *, within: int | None = None
    ) -> str:
        """Changes what a game counts for in its tournament. The game and the ratings stay."""
        director, score = (
            self.services.director,
            WHITE_SCORES.get(result.replace("draw", "1/2-1/2")),
        )
        if score is None or not (reason := user_text(reason)):
            raise UserError("A correction gives 1-0, 0-1 or draw, and its reason.")
        async with director.correcting:
            record = await self.services.store.archive.game(game_id)
            tournament = record and await director.get(record.terms.tournament or 0)
            if not (record and tournament and record.status is Status.FINISHED):
                raise UserError(f"Game {game_id} is not a finished game of a tournament.")
            if within not in (None, tournament.id):
                raise UserError(f"Game {game_id} is of tournament {tournament.id}.")
            self._check_may_run(tournament)
            pair = frozenset(side.name for side in record.sides.values())
            run, match = director.runs.get(tournament.id), tournament.matches.get(pair)
            if match and match.knockout:
                playing = bool(run and run.boards and match.round == len(tournament.rounds))
                _check_knockout(tournament, match, match.corrected(game_id, score), playing)
            never_refuse()
            changes = {"corrections": {**tournament.corrections, game_id: score}}
            entry = self._entry(f"correctresult {game_id} {result}: {reason}")
            await director.store.save(tournament.id, changes, entry)
            tournament.amend(changes)
            old = tournament.apply_correction(game_id, pair)
            director.summaries.pop(tournament.id, None)
        if run and match and match.knockout:
            run.open_boards()
        return (
            f"In tournament {tournament.id}, {old.white} vs. {old.black} (#{game_id})"
            f" now counts as {result}, and not {old.text}."
        )

    def check_book(self, number: int) -> Run:
        """Before a file is taken in."""
        run = self._run(number)
        self._check_may_run(run.tournament)
        if run.tournament.stage is not Stage.SCHEDULED:
            raise UserError("A book can be given only before the start.")
        return run

    async def set_book(self, number: int, file_name: str, content: bytes) -> str:
        def read() -> list[str]:
            with tempfile.TemporaryDirectory() as folder:
                (path := Path(folder, "book")).write_bytes(content)
                try:
                    return book_of(path, variant, Random(number))
                except UserError as error:
                    raise UserError(str(error).replace(str(path), file_name[:60])) from None

        variant = self.check_book(number).tournament.terms.variant
        fens, entry = await asyncio.to_thread(read), self._entry(f"book for tournament {number}")
        await self.check_book(number).amend(lambda _: {"book": fens}, entry)
        return f"Tournament {number} has a book of {len(fens)}."

    def _run(self, number: int) -> Run:
        if run := self.services.director.runs.get(number):
            return run
        raise UserError(f"No tournament {number} is running or still to come.")

    def _may_run(self, tournament: Tournament) -> bool:
        return may_run(self.account, tournament)

    def _check_may_run(self, tournament: Tournament) -> None:
        if not self._may_run(tournament):
            raise Forbidden("Only an administrator, an assistant or its organiser can do that.")

    def _check_eligible(self, tournament: Tournament, rating: int) -> None:
        rules, account = tournament.regulations, self.account
        player = self.services.hall.presence.get(account.name)
        computer = account.computer or bool(player and player.engine)
        bars = {
            "is for named entrants": not rules.open,
            "has been closed to you by its organiser": account.name in tournament.barred,
            f"is for {rules.players}": rules.players == ("people" if computer else "computers"),
            "is for enrolled students": rules.enrolled and account.team is None,
            f"is for ratings {rules.lowest}-{rules.highest}, and yours counts as {rating}": (
                not rules.lowest <= rating <= rules.highest
            ),
        }
        if bar := next((why for why, holds in bars.items() if holds), None):
            raise Forbidden(f"Tournament {tournament.id} {bar}.")

    async def _subject(self, tournament: Tournament, name: str | None) -> Account:
        if name is None or name.lower() == self.account.name.lower():
            return self.account
        self._check_may_run(tournament)
        return await self._registered(name)

    async def _registered(self, name: str) -> Account:
        if account := await self.services.store.accounts.named(name):
            return account
        raise UserError(f'There is no registered player "{name[:40]}". A name is typed in full.')

    async def _entrants(self, rules: Regulations, words: Sequence[str]) -> list[str]:
        named: dict[str, str] = {}
        for word in dict.fromkeys(each.lower() if each[0] == "@" else each for each in words):
            named |= {name.lower(): name for name in await self._group(word, rules)}
        if len(named) > SYSTEMS[rules.system].most_entrants:
            raise _wrong_size(rules, len(named))
        accounts = [await self._registered(name) for name in named.values()]
        for account in accounts:
            self._check_bot(account, rules)
        return [account.name for account in accounts]

    async def _group(self, word: str, rules: Regulations) -> list[str]:
        hall, store = self.services.hall, self.services.store
        if not word.startswith("@"):
            return [word]
        if word == "@bots":
            bots = hall.settings.house_bots.items()
            return [name for name, bot in bots if _plays(bot, rules) and not bot.proves]
        if word == "@class":
            if not self.account.staff:
                raise Forbidden("Only the staff can enter @class.")
            return [s.handle for s in (await store.roster.register()).students if s.enrolled]
        if word == "@pool":
            playing = [player for game in hall.pool.live for player in game.players.values()]
            return sorted(p.name for p in (*hall.pool.entries, *playing) if not p.house)
        if word.startswith("@top") and (count := whole_number(word.removeprefix("@top"))):
            ranked = await store.rankings.standings(rules.seed or Category.POOL, hall.wall())
            handles = (s.handle for s in ranked if s.ranked and not s.house)
            if best := list(itertools.islice(handles, count)):
                return best
            raise UserError(
                f"{word} is nobody yet: it takes {GAMES_TO_BE_RANKED} rated games to be ranked."
            )
        raise UserError(f'"{word[:40]}" is not @bots, @class, @pool, or one such as @top16.')

    def _check_bot(self, account: Account, rules: Regulations) -> None:
        bot = self.services.hall.settings.house_bots.get(account.name)
        if account.house and bot is None:
            raise UserError(f"The house bot {account.name} is retired.")
        if account.house and bot and not _plays(bot, rules):
            what = "ordinary chess" if find_variant(rules.variant).usual else rules.variant
            raise UserError(f"{account.name} does not play {what}.")

    def _entry(self, action: str) -> AuditEntry:
        return AuditEntry(self.account.name, self.services.hall.wall(), action)

    def _entry_about(self, subject: Account, action: str) -> AuditEntry | None:
        return None if subject is self.account else self._entry(f"{action} {subject.name}")


def may_run(account: Account, tournament: Tournament) -> bool:
    return account.staff or (account.organiser and account.name == tournament.organiser)


def _plays(bot: BotSettings, rules: Regulations) -> bool:
    variant = find_variant(rules.variant)
    return variant.plain.name in bot.plays and not (
        bot.command and variant.house_rules.of_the_moves
    )


def _checked(rules: Regulations) -> Regulations:
    variant = find_variant(rules.variant)
    if rules.games % 2 and rules.games != 1:
        raise UserError("A match is one game, or an even number.")
    if not Terms(rules.minutes, rules.increment).timed:
        raise UserError("A clock is two numbers, minutes and increment, and not both 0.")
    if rules.lowest > rules.highest:
        raise UserError("A range of ratings has the lower one first.")
    rated, single = rules.rated and bool(variant.categories), SYSTEMS[rules.system].continuous
    games = 1 if single else rules.games
    return rules.model_copy(update={"variant": variant.name, "rated": rated, "games": games})


def _check_knockout(tournament: Tournament, match: Match, corrected: Match, playing: bool) -> None:
    """Once its round is over, no more games are played, and the next round is paired already."""
    final = match.round == system_of(tournament).round_count(tournament)
    if not (playing or corrected.winner == match.winner or (final and corrected.winner)):
        raise UserError("That round of the knockout is over, and this would change who went on.")


def _wrong_size(rules: Regulations, count: int, hint: str = "") -> UserError:
    system = SYSTEMS[rules.system]
    one = f"{'An' if system.name[0] in 'aeiou' else 'A'} {system.name}"
    return UserError(
        f"{one} has 2 to {system.most_entrants} entrants, and that makes {count}.{hint}"
    )


def _rating(account: Account, category: Category) -> int:
    """For want of one in that category, that of the pool."""
    return (account.ratings.get(category) or account.rating(Category.POOL)).points
