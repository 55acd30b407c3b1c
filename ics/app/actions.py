"""What a player can do, whatever the front end.

An action takes values, and raises a UserError if it is refused. The class of the error is its kind,
so that no front end has to read a sentence to learn what happened.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import chess

from ics.app.account_actions import AccountActions
from ics.app.proposal import Proposal
from ics.app.services import Services
from ics.core.account import Account
from ics.core.arrivals import CONSOLE
from ics.core.events import Fate, Voice
from ics.core.game import Game
from ics.core.hall import Hall
from ics.core.offer import Offer, OfferKind, Seek
from ics.core.player import Player
from ics.core.record import GameRecord, Thought
from ics.core.terms import Origin
from ics.errors import Remediable, Remedy, UserError
from ics.rules.notation import IllegalMove, Spelling, read_move
from ics.rules.outcome import Ending, Outcome
from ics.store.store import Store
from ics.text.handles import complete


class NotPlaying(UserError):
    """The action needs a game, and the player has none."""


class NotYourMove(UserError):
    pass


@dataclass(slots=True, eq=False)
class Actions:
    services: Services
    player: Player

    @property
    def hall(self) -> Hall:
        return self.services.hall

    @property
    def store(self) -> Store:
        return self.services.store

    @property
    def account(self) -> Account:
        return self.player.account

    @property
    def own(self) -> AccountActions:
        return AccountActions(self.services, self.account)

    def online(self, typed: str) -> Player:
        presence = self.hall.presence
        if player := presence.get(typed):
            return player
        bots = [bot for bot in self.hall.settings.house_bots if not presence.get(bot)]
        # Or "tell ann" would go to Annabel whenever Ann is away.
        absent = self.store.accounts.seen_handle(typed)
        if absent and absent not in bots:
            instead = f'"message {absent} TEXT" leaves word.'
            raise Remediable(f"{absent} is not logged in.", Remedy.LEAVE_A_MESSAGE, instead, absent)
        try:
            return presence.find(typed)
        except UserError:
            if bot := complete(typed, bots):
                raise UserError(f"{bot} will log in shortly, once the engine is ready.") from None
            raise

    def _check_may_play(self) -> None:
        if self.player.console:
            raise NotPlaying(CONSOLE)

    def take_over(self, *, by_hand: bool = True) -> None:
        """Makes this console the account's player, in place of its engine."""
        self.player = self.hall.arrivals.take_over(self.player, by_hand=by_hand)

    def playing(self) -> Game:
        """The game in which the player can act."""
        self._check_may_play()
        self.hall.arrivals.make_ready(self.player)
        game = self.player.game
        if game is None:
            raise NotPlaying("You are not playing a game.")
        if game.settling:
            raise NotPlaying("Your game has ended, and its result is being saved.")
        return game

    def to_move(self) -> Game:
        game = self.playing()
        if game.players[game.turn] is not self.player:
            raise NotYourMove("It is not your move.")
        return game

    def move_if_plain(self, move: chess.Move, claimed: int | None = None) -> bool:
        """The quick way, for most of the moves that programs send. False if nothing was done."""
        player = self.player
        if player.games and player.ready:
            game = player.games[0]
            on_move = game.players[game.turn] is player and not game.settling
            if on_move and game.position.plainly_allows(move):
                self.services.hall.games.move(game, move, claimed)
                return True
        return False

    def move(self, uci: str) -> None:
        """Takes only the exact notation, with any promotion named."""
        game = self.to_move()
        try:
            move = game.position.board.parse_uci(uci)
        except ValueError:
            move = chess.Move.null()
        if not move:
            raise IllegalMove(uci[:10])
        self.hall.games.move(game, move)

    def move_as_spelt(
        self,
        spelling: Spelling,
        claimed: int | None = None,
        *,
        promote_to: chess.PieceType = chess.QUEEN,
        strict_case: bool = False,
    ) -> None:
        """`claimed` is how long a timeseal client says that it has thought."""
        game = self.to_move()
        board = game.position.board
        move = read_move(board, spelling, promote_to=promote_to, strict_case=strict_case)
        self.hall.games.move(game, move, claimed)

    def note_thought(self, thought: Thought) -> None:
        """For the move that the player is about to make."""
        record = self.to_move().record
        record.thoughts[len(record.plies)] = thought

    def resign(self, ending: Ending = Ending.RESIGNATION) -> None:
        game = self.playing()
        self.hall.games.end(game, Outcome(ending, game.color_of(self.player)))

    def ask(self, kind: OfferKind, plies: int = 0) -> None:
        """Offers a draw or the like, or agrees to the same offer from the opponent."""
        self.hall.requests.ask(self.playing(), self.player, kind, plies)

    def challenge(self, opponent: Player, proposal: Proposal) -> str | None:
        """Returns the reason, if the game cannot be rated as was asked."""
        self._check_may_play()
        terms, caveat = proposal.terms(self.account, opponent)
        self.hall.challenges.issue(self.player, opponent, terms, proposal.color)
        return caveat

    def rematch(self) -> None:
        self._check_may_play()
        last = self.player.last_game
        if last is None:
            raise UserError("You have not played a game since you logged in.")
        side = last.opponent_of(self.player.name)
        opponent = self.hall.presence.get(side.name)
        if opponent is None or opponent.account.id != side.account_id:
            raise UserError(f"{side.name} is not logged in.")
        fen = None if last.terms.variant.dealt or last.terms.binding else last.terms.fen
        terms = replace(last.terms, origin=Origin.MATCH, colors_picked=False)
        terms = replace(terms, tournament=None, event=None, round=None)
        if last.color_of(self.player.name) == chess.BLACK:
            terms = terms.with_clocks_swapped()
        self.hall.challenges.issue(self.player, opponent, replace(terms, fen=fen))

    def resume(self, record: GameRecord, opponent: Player) -> None:
        """Asks to go on with a stored game, or agrees to that."""
        self.hall.challenges.issue(self.player, opponent, record.terms, resumes=record)

    async def decide_stored(
        self, record: GameRecord, outcome: Outcome, then: Callable[[], None]
    ) -> None:
        """Calls back once that is committed."""
        accounts = {}
        for color, side in record.sides.items():
            here = self.hall.presence.get(side.name)
            account = here.account if here else await self.store.accounts.named(side.name)
            if account is None:
                raise UserError(f"{side.name} is not logged in.")
            accounts[color] = account
        self.hall.adjournments.decide(record, outcome, accounts, then)

    def say(self, text: str) -> Player:
        """Talks to the opponent, or to the last one, who is returned."""
        me = self.player
        record = me.game.record if me.game else me.last_game
        if record is None:
            raise UserError("You have no opponent to say it to.")
        name = record.opponent_of(me.name).name
        if (opponent := self.hall.presence.get(name)) is None:
            raise UserError(f"{name} is not logged in.")
        self.hall.chat.tell(me, opponent, text, Voice.SAY)
        return opponent

    def seek(self, proposal: Proposal) -> tuple[Seek | None, str | None]:
        """The seek, or None if it met another and their game has begun; and as `challenge`."""
        self._check_may_play()
        terms, caveat = proposal.terms(self.account, None)
        number, limits = next(self.hall.seeks.numbers), proposal.ratings
        seek = Seek(number, self.player, terms, proposal.color, *limits, proposal.manual)
        seek.formula = proposal.formula
        return (seek if self.hall.challenges.seek(seek) else None), caveat

    def unseek(self, number: int | None) -> list[Seek]:
        """Removes one of the player's seeks, or all. Everyone else is told."""
        mine = [seek for seek in self.player.seeks if number in (None, seek.number)]
        if not mine:
            raise UserError(
                "You have no active seeks." if number is None else "That is not your seek."
            )
        self.hall.seeks.remove(mine, tell_seeker=False)
        return mine

    def take_seek(self, number: int) -> None:
        self._check_may_play()
        self.hall.challenges.take(self.hall.seeks.get(number), self.player)

    def accept(self, number: int) -> None:
        self.hall.accept(self._offer(number, "accept", own=False))

    def decline(self, number: int, reason: str = "") -> None:
        """`reason` is a sentence of the server's, and not the player's text."""
        offer = self._offer(number, "decline", own=False)
        self.hall.offers.close(offer, Fate.DECLINED, reason)
        if reason:
            self.hall.notify(offer.sender, f"From {self.player.name}: {reason}")

    def withdraw(self, number: int) -> None:
        self.hall.offers.close(self._offer(number, "withdraw", own=True), Fate.WITHDRAWN)

    def _offer(self, number: int, verb: str, *, own: bool) -> Offer:
        for offer in self.player.offers:
            if offer.number == number and (offer.sender is self.player) == own:
                return offer
        raise UserError(f"There is no offer {number} to {verb}.")

    def enter_pool(self, *, stay: bool) -> None:
        self._check_may_play()
        self.hall.pool.enter(self.player, stay=stay)

    def leave_pool(self) -> bool:
        """Whether the player was in it."""
        return self.hall.pool.leave(self.player)
