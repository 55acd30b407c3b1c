"""Picks a house bot for someone who only wants a game."""

from ics.app.services import Services
from ics.core.account import Account
from ics.core.player import Player
from ics.errors import UserError
from ics.rules.outcome import Status
from ics.rules.variants import CHESS, Category

NEWCOMER = 1000  # someone who knows the moves, and has played a little


async def suitable_bot(services: Services, account: Account) -> Player:
    """The one nearest their rating; or after a game with a bot, the next one up or down."""
    hall, latest = services.hall, await services.store.careers.games(account, 0, 1)
    ratings = {
        player: bot.rating
        for name, bot in hall.settings.house_bots.items()
        if CHESS.name in bot.plays and not bot.proves and (player := hall.presence.get(name))
    }
    if not (ladder := sorted(ratings, key=ratings.__getitem__)):
        raise UserError("No house bot is ready for a game of chess.")
    for last in latest:
        opponent, outcome = hall.presence.get(last.opponent_of(account.name).name), last.outcome
        usual = last.terms.variant is CHESS and not (last.terms.level or last.terms.fen)
        if opponent in ladder and usual and outcome and outcome.status is Status.FINISHED:
            step = round(2 * outcome.score(last.color_of(account.name))) - 1
            return ladder[max(0, min(ladder.index(opponent) + step, len(ladder) - 1))]
    own = max(map(account.rating, (*CHESS.categories, Category.POOL)), key=lambda each: each.games)
    # Less the deviation, since after a few games the rating is still near its first guess.
    strength = own.value - own.rd if own.games else NEWCOMER
    return min(ladder, key=lambda bot: abs(ratings[bot] - strength))
