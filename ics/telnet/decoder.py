"""Bytes in, lines out. The lines are the same however the bytes are split."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from ics.telnet import timeseal
from ics.text.typed import LONGEST_LINE

IAC, DONT, DO, WONT, WILL, SUBNEGOTIATION, END_OF_SUBNEGOTIATION = 255, 254, 253, 252, 251, 250, 240
ECHO, TIMING_MARK = 1, 6
HIDE_TYPING, SHOW_TYPING = bytes([IAC, WILL, ECHO]), bytes([IAC, WONT, ECHO])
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
    """Takes telnet commands out of the stream."""

    __slots__ = ("_in_text", "_skipped", "_state", "_verb", "answers")

    def __init__(self) -> None:
        self._state, self._verb, self._skipped = State.TEXT, 0, 0
        self._in_text = True
        self.answers = b""
        """What the client is waiting to be sent."""

    def feed(self, data: bytes) -> bytes:
        if self._in_text and IAC not in data:
            return data
        text = bytes([byte for byte in data if self._is_text(byte)])
        self._in_text = self._state is State.TEXT
        return text

    def _is_text(self, byte: int) -> bool:
        state, self._state = self._state, State.TEXT
        match state:
            case State.TEXT if byte == IAC:
                self._state = State.COMMAND
            case State.TEXT:
                return True
            case State.COMMAND if byte in (WILL, WONT, DO, DONT):
                self._state, self._verb = State.OPTION, byte
            case State.COMMAND if byte == SUBNEGOTIATION:
                self._state, self._skipped = State.SUBNEGOTIATION, 0
            case State.COMMAND:
                return byte == IAC or byte in b"\r\n"  # a stray Latin-1 byte must not eat the line
            case State.OPTION if (self._verb, byte) == (DO, TIMING_MARK):
                # After Ctrl-C, telnet throws our output away until this is answered.
                self.answers = bytes([IAC, WONT, TIMING_MARK])
            case State.SUBNEGOTIATION_COMMAND if byte == END_OF_SUBNEGOTIATION:
                pass
            case State.SUBNEGOTIATION | State.SUBNEGOTIATION_COMMAND:
                self._skipped += 1
                if self._skipped < LONGEST_SUBNEGOTIATION:
                    escaping = byte == IAC and state is State.SUBNEGOTIATION
                    self._state = State.SUBNEGOTIATION_COMMAND if escaping else State.SUBNEGOTIATION
        return False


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
