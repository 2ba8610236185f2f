"""A server that transcribes as OpenAI's API does."""

import os
from contextlib import suppress
from urllib.parse import unquote, urlsplit

import urllib3

from tingzhun.audio.wave_files import wave_bytes
from tingzhun.core.errors import ProposerError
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
            raise ProposerError(f"the proposer's address or time-out is wrong: {error}") from error
        if parts.username or not parts.hostname:
            raise ProposerError("a proposer's address has a host, and no user name or password")
        self._model = unquote(parts.fragment) or "whisper-1"
        base = parts.path.rstrip("/").removesuffix(_PATH) or "/v1"
        self._url = parts._replace(path=base + _PATH, fragment="").geturl()
        self.name = f"{parts.netloc} {unquote(parts.fragment)}".strip()
        key = os.environ.get("TINGZHUN_PROPOSER_KEY", "").strip()
        self._pool = urllib3.PoolManager(
            maxsize=4, headers={"Authorization": f"Bearer {key}"} if key else {}
        )

    def transcribe(self, samples: Samples) -> str:
        fields: dict[str, str | tuple[str, bytes, str]] = {
            "model": self._model,
            "language": "zh",
            "response_format": "json",
            "file": ("utterance.wav", wave_bytes(samples), "audio/wav"),
        }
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
            is_slow = isinstance(cause, urllib3.exceptions.ReadTimeoutError)
            what = (
                f"gave no answer in {self._timeout:g} s"
                if is_slow
                else f"cannot be reached ({cause.__cause__ or cause})"
            )
            raise ProposerError(f"the proposer at {self.name} {what}") from error
        with suppress(ValueError, TypeError, KeyError):
            if answer.status == 200 and isinstance(text := answer.json()["text"], str):
                return text
        raise ProposerError(f"the proposer at {self.name} {_complaint(answer)}")


def _complaint(answer: urllib3.BaseHTTPResponse) -> str:
    try:
        message = answer.json()["error"]["message"]
    except (ValueError, TypeError, KeyError):
        message = answer.data.decode(errors="replace")
    shown = "".join(filter(str.isprintable, str(message)))[:200]
    hint = " (set TINGZHUN_PROPOSER_KEY)" if answer.status == 401 else ""
    status = "gave no transcription" if answer.status == 200 else f"answered {answer.status}"
    return f"{status}: {shown or answer.reason}{hint}"
