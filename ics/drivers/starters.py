"""The starter kits, each of which is an engine's folder."""

from ics.config import shipped

KITS = {"python": "player.py", "java": "Player.java", "cpp": "player.cpp"}
"""By language, the one file to edit."""
SOURCES = (".toml", ".java", ".cpp", ".hpp")


def kit_files(language: str) -> dict[str, bytes]:
    examples = shipped("examples")
    files = {p.name: p.read_bytes() for p in (examples / language).iterdir() if p.suffix in SOURCES}
    if language == "python":
        files["player.py"] = (examples / "starter.py").read_bytes()
    return files
