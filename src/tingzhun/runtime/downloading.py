"""Downloading a model's file over plain HTTP, so that it can go on after any interruption.

The hub's own client starts again in each process, and takes large files from Xet's servers, which
no mirror stands in for.
"""

import hashlib
import logging
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock
from huggingface_hub import constants, get_session, try_to_load_from_cache
from tqdm import tqdm

from tingzhun.core.errors import ModelError, UnreachableError
from tingzhun.core.messages import Message
from tingzhun.runtime.cache import cache_root, checksum
from tingzhun.runtime.hubs import PINS, Source, revision_of, sources
from tingzhun.runtime.progress import Progress, reporting
from tingzhun.runtime.scratch import sync

_CONNECT_TIMEOUT = 10  # seconds
_TRIES = 3  # in a row that bring nothing
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)

_unreachable: set[str] = set()  # hosts, which this process then asks last
logger = logging.getLogger(__name__)


def downloaded(name: str, filename: str) -> Path:
    """Return a hub model's file, from Hugging Face's cache, from ours, or else from a hub."""
    revision = revision_of(name) or "main"
    if isinstance(known := try_to_load_from_cache(name, filename, revision=revision), str):
        return Path(known)
    folder = cache_root() / "downloads" / name.replace("/", "--") / revision
    path = folder / filename
    if not path.resolve().is_relative_to(folder.resolve()):  # a shard index may name any file
        raise ModelError(Message("missing_model_file", place=name, filename=filename))
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"), reporting("downloading", name) as progress:
            if not path.exists():
                _from_any_hub(name, filename, path, progress)
    return path


def _from_any_hub(name: str, filename: str, path: Path, progress: Progress) -> None:
    expected = PINS[name].checksums.get(filename) if name in PINS else None
    faults: list[ModelError] = []
    for source in sorted(sources(name, filename), key=lambda each: each.host in _unreachable):
        if faults:
            logger.warning(Message("trying_other_hub", cause=faults[-1], host=source.host))
        try:
            return _Download(source, path, expected, progress).run()
        except ModelError as fault:
            faults.append(fault)
    kind = type(faults[-1])
    raise kind(Message("download_failed", filename=filename, name=name, cause=faults[-1]))


class _Download:
    def __init__(self, source: Source, path: Path, sha256: str | None, progress: Progress) -> None:
        self._source, self._path, self._sha256, self._progress = source, path, sha256, progress
        self._partial: Path | None = None
        self._furthest = 0  # bytes

    def run(self) -> None:
        partial = self._fetch_with_retries()
        if self._sha256 not in (None, checksum(partial)):
            partial.unlink()
            raise ModelError(Message("download_differs", host=self._source.host))
        sync(partial)
        partial.replace(self._path)

    def _fetch_with_retries(self) -> Path:
        failures, host = 0, self._source.host
        while True:
            before = self._furthest
            try:
                return self._fetch()
            except ModelError:
                raise
            except Exception as error:  # the hub's session passes on its HTTP library's own errors
                if isinstance(error, OSError) and not isinstance(error, ConnectionError):
                    raise  # the disk's
                failures = 0 if self._furthest > before else failures + 1
                cause = Message("hub_silent", host=host, cause=str(error) or type(error).__name__)
                if failures == (_TRIES if self._furthest else 1):
                    _unreachable.add(host)
                    raise UnreachableError(cause) from error
                logger.warning(Message("download_resumes", cause=cause))
                time.sleep(failures)

    def _fetch(self) -> Path:
        partial = self._partial = self._partial or self._name_partial()
        done = partial.stat().st_size if partial.exists() else 0
        with self._request("GET", {"Range": f"bytes={done}-"} if done else {}) as answer:
            if done and answer.status_code == 416:  # it was stopped after the last byte
                return partial
            if answer.status_code in _PASSING_STATUSES:
                raise ConnectionError(f"{answer.status_code} {answer.reason_phrase}")
            if not answer.is_success:
                status, host = answer.status_code, self._source.host
                raise ModelError(Message("hub_refused", host=host, status=status))
            # A server may ignore the range, and ModelScope may honour it with the status 200.
            granted = re.match(r"bytes (\d+)-", answer.headers.get("content-range", ""))
            start = min(int(granted[1]), done) if granted else 0
            self._save(answer, partial, start)
        return partial

    def _save(self, answer: Any, partial: Path, start: int) -> None:
        size = int(answer.headers.get("content-length", 0))
        self._progress["done"], self._progress["total"] = start, size and start + size
        name, total = f"{self._progress['name']} {self._path.name}", self._progress["total"]
        with (
            partial.open("ab", buffering=1 << 16) as file,
            tqdm(
                desc=name,
                total=total,
                initial=start,
                unit="B",
                unit_scale=True,
                leave=False,
                disable=None,
            ) as bar,
        ):
            file.truncate(start)
            for block in answer.iter_bytes():
                file.write(block)
                bar.update(len(block))
                self._progress["done"] += len(block)
                self._furthest = max(self._furthest, int(self._progress["done"]))

    def _name_partial(self) -> Path:
        """Name the unfinished file after its content, so that no two versions are joined."""
        version = self._sha256
        if version is None:
            with self._request("HEAD") as answer:
                stated = (each.headers.get("x-linked-etag") for each in (*answer.history, answer))
                linked = next(filter(None, stated), "").strip('"')
                version = linked or answer.headers.get("etag") or str(time.time())
            if re.fullmatch("[0-9a-f]{64}", linked):  # as Hugging Face states it for large files
                self._sha256 = linked
        key = hashlib.sha256(version.encode()).hexdigest()[:16]
        partial = self._path.with_name(f"{self._path.name}.{key}.partial")
        for earlier in set(partial.parent.glob(f"{self._path.name}.*.partial")) - {partial}:
            earlier.unlink()
        return partial

    def _request(self, method: str, headers: Mapping[str, str] | None = None) -> Any:
        # A range counts the bytes as they are sent, so they must not be compressed.
        own = {**self._source.headers, **(headers or {}), "Accept-Encoding": "identity"}
        patience = max(constants.HF_HUB_DOWNLOAD_TIMEOUT, 1)
        timeout = _CONNECT_TIMEOUT, patience, patience, patience
        return get_session().stream(
            method, self._source.url, headers=own, timeout=timeout, follow_redirects=True
        )
