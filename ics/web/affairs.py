"""A visitor's own affairs, which every page shows: games, offers, and all that is counted down."""

from ics.app.services import Services
from ics.core.game import Game
from ics.core.offer import Challenge, Offer
from ics.core.player import Player
from ics.tournaments.board import Board
from ics.tournaments.run import Run
from ics.tournaments.systems.knockout import next_seats
from ics.tournaments.tournament import Stage
from ics.web import views
from ics.web.views import Json


def affairs_of(services: Services, player: Player | None) -> Json:
    hall, game = services.hall, player.game if player else None
    place = hall.pool.entries.get(player) if player else None
    return {
        "gameID": game and game.record.id,
        "rated": bool(game and game.terms.rated),
        "lastGameID": player and player.last_game and player.last_game.id,
        "againstBot": bool(player and game and game.opponent_of(player).house),
        "inPool": place is not None,
        "staysInPool": bool(place and place.stays),
        "offers": [_offer(offer, player) for offer in player.offers] if player else [],
        "seeks": list(map(views.seek, player.seeks)) if player else [],
        "stored": _stored(services, player) if player else [],
        "tournament": player and _tournament(services, player.name),
        "shutdownAt": services.countdown.ends_at,
    }


def turn_in(game: Game, player: Player) -> Json:
    """For the pages that do not show that game."""
    own = game.players[game.turn] is player
    counting = own and game.terms.timed and not (game.paused_until or game.settling)
    return {
        "gameID": game.record.id,
        "opponent": game.opponent_of(player).name,
        "ply": len(game.record.plies),
        "own": own,
        "deadline": game.deadline() if counting else None,
    }


def _stored(services: Services, player: Player) -> list[Json]:
    hall = services.hall
    return [
        {
            "gameID": record.id,
            "opponent": (name := record.opponent_of(player.name).name),
            "caption": views.caption(record.terms),
            "here": hall.presence.get(name) is not None,
        }
        for record in hall.adjournments.of(player.name)
    ]


def _tournament(services: Services, name: str) -> Json | None:
    """Of those that the player is still in today, one in which a game is due, or else the first."""
    director = services.director
    runs = [director.runs[each.id] for each in director.on_today() if each.is_in(name)]
    runs = [run for run in runs if not _has_no_game_left(run, name)]
    if (run := min(runs, key=lambda run: name not in run.boards, default=None)) is None:
        return None
    tournament, board = run.tournament, run.boards.get(name)
    return {
        "id": tournament.id,
        "title": tournament.title,
        "startsAt": tournament.started_at if tournament.stage is Stage.SCHEDULED else None,
        "paused": name in tournament.paused,
        "pairing": board and _pairing(board, name),
    }


def _has_no_game_left(run: Run, name: str) -> bool:
    tournament, system = run.tournament, run.system
    if name in run.boards or system.continuous or not tournament.rounds:
        return False
    if len(tournament.rounds) >= system.round_count(tournament):
        return True
    return system.knockout and not any(name in seats for seats in next_seats(tournament))


def _pairing(board: Board, name: str) -> Json:
    ends = {awaited: end for (awaited, _), end in board.waiting.items()}
    opponent = board.match.opponent_of(name)
    return {
        "opponent": opponent,
        "round": board.match.round,
        "begun": board.game is not None,
        "startsAt": board.next_game_at,
        "forfeitAt": ends.get(name),
        "opponentForfeitsAt": ends.get(opponent),
    }


def _offer(offer: Offer, player: Player) -> Json:
    received = offer.recipient is player
    described: Json = {
        "number": offer.number,
        "kind": offer.kind.value,
        "received": received,
        "name": (offer.sender if received else offer.recipient).name,
    }
    if not isinstance(offer, Challenge):
        return described | {"plies": offer.plies}
    color = None if offer.color is None else offer.color != received
    return described | {
        "caption": views.caption(offer.terms),
        "color": views.color_name(color),
        "fen": offer.terms.fen,
        "resumes": offer.resumes is not None,
    }
