"""What a page may ask for over its WebSocket, and the action that each request stands for."""

from typing import Annotated, Literal

from pydantic import Field

from ics.app.actions import Actions
from ics.app.proposal import Proposal
from ics.app.suitable_bot import suitable_bot
from ics.core.offer import OfferKind
from ics.core.record import GameRecord
from ics.errors import UserError
from ics.rules.notation import spelling_of
from ics.rules.outcome import Ending, Outcome
from ics.rules.variants import CHESS, find_variant
from ics.text.typed import clean
from ics.web.refusals import Body

Request = Literal["draw", "abort", "adjourn", "pause", "unpause", "switch", "takeback"]
InGame = Literal["move", "resign", "hint", "moretime", Request]
Numbered = Literal[
    "unseek", "take seek", "accept", "decline", "withdraw", "resume", "resign stored"
]
Talk = Literal["kibitz", "whisper", "tell", "shout", "channel"]
Finding = Literal["challenge", "seek", "rematch", "pool", "leave pool", "play now"]
Other = Literal["arrive", "take over", "analyse"]
Whole = Annotated[int, Field(ge=0, lt=10**9)]
LEISURELY_CLOCK = 10, 5


class Message(Body):
    do: Literal[InGame, Numbered, Other, Talk, Finding]
    text: str = ""
    """A move, something to say, or whom to challenge."""
    to: str = ""
    """Whom to tell."""
    number: Whole = 0
    """Of an offer, a seek, a channel or a stored game; or how many plies or seconds."""
    ply: Whole | None = None
    """How many had been played when a move was made, so that it is safe to send it twice."""
    ms: Whole | None = None
    """For which the player thought, so that the time in transit can be forgiven as for timeseal."""
    stay: bool = False
    minutes: Whole | None = None
    increment: Whole | None = None
    rated: bool | None = None
    color: Literal["white", "black"] | None = None
    variant: str | None = None
    level: Annotated[int, Field(ge=1, le=20)] | None = None
    fen: str | None = None

    def proposal(self) -> Proposal:
        color = self.color == "white" if self.color else None
        variant = find_variant(self.variant) if self.variant else None
        clock = self.minutes, self.increment
        return Proposal(*clock, self.rated, color, variant, level=self.level, fen=self.fen)

    async def carry_out(self, actions: Actions) -> None:
        """Those that need no more than the player."""
        match self.do:
            case "move":
                if not (spelling := spelling_of(text := clean(self.text))):
                    raise UserError(f'"{text[:40]}" is not a move.')
                if self.ply in (None, len(actions.playing().record.plies)):
                    actions.move_as_spelt(spelling, self.ms)
            case "resign":
                actions.resign()
            case "draw" | "abort" | "adjourn" | "pause" | "unpause" | "switch":
                actions.ask(OfferKind(self.do))
            case "takeback":
                actions.ask(OfferKind.TAKEBACK, self.number)
            case "moretime":
                actions.hall.requests.give_time(actions.playing(), actions.player, self.number)
            case "play now":
                bot = await suitable_bot(actions.services, actions.account)
                actions.challenge(bot, Proposal(*LEISURELY_CLOCK, rated=False, variant=CHESS))
            case "resume":
                record = self._stored_game(actions)
                actions.resume(record, actions.online(record.opponent_of(actions.player.name).name))
            case "resign stored":
                record = self._stored_game(actions)
                lost = Outcome(Ending.RESIGNATION, record.color_of(actions.player.name))
                await actions.decide_stored(record, lost, lambda: None)
            case "challenge":
                actions.challenge(actions.online(clean(self.text)[:40]), self.proposal())
            case "seek" if self.fen is not None:
                raise UserError("A seek has the usual start.")
            case "seek":
                wanted = (
                    (proposal := self.proposal()).terms(actions.account, None)[0],
                    proposal.color,
                )
                if wanted not in [(seek.terms, seek.color) for seek in actions.player.seeks]:
                    actions.seek(proposal)
            case "rematch":
                actions.rematch()
            case "unseek":
                actions.unseek(self.number)
            case "take seek":
                actions.take_seek(self.number)
            case "accept":
                actions.accept(self.number)
            case "decline":
                actions.decline(self.number)
            case "withdraw":
                actions.withdraw(self.number)
            case "pool":
                actions.enter_pool(stay=self.stay)
            case "leave pool":
                actions.leave_pool()

    def _stored_game(self, actions: Actions) -> GameRecord:
        for record in actions.hall.adjournments.of(actions.player.name):
            if record.id == self.number:
                return record
        raise UserError("That game is no longer stored.")
