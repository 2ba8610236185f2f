"""A workspace's models, which are loaded only when something has to be heard or searched."""

import threading
from collections.abc import Callable

from tingzhun.acoustic.proposer import Proposer
from tingzhun.core.errors import ProposerError
from tingzhun.core.messages import Message
from tingzhun.language.lexicon import Lexicon
from tingzhun.recognizer import Recognizer
from tingzhun.search.pipeline import Searcher


class _LateLexicon(Lexicon):
    """Loads at its first use. The first run has to build it, and the page is to show that."""

    def __init__(self) -> None:
        self._loading, self._is_loaded = threading.RLock(), False

    def __getattr__(self, name: str) -> object:
        with self._loading:
            if not self._is_loaded:
                super().__init__()
                self._is_loaded = True
        return self.__getattribute__(name)


class Models:
    def __init__(self, recognizer: Recognizer | Callable[[], Recognizer]) -> None:
        self.lexicon: Lexicon = _LateLexicon()
        self.proposers: dict[str, Proposer] = {}  # those that a recording may name
        self._recognizer, self._loading = recognizer, threading.Lock()

    def recognizer(self) -> Recognizer:
        with self._loading:
            if not isinstance(self._recognizer, Recognizer):
                self._recognizer = self._recognizer()
            return self._recognizer

    def searcher(self) -> Searcher:
        return self.recognizer().searcher

    def with_proposer(self, name: str | None) -> Recognizer:
        """Return the recogniser that uses the proposer of that name, or the usual one.

        Only a proposer that this process was given can be named. If a stored address were opened,
        a workspace from someone else could send audio away.
        """
        usual = self.recognizer()
        if not name or name == usual.acoustic_model.proposer_name:
            return usual
        if name not in self.proposers:
            raise ProposerError(Message("needs_proposer", name=name))
        return usual.with_proposer(self.proposers[name])
