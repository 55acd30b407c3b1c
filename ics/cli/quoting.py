"""Writes a command for the user to copy into their own shell."""

import shlex
import subprocess
import sys


def command_line(*words: str) -> str:
    """Windows's command prompt knows no single quotes."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
