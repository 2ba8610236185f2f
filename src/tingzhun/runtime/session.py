"""Running a converted graph."""

from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray


class Session:
    def __init__(self, graph: Path, threads: int = 0) -> None:
        """With `threads` at 0, ONNX Runtime takes one for each physical core."""
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        # Sessions take turns, so an idle one must not keep a core spinning.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # Every call has new shapes: a plan or an arena for each would only grow.
        options.enable_mem_pattern = False
        options.enable_cpu_mem_arena = False
        self._session = onnxruntime.InferenceSession(
            str(graph), options, providers=["CPUExecutionProvider"]
        )

    def run(self, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        outputs: list[NDArray[Any]] = self._session.run(None, inputs)
        return outputs
