"""Each test fails when another package moves something private that `_compat` relies on."""

import inspect
import subprocess
import sys

import pandas as pd
import pytest
from IPython import InteractiveShell
from nbgrader import api
from sqlalchemy import text

from pcalab_instructor import _compat


def test_a_new_gradebook_gets_its_version_without_the_alembic_program(tmp_path, monkeypatch):
    assert "get_alembic_version()" in inspect.getsource(api.Gradebook.__init__)
    monkeypatch.setenv("PATH", "")
    with _compat.open_gradebook(f"sqlite:///{tmp_path}/gradebook.db", "course") as book:
        assert len(book.db.scalar(text("SELECT version_num FROM alembic_version"))) == 12


def test_nbgraders_converters_still_begin_at_start():
    from nbgrader.converters import Autograde, BaseConverter, GenerateFeedback

    assert Autograde.start is GenerateFeedback.start is BaseConverter.start
    assert "exporter_class" in BaseConverter.class_trait_names(config=True)


def test_a_frame_can_be_replaced_in_place():
    frame = pd.DataFrame({"a": [1, 2]})
    _compat.replace_in_place(frame, pd.DataFrame({"b": ["x"]}))
    assert frame.to_dict("list") == {"b": ["x"]}


def test_ipython_still_copies_output_through_the_methods_that_we_replace():
    assert "self._tee(" in inspect.getsource(InteractiveShell.run_cell)
    storing = inspect.getsource(InteractiveShell.run_cell_async)
    assert "self._format_exception_for_storage(" in storing


@pytest.mark.parametrize(
    "program",
    [
        """import pyseccomp as seccomp, os
calls = seccomp.SyscallFilter(seccomp.ALLOW)
calls.add_rule(seccomp.NOTIFY, "acct")
calls.load()
assert "seccomp" in os.readlink(f"/proc/self/fd/{_compat.seccomp_listener(calls)}")""",
        """import IPython, pathlib
shell = IPython.InteractiveShell.instance(ipython_dir="home")
_compat.move_ipython_database(shell, pathlib.Path("elsewhere"))
shell.db["key"] = 1
assert pathlib.Path("elsewhere/db/key").exists()""",
        """import multiprocessing, pathlib
_compat.use_private_semaphores()
with multiprocessing.Pool(2) as pool:
    assert pool.map(abs, [-1, -2]) == [1, multiprocessing.Value("i", 2).value]
    assert "/dev/shm" not in pathlib.Path("/proc/self/maps").read_text()""",
    ],
    ids=["seccomp", "IPython", "multiprocessing"],
)
def test_what_changes_a_whole_process(program, tmp_path):
    program = f"from pcalab_instructor import _compat\n{program}"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
