"""Fuzzes a parser with atheris: python -m tests.fuzz TARGET [libFuzzer's options]."""

import sys

import atheris

with atheris.instrument_imports(include=["ics", "engine.protocols"]):
    from tests.fuzz.targets import TARGETS

if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
    sys.exit(f"{__doc__}\nTARGET is one of: {', '.join(TARGETS)}")
with TARGETS[sys.argv.pop(1)]() as target:
    atheris.Setup(sys.argv, target)
    atheris.Fuzz()
