"""Fuzzes a parser with atheris: python -m tests.fuzz TARGET [libFuzzer's options]."""

import sys

import atheris

WATCHED = {
    "commands": ["ics.commands", "ics.core", "ics.telnet"],
    "engine_uci": ["engine.protocols"],
    "engine_xboard": ["engine.protocols"],
    "answers": ["ics.client"],
    "server_lines": ["ics.client"],
    "telnet": ["ics.telnet"],
    "sealed": ["ics.telnet"],
}

if len(sys.argv) < 2 or sys.argv[1] not in WATCHED:
    sys.exit(f"{__doc__}\nTARGET is one of: {', '.join(WATCHED)}")
with atheris.instrument_imports(include=WATCHED[sys.argv[1]]):
    from tests.fuzz.targets import TARGETS

with TARGETS[sys.argv.pop(1)]() as target:
    atheris.Setup(sys.argv, target)
    atheris.Fuzz()
