import ast
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tools.execution import execute
from tools.extension.cache import fingerprint
from tools.notebooks.convert import code_cell, new_notebook


@pytest.mark.slow
def test_a_run_reports_errors_and_memory_that_was_freed_again(tmp_path):
    hold = "import time; block = b'x' * 300_000_000; time.sleep(0.5); del block"
    run = execute(new_notebook([code_cell("1 / 0"), code_cell(hold)]), tmp_path)
    assert len(run.errors) == 1 and "ZeroDivisionError" in run.errors[0]
    assert run.peak_megabytes > 300


@pytest.mark.slow
def test_notebooks_run_side_by_side_never_parse_at_once(tmp_path, monkeypatch):
    parse, inside, crowds = ast.parse, [], []

    def slow_parse(*arguments, **options):
        inside.append(None)
        time.sleep(0.2)
        crowds.append(len(inside))
        inside.pop()
        return parse(*arguments, **options)

    notebooks = [new_notebook([code_cell("x = 1") for _ in range(3)]) for _ in range(2)]
    with monkeypatch.context() as patch, ThreadPoolExecutor(2) as pool:
        patch.setattr(ast, "parse", slow_parse)
        list(pool.map(execute, notebooks, [tmp_path] * 2))
    assert max(crowds) == 1


def test_the_cache_is_renamed_by_an_edit_to_the_package_but_not_by_compiling_it(tmp_path):
    (tmp_path / "ldalab" / "__pycache__").mkdir(parents=True)
    (tmp_path / "ldalab" / "a.py").write_text("x = 1")
    before = fingerprint(tmp_path)
    (tmp_path / "ldalab" / "__pycache__" / "a.nbi").write_text("compiled")
    assert fingerprint(tmp_path) == before
    (tmp_path / "ldalab" / "a.py").write_text("x = 2")
    assert fingerprint(tmp_path) != before
