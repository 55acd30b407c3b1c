"""What a page may ask for over its WebSocket, and the action that each request stands for."""

from typing import Annotated, Literal

from pydantic import Field

from ics.app.actions import Actions
from ics.app.proposal import Proposal
from ics.core.offer import OfferKind
from ics.errors import UserError
from ics.rules.notation import spelling_of
from ics.rules.variants import find_variant
from ics.text.typed import clean
from ics.web.refusals import Body

InGame = Literal["move", "resign", "draw", "abort", "takeback", "hint"]
Numbered = Literal["unseek", "take seek", "accept", "decline", "withdraw"]
Other = Literal[
    "arrive", "take over", "kibitz", "challenge", "seek", "rematch", "pool", "leave pool", "analyse"
]
Whole = Annotated[int, Field(ge=0, lt=10**9)]


class Message(Body):
    do: Literal[InGame, Numbered, Other]
    text: str = ""
    """A move, a kibitz, or whom to challenge."""
    number: Whole = 0
    """Of an offer or a seek, or the plies to take back."""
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

    def carry_out(self, actions: Actions) -> None:
        """Those that need no more than the player."""
        match self.do:
            case "move":
                if not (spelling := spelling_of(text := clean(self.text))):
                    raise UserError(f'"{text[:40]}" is not a move.')
                actions.move_as_spelt(spelling)
            case "resign":
                actions.resign()
            case "draw" | "abort":
                actions.ask(OfferKind(self.do))
            case "takeback":
                actions.ask(OfferKind.TAKEBACK, self.number)
            case "challenge":
                actions.challenge(actions.online(clean(self.text)[:40]), self.proposal())
            case "seek" if self.fen is not None:
                raise UserError("A seek has the usual start.")
            case "seek":
                actions.seek(self.proposal())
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
                actions.enter_pool(stay=False)
            case "leave pool":
                actions.leave_pool()
