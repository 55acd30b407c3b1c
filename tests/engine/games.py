"""Helpers for tests that play."""

import random

import chess

from engine import Request


def request_for(board, **limits):
    moves = tuple(move.uci() for move in board.move_stack)
    rules = {"chess960": board.chess960, "variant": board.uci_variant}
    return Request(board.root().fen(), moves, **rules, **limits)


def is_over(board):
    return board.is_game_over() or board.halfmove_clock >= 100 or board.is_repetition()


def play_out(engine, board, white, black):
    """Play a game to its end. Each side is the keyword arguments of its requests."""
    while not is_over(board):
        board.push_uci(engine.think(request_for(board, **(white if board.turn else black))).move)
    return board.result() if board.is_game_over() else "1/2-1/2"


def random_boards(count, seed):
    """Positions from random play, each with a legal move."""
    dice = random.Random(seed)
    while count:
        board = chess.Board()
        for _ in range(dice.randrange(10, 200)):
            if not is_over(board):
                board.push(dice.choice(list(board.legal_moves)))
        if not is_over(board):
            count -= 1
            yield board


def random_game(board, seed):
    """The board before each of its moves."""
    dice = random.Random(seed)
    while not is_over(board):
        yield board
        board.push(dice.choice(list(board.legal_moves)))
