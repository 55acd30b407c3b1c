"""Play games of Bach against itself, for engine.training.train to learn from.

The games go into numbered files in a folder. Run it again, and it plays those that are missing.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from engine import weights
from engine.searcher import NeuralSearcher, Searcher
from engine.training import games
from engine.training.playing import play_games

GAMES_A_FILE = 200


def play_file(
    network: weights.Trained | None, count: int, nodes: int, seed: str
) -> list[games.Game]:
    return play_games(NeuralSearcher(network) if network else Searcher(), count, nodes, seed)


def _games_in(path: Path) -> int:
    return len(list(games.read(path))) if path.exists() else 0


@contextmanager
def _executor(cluster: str | None, threads: int) -> Iterator[Executor]:
    if cluster:
        from distributed import Client

        with Client(cluster) as client:  # type: ignore[no-untyped-call]
            if not client.nthreads():
                print(f"Waiting for a worker to join {cluster}.", file=sys.stderr)
            yield client.get_executor()
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m engine.training.selfplay", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--games", type=int, default=10_000, help="default: %(default)s")
    parser.add_argument(
        "--nodes", type=int, default=600, help="the least for each move (default: %(default)s)"
    )
    parser.add_argument(
        "--seed", type=int, default=1, help="give each round its own (default: %(default)s)"
    )
    player = parser.add_mutually_exclusive_group()
    player.add_argument(
        "--network", type=Path, default=weights.SHIPPED_NETWORK, help="default: Bach's own"
    )
    player.add_argument("--no-network", action="store_true", help="as in the first round")
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--threads", type=int, default=os.cpu_count() or 1, help="default: one for each core"
    )
    where.add_argument("--cluster", metavar="ADDRESS", help="play on a Dask scheduler's workers")
    args = parser.parse_args(arguments)
    if min(args.games, args.nodes, args.threads) < 1:
        parser.error("--games, --nodes and --threads must be 1 or more")

    sizes = {
        args.folder / f"{args.seed}-{number:05}.npz": min(GAMES_A_FILE, args.games - first)
        for number, first in enumerate(range(0, args.games, GAMES_A_FILE))
    }
    try:
        missing = {path: size for path, size in sizes.items() if _games_in(path) < size}
        done = args.games - sum(missing.values())
        network = None if args.no_network else weights.read_trained(args.network)
        args.folder.mkdir(parents=True, exist_ok=True)
        with (
            _executor(args.cluster, args.threads) as executor,
            tqdm(total=args.games, initial=done, unit="game", disable=None) as bar,
        ):
            paths = {
                executor.submit(play_file, network, size, args.nodes, path.stem): path
                for path, size in missing.items()
            }
            for finished in as_completed(paths):
                games.write(paths.pop(finished), finished.result())
                bar.update(len(finished.result()))
    except (OSError, ValueError) as error:
        parser.error(str(error))
    except CancelledError:
        sys.exit("The cluster has stopped. The same command goes on from here.")
    except KeyboardInterrupt:
        sys.exit("Interrupted. The same command goes on from here.")
    print(f"Played {args.games - done:,} games. {done:,} were in {args.folder} already.")


if __name__ == "__main__":
    main(sys.argv[1:])
