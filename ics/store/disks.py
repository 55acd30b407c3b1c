"""Tells a network disk, on which SQLite's locks do not keep two machines apart."""

import os
import sys
from pathlib import Path

MOUNTS = Path("/proc/self/mountinfo")
NETWORK_FILE_SYSTEMS = {"afs", "ceph", "cifs", "fuse.sshfs", "lustre", "nfs", "nfs4", "smb3"}


def is_on_network_disk(folder: Path) -> bool:
    """False where the system does not say, as on macOS."""
    if sys.platform == "win32":
        return folder.resolve().drive.startswith("\\\\")  # a mapped drive resolves to its share
    try:
        device, mounts = folder.stat().st_dev, MOUNTS.read_text(errors="replace")
    except OSError:
        return False
    number = f"{os.major(device)}:{os.minor(device)}"
    return any(
        fields[2] == number and fields[fields.index("-") + 1] in NETWORK_FILE_SYSTEMS
        for fields in (line.split(" ") for line in mounts.split("\n") if line)
    )
