"""What a browser has heard and said, kept for the pages that it opens later."""

from collections import deque
from typing import NamedTuple

from ics.core.events import Speech, Voice
from ics.web.sender import encode

LINES_KEPT = 100  # of private talk, and as many of public, which must not crowd that out
PRIVATE = (Voice.TELL, Voice.SAY)


class ChatLine(NamedTuple):
    voice: Voice
    name: str
    text: str
    when: float
    channel: int | None = None
    to: str | None = None
    """Whom the browser's own tell went to."""
    game_id: int | None = None
    """Of the game in or after which an opponent says it."""
    by_admin: bool = False

    @classmethod
    def of(cls, speech: Speech, when: float, game_id: int | None = None) -> "ChatLine":
        channel = speech.place if speech.voice is Voice.CHANNEL else None
        by = speech.speaker
        return cls(speech.voice, by.name, speech.text, when, channel, None, game_id, by.admin)

    def message(self, *, earlier: bool = False) -> str:
        return encode(
            {
                "type": "speech",
                "voice": self.voice.name.lower(),
                "name": self.name,
                "text": self.text,
                "when": self.when,
                "channel": self.channel,
                "to": self.to,
                "gameID": self.game_id,
                "earlier": earlier,
            }
        )


class ChatHistory:
    def __init__(self) -> None:
        self._private: deque[ChatLine] = deque(maxlen=LINES_KEPT)
        self._public: deque[ChatLine] = deque(maxlen=LINES_KEPT)

    def add(self, line: ChatLine) -> None:
        (self._private if line.voice in PRIVATE else self._public).append(line)

    def keep_only(self, private_lines: int) -> None:
        self._public.clear()
        while len(self._private) > private_lines:
            self._private.popleft()

    def lines(self) -> list[ChatLine]:
        return [*self._private, *self._public]
