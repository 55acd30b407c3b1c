"""The analysis board. Its page knows no rules, and asks here about each position."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace
from itertools import takewhile

import chess
import chess.pgn
from aiohttp import web

from ics.bots.analysis import advise, check_not_in_play, check_not_stored, request_for, score_of
from ics.errors import UserError
from ics.review.formats import score_json
from ics.rules.eco import opening_at
from ics.rules.pgn_files import find_games, numbered_lines, read_game, start_of
from ics.rules.position import GamePosition, in_san, san_and_push
from ics.rules.scoresheet import CHECKS
from ics.rules.variants import VARIANTS, Variant, find_variant
from ics.runtime.workload import paced, taking_a_turn
from ics.web.api import success
from ics.web.pages import with_a_session
from ics.web.refusals import Body, parse
from ics.web.rendering import render
from ics.web.site import SITE, Site
from ics.web.views import Json

routes = web.RouteTableDef()

LINES, LINE_PLIES = 3, 12
LOOKS = (0.1, 0.3, 1.0, 2.0, 4.0)  # seconds, each of which gains from the table of those before


class Pasted(Body):
    text: str
    variant: str = "chess"


@routes.get("/analysis")
async def page(request: web.Request) -> web.Response:
    site = request.app[SITE]
    session, house = await site.sessions.of(request), site.settings.house_bots
    usual_first = sorted(house, key=lambda name: name != "BachChoy")
    bots = {v: next((b for b in usual_first if v in house[b].plays), "") for v in VARIANTS}
    return with_a_session(request, session, await render(request, session, "analysis", bots=bots))


def position_named(variant: str | None, fen: str | None) -> GamePosition:
    rules = find_variant(variant or "chess")
    return GamePosition(rules, rules.check_fen(fen) if fen else None)


@routes.get("/api/position")
async def describe_position(request: web.Request) -> web.Response:
    position = position_named(request.query.get("variant"), request.query.get("fen"))
    outcome, opening, moves = position.outcome(), opening_at(position), []
    async for move in paced(list(position.board.legal_moves)):
        board = position.board.copy(stack=False)
        moves.append({"uci": move.uci(), "san": san_and_push(board, move), **_shown(board)})
    return success(
        **_shown(position.board),
        opening=opening and opening._asdict(),
        outcome=outcome and position.variant.reason(outcome),
        moves=moves,
    )


def _shown(board: chess.Board) -> Json:
    return {"fen": board.fen(), "check": board.is_check()}


@routes.get("/api/explorer")
async def explore(request: web.Request) -> web.Response:
    position = position_named(request.query.get("variant"), request.query.get("fen"))
    found, complete = await request.app[SITE].store.explorer.moves(position)
    board, moves = position.board, []
    async for uci, white, draws, black, last_game in paced(found):
        if board.is_legal(move := chess.Move.from_uci(uci)):  # en passant may not be
            results = {"white": white, "draws": draws, "black": black, "gameID": last_game}
            moves.append({"uci": uci, "san": board.san(move), **results})
    return success(moves=moves, complete=complete)


@routes.post("/api/analysis")
async def read_pasted(request: web.Request) -> web.Response:
    body = parse(Pasted, await request.read())
    async with taking_a_turn(request.app[SITE].reading_pgn):
        variant, tags, nodes = await asyncio.to_thread(
            read_pasted_text, body.text, find_variant(body.variant)
        )
    return success(variant=variant.name, tags=tags, nodes=nodes)


def read_pasted_text(text: str, variant: Variant) -> tuple[Variant, dict[str, str], list[Json]]:
    """A FEN, or the first game of some PGN: its positions, each after its `parent`."""
    text = text.lstrip("\ufeff").replace("\r", "\n")
    lines, game = numbered_lines(text), None
    words = lines[0][1].replace(";", " ").split() if lines else []
    if not words or (words[0].count("/") > 2 and not words[0].startswith("[")):
        counts = takewhile(lambda word: word.isdecimal() or CHECKS.fullmatch(word), words[4:7])
        fen = " ".join([*words[:4], *counts]) or None
        fen = fen and variant.check_fen(fen)
    else:
        try:
            game = read_game(next(find_games(text), (1, ""))[1], variant)
            variant, fen = start_of(game) if "[Variant " in text else (variant, start_of(game)[1])
        except (ValueError, RecursionError) as error:
            raise UserError(f"That is not a FEN or a game: {str(error)[:200]}") from None
    start = variant.board(fen)
    nodes: list[Json] = [{"parent": None, **_shown(start)}]
    ahead = [(0, start, child) for child in reversed(game.variations if game else [])]
    while ahead:
        parent, before, node = ahead.pop()
        if not before.is_legal(node.move):
            raise UserError(f"Move {before.fullmove_number} is not legal: {node.move}")
        board = before.copy(stack=False)
        move = {"uci": node.move.uci(), "san": san_and_push(board, node.move)}
        named = variant.usual and opening_at(GamePosition(variant, board.fen()))
        opening = named._asdict() if named else None
        nodes.append({"parent": parent, **move, **_shown(board), "opening": opening})
        ahead += [(len(nodes) - 1, board, child) for child in reversed(node.variations)]
    return variant, dict(game.headers if game else {}), nodes


async def best_lines(site: Site, position: GamePosition, name: str | None) -> AsyncIterator[Json]:
    """Deeper each time, for the visitor of that name. Raises UserError if they may have no help."""

    async def check() -> None:
        player = site.hall.presence.seated(name) if name else None
        if player and player.games and not player.engine:
            raise UserError("The engine does not help during a game.")
        if name:
            await check_not_stored(site.hall, name, position)
        check_not_in_play(site.hall, position)

    board, depth = position.board, 0
    for seconds in LOOKS if any(board.legal_moves) else ():
        await check()
        request = replace(request_for(position), seconds=seconds, lines=LINES)
        answer = await advise(site.hall, site.services.scheduler, request)
        await check()
        if not answer or answer.depth < depth:
            continue
        depth, lines = answer.depth, []
        for each in (answer, *answer.alternatives):
            moves = each.pv[:LINE_PLIES]
            played = map(chess.Move.from_uci, moves)
            sans = list(in_san(board.copy(), played, position.variant.orthodox))
            score = score_json(score_of(each) * (1 if board.turn else -1))
            lines.append({"score": score, "uci": moves[0], "sans": sans})
        yield {"type": "lines", "fen": board.fen(), "depth": depth, "lines": lines}
