"""Bytes in, lines out. The lines are the same however the bytes are split."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from ics.telnet import timeseal
from ics.text.typed import LONGEST_LINE

IAC, DONT, DO, WONT, WILL, SUBNEGOTIATION, END_OF_SUBNEGOTIATION = 255, 254, 253, 252, 251, 250, 240
ERASE_LINE, ERASE_CHARACTER, ECHO = 248, 247, 1
REFUSALS = {DO: WONT, WILL: DONT}
SHOW_TYPING = bytes([IAC, WONT, ECHO])
LINE_ERASED = bytes([IAC, ERASE_LINE])
LINE_END = re.compile(rb"[\r\n]")
ONE_LINE = re.compile(rb"([^\r\n\0]{1,%d})(\r)?\n" % LONGEST_LINE)
SECOND_HALVES = {ord("\r"): b"\n\0", ord("\n"): b"\r"}  # of a line end that has two bytes
LONGEST_SUBNEGOTIATION = 256


@dataclass(slots=True)
class InputLine:
    text: str
    stamp: int | None = None
    """By a timeseal client's clock."""
    too_long: bool = False


class Acknowledgement(NamedTuple):
    stamp: int


class State(Enum):
    TEXT = auto()
    COMMAND = auto()
    OPTION = auto()
    SUBNEGOTIATION = auto()
    SUBNEGOTIATION_COMMAND = auto()


class TelnetFilter:
    """Takes telnet commands out of the stream, except those that edit the line."""

    __slots__ = ("_echo_offers", "_in_text", "_skipped", "_state", "_verb", "answers")

    def __init__(self) -> None:
        self._state, self._verb, self._skipped = State.TEXT, 0, 0
        self._in_text = True
        self._echo_offers = 0
        """Those that the client has yet to agree to. XBoard does so only after the login."""
        self.answers = bytearray()
        """What the client is waiting to be sent."""

    def hide_typing(self) -> bytes:
        """An offer to do the echoing, at which a terminal stops its own."""
        self._echo_offers += 1
        return bytes([IAC, WILL, ECHO])

    def feed(self, data: bytes) -> bytes:
        if self._in_text and IAC not in data:
            return data
        text = b"".join(map(self._text_of, data))
        self._in_text = self._state is State.TEXT
        return text

    def _text_of(self, byte: int) -> bytes:
        state, self._state = self._state, State.TEXT
        match state:
            case State.TEXT if byte == IAC:
                self._state = State.COMMAND
            case State.TEXT:
                return bytes([byte])
            case State.COMMAND if byte in (WILL, WONT, DO, DONT):
                self._state, self._verb = State.OPTION, byte
            case State.COMMAND if byte == SUBNEGOTIATION:
                self._state, self._skipped = State.SUBNEGOTIATION, 0
            case State.COMMAND if byte == ERASE_CHARACTER:
                return b"\b"
            case State.COMMAND if byte == ERASE_LINE:
                return LINE_ERASED
            case State.COMMAND if byte == IAC or byte in b"\r\n":
                return bytes([byte])  # a stray Latin-1 byte must not eat the line
            case State.OPTION if (self._verb, byte) == (DO, ECHO) and self._echo_offers:
                self._echo_offers -= 1
            case State.OPTION if self._verb in REFUSALS:
                # A client waits for this. After Ctrl-C, telnet discards our output until it comes.
                self.answers += bytes([IAC, REFUSALS[self._verb], byte])
            case State.SUBNEGOTIATION_COMMAND if byte == END_OF_SUBNEGOTIATION:
                pass
            case State.SUBNEGOTIATION | State.SUBNEGOTIATION_COMMAND:
                self._skipped += 1
                if self._skipped < LONGEST_SUBNEGOTIATION:
                    escaping = byte == IAC and state is State.SUBNEGOTIATION
                    self._state = State.SUBNEGOTIATION_COMMAND if escaping else State.SUBNEGOTIATION
        return b""


class Decoder:
    __slots__ = ("_first", "_overflowing", "_partial", "_second_half", "telnet", "timeseal")

    def __init__(self) -> None:
        self.telnet = TelnetFilter()  # a timeseal frame holds no IAC, so this can come first
        self.timeseal = 0
        """The version that the client's first line announced, or 0."""
        self._first, self._overflowing = True, False
        self._partial = self._second_half = b""

    def feed(self, data: bytes) -> list[InputLine | Acknowledgement]:
        data = self.telnet.feed(data)
        if (whole := ONE_LINE.fullmatch(data)) and not (self._partial or self._overflowing):
            self._second_half = b"" if whole[2] else SECOND_HALVES[data[-1]]  # as most packets are
            item = self._finish(whole[1])
            return [item] if item else []
        items: list[InputLine | Acknowledgement] = []
        start = 0
        while start < len(data):
            expected, self._second_half = self._second_half, b""
            if data[start] in expected:
                start += 1
                continue
            end = LINE_END.search(data, start)
            stop = end.start() if end else len(data)
            if not self._overflowing:
                self._partial += data[start:stop]
                if len(self._partial) > LONGEST_LINE:  # said at once: its end may never come
                    self._partial, self._overflowing, self._first = b"", True, False
                    items.append(InputLine("", too_long=True))
            if end:
                if not self._overflowing and (item := self._finish(self._partial)):
                    items.append(item)
                self._partial, self._overflowing = b"", False
                self._second_half = SECOND_HALVES[data[stop]]
            start = stop + 1
        return items

    def _finish(self, raw: bytes) -> InputLine | Acknowledgement | None:
        first, self._first = self._first, False
        sealed = timeseal.unseal(raw) if first or self.timeseal else None
        if sealed and first:
            self.timeseal = timeseal.version_of(sealed[0])
            if self.timeseal:
                return None
        elif sealed:
            text, stamp = sealed
            if text == timeseal.ACKNOWLEDGEMENT:
                return Acknowledgement(stamp)
            return InputLine(_text(text.rstrip(b"\r\n")), stamp)
        return InputLine(_text(raw))


def _text(raw: bytes) -> str:
    try:
        text = raw.decode()
    except UnicodeDecodeError:
        if LINE_ERASED in raw:  # which is never UTF-8
            return _text(raw.rpartition(LINE_ERASED)[2])
        text = raw.decode("latin-1")
    if "\b" not in text and "\x7f" not in text:
        return text
    kept: list[str] = []  # Windows telnet sends each key as it is pressed, corrections included
    for character in text:
        if character in "\b\x7f":
            del kept[-1:]
        else:
            kept.append(character)
    return "".join(kept)
