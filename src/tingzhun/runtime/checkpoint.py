"""A pretrained model's files, from a hub or from a folder."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 - lets NumPy read weights in bfloat16
import numpy as np
from safetensors import SafetensorError, safe_open

from tingzhun.core.errors import ModelError, UnreachableError
from tingzhun.core.messages import Message
from tingzhun.core.units import Floats
from tingzhun.runtime.cache import cached_folder, writing_cache
from tingzhun.runtime.hubs import revision_of

WEIGHTS_FILE = "model.safetensors"
_SHARD_INDEX = f"{WEIGHTS_FILE}.index.json"
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


class Checkpoint:
    def __init__(self, name_or_folder: str | Path) -> None:
        self.name = str(name_or_folder)
        self._revision = revision_of(self.name)
        self._is_local = Path(name_or_folder).is_dir()
        if not self._is_local and (
            isinstance(name_or_folder, Path) or not _HUB_NAME.fullmatch(self.name)
        ):
            raise ModelError(Message("no_folder", place=self.name))

    @cached_property
    def fingerprint(self) -> str:
        """A name for these weights that needs neither the network nor reading them."""
        identity = f"{self.name} {self._revision}"
        if self._is_local:
            files = [(path.resolve(), path.stat()) for path in self._shards]
            identity = " ".join(f"{path} {s.st_size} {s.st_mtime_ns}" for path, s in files)
        return hashlib.sha256(identity.encode()).hexdigest()[:12]

    @cached_property
    def digest(self) -> str:
        """A name for small weights by their content, wherever they are installed."""
        return hashlib.sha256(b"".join(map(Path.read_bytes, self._shards))).hexdigest()[:12]

    def converted(
        self, part: str, convert: Callable[["Checkpoint", Path], None], key: str = ""
    ) -> Path:
        """Return the cached folder that `convert` fills. Rename `part` if its output changes."""

        def build(folder: Path) -> None:
            with self.expecting_kind():
                convert(self, folder)

        return cached_folder(f"{part}-{key or self.fingerprint}", build)

    @contextmanager
    def expecting_kind(self) -> Iterator[None]:
        """Turn the errors of reading another kind of model, or a damaged one, into one message."""
        try:
            yield
        except (KeyError, ValueError, SafetensorError) as error:
            raise ModelError(Message("wrong_model_kind", place=self.name, cause=error)) from error

    def file(self, filename: str) -> Path:
        if not self._is_local:
            return self._download(filename)
        path = Path(self.name) / filename
        if not path.is_file():
            raise ModelError(Message("missing_model_file", place=self.name, filename=filename))
        return path

    def json(self, filename: str) -> Any:
        return json.loads(self.file(filename).read_bytes())

    def tensor(self, name: str) -> Floats:
        # Opened for each tensor, so that the whole mapped file never counts as our memory.
        with safe_open(self.tensor_files[name], framework="numpy") as weights:
            return np.array(weights.get_tensor(name), dtype=np.float32)

    @cached_property
    def tensor_files(self) -> dict[str, Path]:
        """The file that holds each tensor."""
        files: dict[str, Path] = {}
        for path in self._shards:
            with safe_open(path, framework="numpy") as weights:
                files |= dict.fromkeys(weights.keys(), path)
        return files

    @cached_property
    def metadata(self) -> dict[str, str]:
        with safe_open(self._shards[0], framework="numpy") as weights:
            return weights.metadata() or {}

    def layer(self, name: str) -> tuple[Floats, Floats]:
        return self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")

    @cached_property
    def _shards(self) -> list[Path]:
        try:
            return [self.file(WEIGHTS_FILE)]
        except ModelError as no_single_file:
            if self._revision or isinstance(no_single_file, UnreachableError):
                raise
            try:
                with self.expecting_kind():
                    names = set(self.json(_SHARD_INDEX)["weight_map"].values())
            except ModelError:
                raise no_single_file from None
        return [self.file(name) for name in sorted(names)]

    def _download(self, filename: str) -> Path:
        from tingzhun.runtime.downloading import downloaded

        with writing_cache():
            return downloaded(self.name, filename)
