"""Tournaments."""

from ics.app.tournaments import TournamentActions
from ics.commands import tournament_tables as tables
from ics.commands import wording
from ics.commands.caller import Caller
from ics.commands.registry import BadArguments, Rank, Rest, Text, command, number_from
from ics.commands.replies import Label, Part, Reply
from ics.commands.tournament_terms import name_like_options, read_announcement
from ics.errors import UserError
from ics.tournaments.director import summary_of
from ics.tournaments.systems import system_of
from ics.tournaments.tournament import Stage

LISTED = 10


@command(aliases=["to", "tournament", "tourney", "tourneys", "standings", "crosstable"])
async def tournaments(caller: Caller, number: int | None = None) -> Reply:
    """List the latest tournaments, or show the standings and pairings of one.

    An entrant only needs to be logged in: the server starts each game.
    """
    director, reader = caller.services.director, caller.player.name
    if number is None:
        latest = await director.latest(0, LISTED + 1)
        lines: list[Part] = ["The website lists the others."] * (len(latest) > LISTED)
        for each in reversed(latest[:LISTED]):
            lines += [tables.title(each), *_named(each.name)]
        return lines or "There has been no tournament yet."
    tournament = await director.get(number)
    if tournament is None:
        raise UserError(f'There is no tournament {number}. "tournaments" lists them.')
    rules, system, rounds = tournament.regulations, system_of(tournament), tournament.rounds
    lines = [tables.title(await summary_of(tournament)), *_named(rules.name)]
    if rules.open and rules.limits:
        lines.append(f"It is for {', '.join(rules.limits)}.")
    if tournament.stage is Stage.SCHEDULED:
        return [*lines, f"Entrants: {wording.fit_on_a_line([*tournament.entrants]) or 'none yet'}"]
    if tournament.ends_at and tournament.stage is Stage.RUNNING:
        left = max(0, tournament.ends_at - caller.hall.wall())
        lines.append(f"It pairs for another {wording.duration(left)}.")
    if not system.knockout:
        lines += ["", *await tables.table(tournament, reader)]
        rounds = [] if tournament.ended_at else rounds[-1:]
    for shown in rounds.copy():
        lines += ["", *await tables.pairings(caller.hall, tournament, shown, reader)]
    if system.continuous and (games := tournament.latest_games()):
        lines += ["", "The latest games:", *(tables.match_line(caller.hall, m) for m in games)]
    for heading, names in (("Withdrawn", tournament.withdrawn), ("Paused", tournament.paused)):
        lines += ["", f"{heading}: {wording.fit_on_a_line(sorted(names))}"] * bool(names)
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
async def jointournament(caller: Caller, number: int, name: str | None = None) -> Reply:
    """Sign up for a tournament, or end a pause in an arena.

    A Swiss and an arena also take entries once they have begun. An organiser
    can name a player or a house bot to enter.
    """
    return await _actions(caller).join(number, name)


@command(rank=Rank.REGISTERED, in_full=True)
async def pausetournament(caller: Caller, number: int) -> Reply:
    """Get no new game in an arena, until "jointournament"."""
    return await _actions(caller).pause(number)


@command(rank=Rank.REGISTERED, in_full=True)
async def leavetournament(caller: Caller, number: int, name: str | None = None) -> Reply:
    """Withdraw from a tournament, and forfeit the games not yet begun.

    An organiser can name the player to withdraw.
    """
    return await _actions(caller).leave(number, name)


@command(rank=Rank.ORGANISER, usage='SYSTEM [MIN INC] [OPTIONS] ["TITLE"] [NAME...]')
async def starttournament(caller: Caller, system: str, words: Rest = Rest("")) -> Reply:
    """Start a swiss, an arena, a roundrobin, a knockout or a gauntlet.

        starttournament swiss 5 0 games 1 rounds 5 in 30 "Club night"
        starttournament arena 1 0 unrated minutes 45
        starttournament knockout book @top16

    By default it begins at once, and a match is 2 rated games of chess at 3 2.
    The options come before the names:

        unrated, a variant, games N (1, or an even number)
        rounds N     of a Swiss, or else 5;  minutes N  of an arena, or else 45
        in N         minutes from now;  at 2027-05-01T19:00;  weekly
        open         to sign-ups, as it is if nobody is named. They can be
                     limited by 1200-1800, enrolled, people or computers
        seed 211     or another rating
        book         starts the games from the built-in openings

    In place of a name, @bots stands for the Bachs, @class for the enrolled
    students, @pool for those in the 211 pool or in one of its games, and @top16
    for the best of the ranking by which it is seeded, or of the pool's. The
    first to be named in a gauntlet plays all the others. An option that is also
    a player's handle is taken for the player, unless it comes before the clock.
    """
    hall = caller.hall
    handles = [word for word in name_like_options(words) if await caller.store.accounts.login(word)]
    rules, names, start, book = read_announcement(system, words, hall.wall(), handles)
    tournament = await _actions(caller).create(rules, names, start, book=book)
    lines, presence = [tables.title(await summary_of(tournament))], hall.presence
    absent = [n for n in tournament.entrants if not (presence.get(n) or n in presence.hosted)]
    if absent and tournament.rounds:
        wait = wording.duration(hall.settings.tournaments.absent_seconds)
        lines += [f"Not logged in, and given {wait}: {wording.fit_on_a_line(absent)}"]
    return lines


@command(rank=Rank.ORGANISER)
async def canceltournament(caller: Caller, number: int) -> Reply:
    """Stop a tournament, and abort its games in progress. Finished games stay as they are."""
    await _actions(caller).cancel(number)
    return None


@command(rank=Rank.ORGANISER, usage="#ID (1-0 | 0-1 | draw) REASON")
async def correctresult(caller: Caller, game: str, result: str, reason: Text) -> Reply:
    """Change what a game counts for in its tournament. The game and the ratings stay.

    The id is that of the website, of PGN and of "tournament N".
    """
    if not game.startswith("#"):  # a bare number is likely to be that of the game's table
        raise BadArguments('A game is named by its id, such as #12, which "tournament N" shows.')
    return await _actions(caller).correct(number_from(game[1:], "ID"), result, reason)


def _actions(caller: Caller) -> TournamentActions:
    return TournamentActions(caller.services, caller.account)


def _named(name: str) -> list[Label]:
    return [Label("    Called: ", name)] if name else []
