"""What every route shares: the workspace, the models, and what requests may name."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Annotated, TypeVar

import numpy as np
from anyio import CapacityLimiter, to_thread
from fastapi import Depends
from starlette.requests import HTTPConnection

from tingzhun.audio.endpoints import Segment
from tingzhun.core.errors import BusyError, FormatError, TingzhunError
from tingzhun.core.messages import Message, message_of
from tingzhun.core.units import SAMPLE_RATE
from tingzhun.domain.asking.asker import Asker
from tingzhun.domain.guidance import Guidance
from tingzhun.domain.pack import BUILT_IN, find_pack, pack_version
from tingzhun.jobs.live import LiveStream
from tingzhun.jobs.queue import MAX_WAITING, Queue
from tingzhun.question_service import asker_for
from tingzhun.workspace.workspace import Workspace

Result = TypeVar("Result")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Limits:
    upload: int = 20 * 10**9  # bytes of a recording
    body: int = 30 * 10**6  # bytes of any other request
    waiting: int = MAX_WAITING  # recordings
    requests: int = 16  # for transcriptions and answers, running or waiting
    streams: int = 8
    slow: int = 64  # uploads, and gaps that are being recognised
    stall: float = 60  # seconds for which a request's body may not go on


@dataclass(frozen=True)
class Offer:
    """The packs and grammars that requests may name, since no request may give a path."""

    domains: Mapping[str, str] = field(default_factory=dict)
    grammars: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, domains: Iterable[str] = (), grammars: Iterable[Path] = ()) -> "Offer":
        folders = (find_pack(each).resolve() for each in domains)
        return cls(
            {each.name: each.name for each in BUILT_IN.iterdir()}
            | {each.name: str(each) for each in folders if each.parent != BUILT_IN.resolve()},
            {each.stem: str(each.resolve()) for each in grammars},
        )

    def options(self, domain: str | None, grammar: str | None = None) -> dict[str, str | None]:
        return {
            "domain": chosen("domain", domain, self.domains),
            "grammar": chosen("grammar", grammar, self.grammars),
        }


def chosen(kind: str, name: str | None, offered: Mapping[str, str]) -> str | None:
    if name and name not in offered:
        names = ", ".join(offered) or Message("none")
        raise FormatError(Message("not_offered", kind=kind, name=name, names=names))
    return offered[name] if name else None


class Service:
    def __init__(self, workspace: Workspace, offer: Offer, limits: Limits) -> None:
        self.workspace, self.offer, self.limits = workspace, offer, limits
        self.queue = Queue(workspace, limits.waiting)
        self.streams: dict[LiveStream, int | None] = {}  # with their recordings
        self.free_streams = threading.BoundedSemaphore(limits.streams)
        self.partials: dict[int, str] = {}  # by recording
        self.requests = 0
        self.running = threading.Semaphore(2)  # more at once only take each other's cores
        self._slow = CapacityLimiter(limits.slow)
        self.identity = workspace.storage.identity()
        self.status, self.fault = "loading", ""
        self._given = lru_cache(32)(self._load)
        workspace.background.on_fault = lambda fault: logger.error("%s", fault, exc_info=fault)

    def start(self) -> None:
        threading.Thread(target=self._warm_up, name="tingzhun-loading", daemon=True).start()
        self.queue.resume_all()

    def close(self) -> None:
        for stream in list(self.streams):
            stream.stop(cancel=True)
            stream.join()
        self.queue.close()

    @contextmanager
    def admitting(self) -> Iterator[None]:
        """Count a request that stores nothing, or refuse it before its upload if too many wait."""
        if self.requests >= self.limits.requests:
            raise BusyError(Message("too_many_requests", requests=self.requests))
        self.requests += 1
        try:
            yield
        finally:
            self.requests -= 1

    async def run_slow(self, work: Callable[..., Result], *arguments: object) -> Result:
        """Run work that may take minutes, on threads that no other request has to wait for."""
        if not self._slow.available_tokens:
            raise BusyError(Message("too_many_uploads", count=self.limits.slow))
        return await to_thread.run_sync(work, *arguments, limiter=self._slow)

    def guidance(
        self,
        domain: str | None,
        grammar: str | None,
        speaker: str | None,
        terms: Iterable[str] = (),
        topic: str = "",
    ) -> Guidance:
        """Return guidance for audio that is not stored. What was learned needs a speaker."""
        pack, path = self.offer.domains.get(domain or ""), self.offer.grammars.get(grammar or "")
        base = self._given(domain, grammar, tuple(terms), topic, pack_version(pack, path))
        return self.workspace.guidance(speaker, base) if speaker else base

    def asker(self, guidance: Guidance) -> Asker:
        searcher = self.workspace.models.searcher()
        return asker_for(guidance, searcher.masked_lm, searcher.lexicon)

    def proposer(self, name: str | None) -> str | None:
        return chosen("proposer", name, {each: each for each in self.workspace.models.proposers})

    def _load(
        self,
        domain: str | None,
        grammar: str | None,
        terms: tuple[str, ...],
        topic: str,
        _version: object,
    ) -> Guidance:
        options = self.offer.options(domain, grammar)
        guidance = Guidance.load(terms=terms, domain=options["domain"], grammar=options["grammar"])
        return guidance.with_topic(topic) if topic else guidance

    def _warm_up(self) -> None:
        """Load the models and run them once, since a first run is slow."""
        try:
            recognizer = self.workspace.models.recognizer()
            noise = np.random.default_rng(0).normal(0, 0.01, SAMPLE_RATE).astype(np.float32)
            for heard in recognizer.hear([Segment(0, noise)], is_speech=True):
                recognizer.search(heard, Guidance.load(terms=["听准"]))
            for name, pack in self.offer.domains.items():
                if name != pack and (guidance := self.guidance(name, None, None)).questions:
                    self.asker(guidance)  # for the packs that were named, and not the built-in ones
            self.status = "ready"
        except TingzhunError as error:
            self.status, self.fault = "failed", message_of(error)
            logger.error(Message("error", what=error))


async def _service(connection: HTTPConnection) -> Service:
    service: Service = connection.app.state.service
    return service


Serving = Annotated[Service, Depends(_service)]
