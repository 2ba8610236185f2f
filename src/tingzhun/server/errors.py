"""Every refusal has the shape of OpenAI's errors, on every route."""

import errno
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse

from tingzhun.core import errors
from tingzhun.core.messages import Message, dump_message, message_of, reworded, translated

_STATUSES = {
    errors.NotFoundError: 404,
    errors.EditConflictError: 409,
    errors.BusyError: 429,
    errors.ModelError: 503,
    errors.ProposerError: 502,
    errors.StorageError: 507,
    errors.OutputError: 507,
}
_CODES = {401: "invalid_api_key", 409: "clash", 429: "rate_limit_exceeded"}
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
FAULTS = (
    errors.TingzhunError,
    HTTPException,
    RequestValidationError,
    ValidationError,
    ClientDisconnect,
)


def describe(fault: Exception) -> tuple[int, dict[str, Any]]:
    """Return a fault's HTTP status and its `error` object."""
    if isinstance(fault, RequestValidationError | ValidationError):
        first = fault.errors()[0]
        place = [str(each) for each in first["loc"] if each not in ("body", "query", "path")]
        param = ".".join(place) or None
        name = param or "the request"
        if first["type"] == "string_too_long":
            maximum = first["ctx"]["max_length"]
            return 400, _error(400, Message("field_too_long", name=name, maximum=maximum), param)
        return 400, _error(400, Message("bad_field", name=name, cause=first["msg"]), param)
    if isinstance(fault, HTTPException):
        return fault.status_code, _error(fault.status_code, fault.detail)
    if isinstance(fault, OSError) and fault.errno in _NO_ROOM:
        return 507, _error(507, Message("cause", cause=fault.strerror))
    if not isinstance(fault, FAULTS):
        return 500, _error(500, Message("server_fault"))
    status = next((code for kind, code in _STATUSES.items() if isinstance(fault, kind)), 400)
    return status, _error(status, message_of(fault))


def refusal(status: int, message: str, **more: object) -> JSONResponse:
    return _response(status, {"error": _error(status, message), **more})


def handle_faults(app: FastAPI) -> None:
    async def handle(_: Request, fault: Exception) -> JSONResponse:
        status, error = describe(fault)
        return _response(status, {"error": error})

    for kind in (*FAULTS, Exception):
        app.add_exception_handler(kind, handle)


def _response(status: int, body: dict[str, Any]) -> JSONResponse:
    return JSONResponse(body, status, {"Retry-After": "2"} if status == 429 else None)


def _error(status: int, message: str, param: str | None = None) -> dict[str, Any]:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    # A file's name need not be text, which JSON has to be.
    message = reworded(message, lambda text: text.encode(errors="replace").decode())
    coded = dump_message(message) if isinstance(message, Message) else {}
    return {
        "message": translated(message),
        "type": kind,
        "param": param,
        "code": _CODES.get(status, coded.get("code")),
        "parameters": coded.get("parameters", {}),
    }
