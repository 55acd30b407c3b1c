"""Round robins and knockouts."""

from collections.abc import Iterable

from ics.app.proposal import Proposal
from ics.commands import wording
from ics.commands.admin import moderation
from ics.commands.caller import Caller
from ics.commands.registry import BadArguments, Rank, Rest, command, number_from
from ics.commands.replies import Reply
from ics.core.account import Account
from ics.core.terms import POOL_TERMS, Terms
from ics.errors import UserError
from ics.rules.variants import CHESS, Category
from ics.runtime.workload import paced, pause
from ics.text.typed import whole_number
from ics.tournaments.tournament import TIE_BREAK_GAMES, Match, Round, Summary, System, Tournament

SYSTEMS = {"roundrobin": System.ROUND_ROBIN, "knockout": System.KNOCKOUT}
MOST_ENTRANTS = {System.ROUND_ROBIN: 64, System.KNOCKOUT: 512}  # a crosstable must fit a line
MOST_MATCH_GAMES = 20
LISTED = 10


@command(aliases=["to", "tournament", "standings", "crosstable"])
async def tournaments(caller: Caller, number: int | None = None) -> Reply:
    """List the latest tournaments, or show the standings and pairings of one.

    An entrant only needs to be logged in: the server starts each game.
    """
    if number is None:
        latest = await caller.services.director.store.latest(0, LISTED)
        return [_title(each) for each in reversed(latest)] or "There has been no tournament yet."
    tournament = await caller.services.director.store.get(number)
    if tournament is None:
        raise UserError(f'There is no tournament {number}. "tournaments" lists them.')
    rounds, lines = tournament.rounds(), [_title(tournament.summary())]
    if tournament.system is System.ROUND_ROBIN:
        await pause()
        lines += ["", *await _crosstable(tournament)]
        rounds = [] if tournament.ended_at else rounds[-1:]
    async for each in paced(rounds):
        lines += ["", *_pairings(caller, tournament, each)]
    if tournament.withdrawn:
        lines += ["", f"Withdrawn: {wording.fit_on_a_line(sorted(tournament.withdrawn))}"]
    return lines


@command(usage="[WORDS]")
async def td(caller: Caller, words: Rest = Rest("")) -> Reply:
    """Ask FICS's tournament director, which is not here: see "tournaments".

    Clients send this unasked. "td listtourneys" lists our own, and the rest is
    accepted and changes nothing.
    """
    if words.lower().startswith("listtourneys"):
        return await tournaments(caller)
    return 'td is accepted, and changes nothing here. See "help tournaments".'


@command(rank=Rank.REGISTERED, in_full=True)
async def leavetournament(caller: Caller, number: int, name: str | None = None) -> Reply:
    """Withdraw from a tournament for good, and forfeit the games not yet begun.

    An administrator can name the player to withdraw.
    """
    leaver = (await _in_full(caller, name) if name else caller.account).name
    if leaver != caller.player.name and not caller.account.admin:
        raise UserError("Only an administrator can withdraw another player.")
    tournament = _running(caller, number)
    if leaver not in tournament.entrants or leaver in tournament.withdrawn:
        raise UserError(f"{leaver} is not in tournament {number}.")
    await caller.services.director.withdraw(number, leaver)
    if leaver != caller.player.name:
        moderation(caller).audit(f"leavetournament {number} {leaver}")
    return f"{leaver} has withdrawn from tournament {number}."


@command(rank=Rank.ADMIN, usage="(roundrobin | knockout) [MIN INC] [unrated] [games N] NAME...")
async def starttournament(caller: Caller, kind: str, words: Rest) -> Reply:
    """Start a tournament among registered players and house bots.

    In place of a name, @bots stands for the Bachs, @class for the enrolled
    students, and @pool for those in the 211 pool or in one of its games. By
    default a match is 2 rated games at 3 2, one with each colour.

        starttournament knockout 5 0 games 4 Ann Bob JackBach @pool
    """
    system = SYSTEMS.get(kind.lower())
    if system is None:
        raise BadArguments(f'"{kind}" is not roundrobin or knockout.')
    terms, match_games, names = _read_terms(caller, words.replace(",", " ").split())
    most, named = MOST_ENTRANTS[system], dict[str, str]()
    for word in dict.fromkeys(each.lower() if each[0] == "@" else each for each in names):
        named |= {name.lower(): name for name in await _group(caller, word)}
    entrants = [] if len(named) > most else await _entrants(caller, named.values(), terms.category)
    if len(entrants) < 2:
        count = len(entrants or named)
        raise UserError(f"A {system} has 2 to {most} entrants, and that makes {count}.")
    draft = Tournament(0, system, terms, match_games, entrants, caller.hall.wall())
    tournament = await caller.services.director.start(draft)
    moderation(caller).audit(f"starttournament {tournament.id}: {kind} {words}")
    lines = [_title(tournament.summary())]
    presence = caller.hall.presence
    if absent := [name for name in entrants if not (presence.get(name) or name in presence.hosted)]:
        wait = wording.duration(caller.hall.settings.tournaments.absent_seconds)
        lines += [f"Not logged in, and given {wait}: {wording.fit_on_a_line(absent)}"]
    return lines


@command(rank=Rank.ADMIN)
async def canceltournament(caller: Caller, number: int) -> Reply:
    """Stop a tournament, and abort its games in progress. Finished games stay as they are."""
    _running(caller, number)
    await caller.services.director.cancel(number)
    moderation(caller).audit(f"canceltournament {number}")
    return None


