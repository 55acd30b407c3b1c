import io
import stat
import zipfile

import pytest

from ics.drivers.folder import digest, read_manifest
from ics.drivers.starters import kit_files
from ics.errors import UserError
from ics.hosting.archive import read_submission, to_zip

FILES = {"engine.toml": b'run = "./go"\n', "go": b"x", "src/a.c": b"y"}


def zip_of(entries, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return packed.getvalue()


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


MACOS = {"__MACOSX/mine/._go": b"", "mine/.DS_Store": b"", "mine/": b"", "mine/src/": b""}
AS_PEOPLE_MAKE_THEM = {
    "plain": FILES,
    "macos": {f"mine/{name}": content for name, content in FILES.items()} | MACOS,
    "powershell": {f"My Engine/{n}".replace("/", "\\"): content for n, content in FILES.items()},
    "wrapped twice": {f"a/a/{name}": content for name, content in FILES.items()},
    "from the dot": {f"./{name}": content for name, content in FILES.items()},
    "with clutter": FILES | {".git/HEAD": b"", "Thumbs.db": b"", link(".venv/bin/python"): b"/x"},
}


@pytest.mark.parametrize("entries", AS_PEOPLE_MAKE_THEM.values(), ids=list(AS_PEOPLE_MAKE_THEM))
def test_any_zip_of_one_folder_is_the_same_version(entries):
    files = read_submission("mine.zip", zip_of(entries)).files
    assert files == FILES and digest(files) == digest(FILES) != digest(FILES | {"go": b"z"})


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "mine.zip is empty"),
        (lambda: b"Rar!", "is not a zip"),
        (lambda: zip_of(FILES)[:-30], "damaged"),
        (lambda: zip_of({}), "there is no engine.toml"),
        (lambda: zip_of({"a": b"", "engine.toml.txt": b""}), "there is engine.toml.txt"),
        (lambda: zip_of(FILES | {"../up": b""}), "leaves the engine's folder"),
        (lambda: zip_of(FILES | {"a\\..\\..\\up": b""}), "leaves the engine's folder"),
        (lambda: zip_of(FILES | {"/etc/x": b""}), "leaves the engine's folder"),
        (lambda: zip_of(FILES | {"C:\\x": b""}), "leaves the engine's folder"),
        (lambda: zip_of(FILES | {link("data"): b"/etc"}), "data is a link"),
        (lambda: zip_of(FILES | {"a\nb": b""}), "control character"),
        (lambda: zip_of(FILES | {"./go": b""}), "holds go twice"),
        (lambda: zip_of(FILES | {"big": bytes(31_000_000)}), "unpacks to over 30 MB"),
        (lambda: zip_of({str(n): b"" for n in range(2001)}), "over 2000 files"),
        (lambda: zip_of(FILES, zipfile.ZIP_BZIP2), "choose Deflate"),
        (lambda: b"PK\x03\x04" + bytes(10_000_000), "at most 10 MB"),
    ],
)
def test_a_bad_one_is_refused_with_the_cause(make, cause):
    with pytest.raises(UserError, match=cause):
        read_submission("mine.zip", make())


def test_a_size_that_is_a_lie_unpacks_no_further():
    data = bytearray(zip_of({"engine.toml": bytes(5_000_000)}))
    at = data.rindex(b"PK\x01\x02") + 24
    data[at : at + 4] = (100).to_bytes(4, "little")
    with pytest.raises(UserError, match="damaged"):
        read_submission("mine.zip", bytes(data))


def test_one_file_stands_for_its_kit():
    assert read_submission("C:\\me\\my bot (2).py", b"#").manifest.run.endswith('"my bot (2).py"')
    assert read_submission("Player.java", b"//").files == kit_files("java") | {"Player.java": b"//"}
    several = to_zip({"ev.py": b"", "mine.py": b"def compute_move(): ..."})
    assert "mine.py" in read_submission("x.zip", several).manifest.run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_manifest_is_read_as_any_editor_saves_it(encoding):
    text = 'name = "Zoë"\r\nversion = 1.10\r\nrun = "java Uci"\r\n'
    manifest = read_manifest("engine.toml", text.encode(encoding))
    assert (manifest.name, manifest.version, manifest.run) == ("Zoë", "1.10", "java Uci")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs a command to run"),
        ("run = ./go", "not valid TOML"),
        ('run = ["./go"]', "run is text in quotes"),
        ('run = "x"\nbiuld = "make"', 'Did you mean "build"'),
    ],
)
def test_a_mistake_in_a_manifest_is_named(text, cause):
    with pytest.raises(UserError, match=cause):
        read_manifest("engine.toml", text.encode())
