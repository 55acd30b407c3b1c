import asyncio
import contextlib

import pytest
import trustme

from engine import Request
from ics.cli.main import main
from tests.cluster.processes import Cluster
from tests.drivers import engines
from tests.waiting import until


def issue(folder):
    """A new authority and a certificate from it, by their names in the settings."""
    authority = trustme.CA()
    member = authority.issue_cert("chess-cluster")
    files = {name: folder / f"{name}.pem" for name in ("authority", "certificate", "key")}
    authority.cert_pem.write_to_path(files["authority"])
    member.cert_chain_pems[0].write_to_path(files["certificate"])
    member.private_key_pem.write_to_path(files["key"])
    return files


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    files = issue(folder)
    options = map("--tls-{}={}".format, ("ca-file", "cert", "key"), files.values())
    with contextlib.closing(Cluster(folder, "tls", *options)) as cluster:
        cluster.start_scheduler()
        cluster.worker, cluster.files = cluster.start_worker(nanny=True), files
        asyncio.run(cluster.listening())
        yield cluster


def arena(folder, address, files):
    players = [engines.python_file(folder, name=name) for name in ("one", "two")]
    flags = [f"--cluster-{name}={path}" for name, path in files.items()]
    return main(["arena", *players, "--games=2", "--seed=1", "--cluster", address, *flags])


async def test_the_bots_think_over_tls(cluster, thinker_on):
    thinker = await thinker_on(cluster.address, **cluster.files)
    await until(lambda: thinker.remote_places)
    assert (await thinker.search(Request(level=6, seconds=60))[0]).move
    assert cluster.worker.searches == [6]


def test_the_arena_plays_over_tls(cluster, tmp_path, capsys):
    assert arena(tmp_path, cluster.address, cluster.files) == 0
    err = capsys.readouterr().err
    assert "worker tls://127.0.0.1" in err and "Game 2/2" in err


def test_a_scheduler_from_another_authority_is_not_trusted(cluster, tmp_path, capsys):
    assert arena(tmp_path, cluster.address, issue(tmp_path)) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "its certificate is not trusted" in line


def test_a_certificate_from_another_authority_is_not_let_in(cluster, tmp_path, capsys):
    files = issue(tmp_path) | {"authority": cluster.files["authority"]}
    assert arena(tmp_path, cluster.address, files) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "cannot reach the scheduler" in line and "TLS" in line