def _running(caller: Caller, number: int) -> Tournament:
    if tournament := caller.services.director.running(number):
        return tournament
    raise UserError(f'No tournament {number} is running. "tournaments" lists them.')


def _read_terms(caller: Caller, words: list[str]) -> tuple[Terms, int, list[str]]:
    """The terms, the games in a match, and the names that follow them."""
    clock, rated, match_games = [], True, 2
    while words:
        word = words[0].lower()
        if (number := whole_number(word)) is not None:
            clock.append(number)
        elif word in ("rated", "unrated"):
            rated = word == "rated"
        elif word == "games":
            words = words[1:]
            match_games = number_from("".join(words[:1]), "N")
        else:
            break
        words = words[1:]
    if match_games % 2 or not 2 <= match_games <= MOST_MATCH_GAMES:
        raise UserError(f"A match is an even number of games, from 2 to {MOST_MATCH_GAMES}.")
    if clock and (len(clock) != 2 or not any(clock)):
        raise BadArguments("A clock is two numbers, minutes and increment, and not both 0.")
    minutes, increment = clock or (POOL_TERMS.minutes, POOL_TERMS.increment)
    return Proposal(minutes, increment, rated).terms(caller.account, None)[0], match_games, words


async def _entrants(caller: Caller, names: Iterable[str], category: Category) -> list[str]:
    """Seeded by their rating at this clock, or for want of one by their rating in the pool."""
    accounts = {}
    for name in names:
        account = await _in_full(caller, name)
        bot = caller.hall.settings.house_bots.get(account.name)
        if account.house and bot is None:
            raise UserError(f"The house bot {account.name} is retired.")
        if account.house and bot and CHESS.name not in bot.plays:
            raise UserError(f"{account.name} does not play ordinary chess.")
        rating = account.ratings.get(category) or account.rating(Category.POOL)
        accounts[account.name] = rating.value
    return sorted(accounts, key=lambda name: -accounts[name])


async def _group(caller: Caller, word: str) -> list[str]:
    if not word.startswith("@"):
        return [word]
    pool = caller.hall.pool
    match word:
        case "@bots":
            bots = caller.hall.settings.house_bots.items()
            return [name for name, bot in bots if CHESS.name in bot.plays and not bot.proves]
        case "@class":
            return [s.handle for s in (await caller.store.roster.register()).students if s.enrolled]
        case "@pool":
            playing = [player for game in pool.live for player in game.players.values()]
            return sorted(player.name for player in (*pool.entries, *playing) if not player.house)
    raise BadArguments(f'"{word}" is not @bots, @class or @pool.')


async def _in_full(caller: Caller, name: str) -> Account:
    if account := await caller.registered(name):
        return account
    raise UserError(f'There is no registered player "{name}". Here a name is typed in full.')


def _title(summary: Summary) -> str:
    field = f"{summary.system} of {summary.size}"
    return f"Tournament {summary.id}: {field}, {wording.kind(summary.terms)}; {summary.state}."


async def _crosstable(tournament: Tournament) -> list[str]:
    places = tournament.standings()
    await pause()
    table = tournament.crosstable()
    widest = max(map(len, (*tournament.entrants, "Player")))

    def cell(name: str, opponent: str) -> str:
        match = table[name].get(opponent)
        if match is None or not (match.results or match.absent):
            return "x" if name == opponent else "."
        return f"{match.score(name):g}{'f' if match.absent else ''}"

    def line(number: object, rank: object, name: str, figures: list[str], cells: list[str]) -> str:
        columns = [f"{figure:>7}" for figure in figures] + [f"{text:>5}" for text in cells]
        return f"{number:>3} {rank:>5}  {name:<{widest}}{''.join(columns)}"

    numbers = [str(number) for number in range(1, len(places) + 1)]
    lines = [line("No.", "Place", "Player", ["Points", "SB"], numbers)]
    async for number, place in paced(zip(numbers, places, strict=True)):
        cells = [cell(place.handle, other.handle) for other in places]
        figures = [f"{place.points:g}", f"{place.tie_break:g}"]
        lines.append(line(number, place.rank, place.handle, figures, cells))
    return [*lines, "SB: Sonneborn-Berger, the tie-break. f: with a forfeit."]


def _pairings(caller: Caller, tournament: Tournament, shown: Round) -> list[str]:
    lines = [f"Round {shown.number}:"]
    for match in shown.matches:
        score = "-".join(f"{match.score(name):g}" for name in match.players)
        state = _outcome(match) if match.over or tournament.ended_at else _progress(caller, match)
        lines.append(f"  {match.first:>17} {score:^9} {match.second:<17} {state}".rstrip())
    return lines + [f"  {name:>17} has a bye" for name in shown.byes]


def _outcome(match: Match) -> str:
    if match.absent:
        return f"forfeited by {' and '.join(sorted(match.absent))}"
    if len(match.results) > match.length + TIE_BREAK_GAMES:
        return f"{match.winner} wins the decider"
    return "after a tie-break" if len(match.results) > match.length else ""


def _progress(caller: Caller, match: Match) -> str:
    presence = caller.hall.presence
    first = presence.seated(match.first)
    for game in first.games if first else ():
        if game.terms.tournament and game.record.opponent_of(match.first).name == match.second:
            return f"playing game {game.number}"
    awaited = [n for n in match.players if not ((player := presence.get(n)) and player.free)]
    return f"waiting for {' and '.join(awaited)}" if awaited else "about to play"
