"""Run a notebook in a fresh kernel, and record its errors and its cost."""

import ast
import os
import re
import sys
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil
from nbclient import NotebookClient
from nbformat import NotebookNode

from tools.rerun import values
from tools.rerun.names import Cell, trace

CELL_TIMEOUT = 600  # seconds
WORKERS = min(os.cpu_count() or 1, 4)  # kernels at once; each may need 1 GB
# At Python's own threshold, collecting garbage takes a tenth of importing and of compiling.
SET_UP = "__import__('gc').set_threshold(50_000)"
PARSING = threading.Lock()  # In Python 3.11, ast.parse can crash if two threads are in it.


@dataclass
class Run:
    """What one execution cost, each traceback, and each change to another cell's value."""

    cell_seconds: list[tuple[float, str]] = field(default_factory=list)
    peak_megabytes: float = 0.0
    errors: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)

    @property
    def cpu_seconds(self) -> float:
        return sum(seconds for seconds, _ in self.cell_seconds)

    def __str__(self) -> str:
        return f"{self.cpu_seconds:.1f} CPU s, peak {self.peak_megabytes:.0f} MB"


def execute(notebook: NotebookNode, folder: Path, python: str = sys.executable, **env: str) -> Run:
    """Fill in the outputs of every cell, running on past errors so that all are reported."""
    client: Any = NotebookClient(
        notebook,
        timeout=CELL_TIMEOUT,
        allow_errors=True,
        coalesce_streams=True,  # MyST-NB would end a line wherever the kernel happened to flush
        record_timing=False,
        kernel_name="python3",
    )
    client.km = client.create_kernel_manager()
    client.km.kernel_spec.argv = [python, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    client.extra_arguments = ["--IPKernelApp.log_level=ERROR", f"--c={SET_UP}"]
    run, finished = Run(), threading.Event()
    with client.setup_kernel(cwd=str(folder), env=os.environ | env):
        kernel = psutil.Process(client.km.provisioner.pid)
        watcher = threading.Thread(target=_watch_memory, args=(kernel, run, finished))
        watcher.start()
        try:
            reply = client.wait_for_reply(client.kc.kernel_info())
            notebook.metadata["language_info"] = reply["content"]["language_info"]
            code = {i: cell for i, cell in enumerate(notebook.cells) if cell.cell_type == "code"}
            with PARSING:
                uses = trace([cell.source for cell in code.values()])
            for (index, cell), use in zip(code.items(), uses, strict=True):
                first_line = cell.source.partition("\n")[0]
                before = _digests(client, use)
                client.execute_cell(cell, index)
                run.cell_seconds.append((sum(kernel.cpu_times()[:4]) - run.cpu_seconds, first_line))
                run.errors += _tracebacks(cell)
                if "remove-cell" not in cell.metadata.get("tags", []):
                    changed = values.differences(before, _digests(client, use))
                    run.changes += [f"`{x}` is changed by the cell `{first_line}`" for x in changed]
        finally:
            finished.set()
            watcher.join()
    return run


def _digests(client: Any, cell: Cell) -> dict[str, int]:
    """Ask the kernel for checksums of the values that a cell takes from other cells."""
    module = f"__import__('runpy').run_path({values.__file__!r})"
    question = f"str({module}['digests'](globals(), {sorted(cell.takes - cell.sets)}))"
    message = client.kc.execute("", silent=True, user_expressions={"answer": question})
    answer = client.wait_for_reply(message)["content"]["user_expressions"]["answer"]
    if answer["status"] != "ok":
        raise RuntimeError("\n".join(answer["traceback"]))
    with PARSING:
        return ast.literal_eval(ast.literal_eval(answer["data"]["text/plain"]))


def _watch_memory(kernel: psutil.Process, run: Run, finished: threading.Event) -> None:
    while not finished.wait(0.02) and kernel.is_running():
        run.peak_megabytes = max(run.peak_megabytes, kernel.memory_info().rss / 1e6)


def _tracebacks(cell: NotebookNode) -> list[str]:
    if "raises-exception" in cell.metadata.get("tags", []):
        return []
    errors = [output for output in cell.outputs if output.output_type == "error"]
    return [re.sub(r"\x1b\[[\d;]*m", "", "\n".join(error.traceback[1:])) for error in errors]
