"""What a Python engine wants said to the server, kept until it has chosen its move."""

from ics.rules.scores import FORCED, mate_in

commands: list[str] = []
info: list[str] = []


def send_command(command: str) -> None:
    """Send a command, such as `say Good game` or `draw`, to the server along with this move."""
    commands.append(" ".join(str(command).split()))


def kibitz(text: object) -> None:
    """Say something to the opponent and to everyone who watches the game."""
    send_command(f"kibitz {text}")


def report_search(score: float, depth: int = 0, nodes: int = 0) -> None:
    """Keep this with the move: centipawns for your side, or 100,000 less the moves to mate."""
    whole = round(max(-FORCED - 999, min(score, FORCED + 999)))  # which may be infinite
    mate = mate_in(whole)
    said = f"mate {mate}" if mate else f"cp {whole}"
    info[:] = [f"depth {int(depth)} nodes {int(nodes)} score {said}"]
