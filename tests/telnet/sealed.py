"""A client that speaks timeseal, with a clock that the test sets."""

from tests.harness import Client

KEY = b"Timestamp (FICS) v1.0 - programmed by Henrik Gram."
ACKNOWLEDGEMENT = "\x029"


def seal(text, stamp, offset=0):
    """Written apart from the server's decoder, so that each checks the other."""
    frame = bytearray(b"%b\x18%d\x19" % (text, stamp))
    frame += b"1" * (-len(frame) % 12)
    for start in range(0, len(frame), 12):
        for low, high in (0, 11), (2, 9), (4, 7):
            frame[start + low], frame[start + high] = frame[start + high], frame[start + low]
    coded = [((byte | 0x80) ^ KEY[(i + offset) % 50]) - 32 for i, byte in enumerate(frame)]
    return bytes([*coded, 0x80 + offset]) + b"\n"


class Version1(Client):
    HELLO, PING = "TIMESTAMP|ann|Linux|", b"[G]\n\r"

    def __init__(self, reader, writer):
        super().__init__(reader, writer)
        self.stamp = 1000
        self.send(self.HELLO)

    def encode(self, line):
        return seal(line.encode(), self.stamp, offset=len(line) % 50)


class Version2(Version1):
    HELLO, PING = "TIMESEAL2|ann|Linux|", b"[G]\0"
