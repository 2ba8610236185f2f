"""The text before an utterance, which the masked LM reads along with it."""

from collections.abc import Iterable

from tingzhun.core.transcript import Column

MAX_PRECEDING = 24  # tokens; half as many gain little on talk

Preceding = tuple[str, ...]


def continued(preceding: Preceding, columns: Iterable[Column]) -> Preceding:
    """Add an utterance. Its own marks are left out, since the next utterance may change them."""
    tokens = [column.best for column in columns if column.best]
    return (*preceding, *tokens, "。")[-MAX_PRECEDING:] if tokens else preceding
