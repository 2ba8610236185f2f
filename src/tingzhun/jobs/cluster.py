"""A batch on a Dask cluster. Workers only read sound; the results come back to be written."""

import logging
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from itertools import islice
from pathlib import Path

from tingzhun.core.errors import TingzhunError
from tingzhun.jobs.batch import Outcome, Worker

_IN_FLIGHT = 2000  # files; the scheduler need not hold a million

logger = logging.getLogger(__name__)


def on_cluster(address: str, work: Worker, paths: Iterable[Path]) -> Iterator[Outcome]:
    """Dask gives the files of a worker that dies to the others."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise TingzhunError('--scheduler needs: pip install "tingzhun[cluster]"') from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TingzhunError(f"no Dask scheduler answers at {address} ({error})") from error
    with client:
        if not client.nthreads():
            logger.warning("The cluster has no workers yet; waiting for one")
        left, under_way, sent = iter(paths), as_completed(loop=client.loop), {}

        def send(count: int) -> None:
            for path in islice(left, count):
                future = client.submit(work, path, pure=False)
                sent[future.key] = path
                under_way.add(future)

        send(_IN_FLIGHT)
        for future in under_way:
            path = sent.pop(future.key)
            try:
                yield future.result()
            except KilledWorker:
                yield Outcome(path, None, "several workers died on it")
            except (CancelledError, OSError) as error:
                raise TingzhunError(
                    f"lost the scheduler at {address}; run it again to go on"
                ) from error
            future.release()
            send(1)
