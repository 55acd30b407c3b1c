import os
import sys
from pathlib import Path

import pytest

from ics.store import disks
from ics.store.disks import is_on_network_disk


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no table of mounts")
@pytest.mark.parametrize(("kind", "expected"), [("nfs4", True), ("cifs", True), ("ext4", False)])
def test_only_the_folders_own_mount_counts(tmp_path, monkeypatch, kind, expected):
    device = tmp_path.stat().st_dev
    major, minor = os.major(device), os.minor(device)
    monkeypatch.setattr(disks, "MOUNTS", tmp_path / "mountinfo")
    assert not is_on_network_disk(tmp_path)
    disks.MOUNTS.write_text(
        f"35 24 {major}:{minor + 1} / /courses rw - nfs files:/courses rw,vers=3\n"
        rf"36 24 {major}:{minor} / /home/Ann\040Lee rw,relatime shared:1 - {kind} source rw"
    )
    assert is_on_network_disk(tmp_path) == expected


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows names a share by a path")
def test_a_share_is_a_network_disk(tmp_path, monkeypatch):
    assert not is_on_network_disk(tmp_path)
    monkeypatch.setattr(Path, "resolve", lambda _: Path(r"\\files\home\ann"))
    assert is_on_network_disk(tmp_path)
