import json
import subprocess
import sys
from pathlib import Path


def test_no_result_or_live_game_is_lost_when_the_server_is_killed():
    script = Path(__file__).parents[1] / "bench" / "crashes.py"
    stalls = "0" if sys.platform == "win32" else "1"  # the script stalls it with SIGSTOP
    command = [sys.executable, script, "--kills", "3", "--games", "6", "--stalls", stalls]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout, done.stderr
    report = json.loads(done.stdout)
    assert report["faults"] == []
    assert report["results_told"] > 0 and report["games_resumed"] > 0
