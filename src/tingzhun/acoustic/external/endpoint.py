"""A server that transcribes as OpenAI's API does."""

import os
from contextlib import suppress
from urllib.parse import unquote, urlsplit

import urllib3

from tingzhun.audio.wave_files import wave_bytes
from tingzhun.core.errors import ProposerError
from tingzhun.core.messages import Message
from tingzhun.core.units import Samples

_PATH = "/audio/transcriptions"
# OpenAI's own clients try these again. A redirect would send the audio where the user did not say.
_RETRIES = urllib3.Retry(
    total=3,
    redirect=False,
    allowed_methods=None,
    status_forcelist=[408, 409, 429, *range(500, 600)],
    backoff_factor=0.5,
    raise_on_status=False,
    retry_after_max=60,
)


class Endpoint:
    def __init__(self, address: str) -> None:
        """Take the API's base address, which may end in `#model`."""
        try:
            parts = urlsplit(address)
            self._timeout = float(os.environ.get("TINGZHUN_PROPOSER_TIMEOUT") or 60)
        except ValueError as error:
            raise ProposerError(Message("bad_proposer_setting", cause=error)) from error
        if parts.username or not parts.hostname:
            raise ProposerError(Message("bad_proposer_address"))
        self._model = unquote(parts.fragment)
        base = parts.path.rstrip("/").removesuffix(_PATH) or "/v1"
        self._url = parts._replace(path=base + _PATH, fragment="").geturl()
        self.name = f"{parts.netloc} {unquote(parts.fragment)}".strip()
        key = os.environ.get("TINGZHUN_PROPOSER_KEY", "").strip()
        self._pool = urllib3.PoolManager(
            maxsize=4, headers={"Authorization": f"Bearer {key}"} if key else {}
        )

    def transcribe(self, samples: Samples) -> str:
        fields: dict[str, str | tuple[str, bytes, str]] = {
            "language": "zh",
            "response_format": "json",
            "file": ("utterance.wav", wave_bytes(samples), "audio/wav"),
        }
        if self._model:  # a server of one model refuses any other name, and needs none
            fields["model"] = self._model
        try:
            answer = self._pool.request(
                "POST",
                self._url,
                fields=fields,
                timeout=self._timeout,
                retries=_RETRIES,
                redirect=False,
            )
        except urllib3.exceptions.HTTPError as error:
            cause = getattr(error, "reason", error)
            if isinstance(cause, urllib3.exceptions.ReadTimeoutError):
                raise ProposerError(
                    Message("proposer_timed_out", name=self.name, timeout=self._timeout)
                ) from error
            cause = cause.__cause__ or cause
            raise ProposerError(
                Message("proposer_unreachable", name=self.name, cause=cause)
            ) from error
        with suppress(ValueError, TypeError, KeyError):
            if answer.status == 200 and isinstance(text := answer.json()["text"], str):
                return text
        complaint = _complaint(self.name, answer)
        if not self._model and answer.status in (400, 404, 422) and b"model" in answer.data:
            complaint = Message("proposer_needs_model", cause=complaint)
        raise ProposerError(complaint)


def _complaint(name: str, answer: urllib3.BaseHTTPResponse) -> str:
    try:
        message = answer.json()["error"]["message"]
    except (ValueError, TypeError, KeyError):
        message = answer.data.decode(errors="replace")
    shown = "".join(filter(str.isprintable, str(message)))[:200]
    cause = shown or answer.reason
    if answer.status == 200:
        return Message("proposer_gave_nothing", name=name, cause=cause)
    if answer.status == 401:
        return Message("proposer_needs_key", name=name, cause=cause)
    return Message("proposer_refused", name=name, status=answer.status, cause=cause)
