"""What a Python engine wants said to the server, kept until it has chosen its move."""

commands: list[str] = []


def send_command(command: str) -> None:
    """Send a command, such as `say Good game` or `draw`, to the server along with this move."""
    commands.append(" ".join(str(command).split()))


def kibitz(text: object) -> None:
    """Say something to the opponent and to everyone who watches the game."""
    send_command(f"kibitz {text}")
