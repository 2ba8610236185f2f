"""Running a converted graph."""

from functools import cache
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from tingzhun.runtime.priority import give_way


@cache
def _share_one_arena() -> None:
    """Share one allocator. Fresh pages cost a tenth of the time, and an arena each, memory."""
    cpu = onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    )
    onnxruntime.create_and_register_allocator(cpu, onnxruntime.OrtArenaCfg({}))


class Session:
    def __init__(self, graph: Path, threads: int = 0) -> None:
        """Load a graph. With `threads` at 0, ONNX Runtime takes one for each physical core."""
        onnxruntime.disable_telemetry_events()  # in case it was started before Tingzhun was
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        # Sessions take turns, so an idle one must not keep a core spinning.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.enable_mem_pattern = False  # every call has new shapes
        _share_one_arena()
        options.add_session_config_entry("session.use_env_allocators", "1")
        self._session = onnxruntime.InferenceSession(
            str(graph), options, providers=["CPUExecutionProvider"]
        )

    def run(self, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        give_way()
        outputs: list[NDArray[Any]] = self._session.run(None, inputs)
        return outputs
