"""IPython as in a Jupyter kernel, but with outputs of text and pictures only."""

import base64
import gc
import io
import re
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from numbers import Real
from typing import Any, NoReturn

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.formatters import DisplayFormatter
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from pcalab.outcomes import builtin_name
from pcalab_instructor import _compat
from pcalab_instructor.sandbox import obstacles
from pcalab_instructor.sandbox.figures import as_png
from pcalab_instructor.sandbox.outputs import Outputs

OFFLINE = "Notebooks are marked offline: nothing can be installed, downloaded or mounted."
INSTALLS = re.compile(r"\b(pip3?|uv|conda|mamba|apt(-get)?)\b.*\b(install|update|add)\b")
DOWNLOADS = re.compile(r"\b(wget|curl|git +clone|gdown|kaggle)\b")
ASYNC, ESCAPES = re.compile("await|async"), re.compile(r"[%!?]|^\s*[,;/]", re.MULTILINE)
CELL = "<ipython-input"  # how IPython's name for a cell's code starts


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, name: str) -> None:
        self._name = name

    def write(self, text: str) -> int:
        shell = Shell.instance()
        shell.outputs.add(self._name, text)
        if self._name == "stderr" and text and shell.is_writing_itself():
            shell.report["complained"] = True
        return len(text)

    def fileno(self) -> int:
        return 1 if self._name == "stdout" else 2


class Formatter(DisplayFormatter):
    """Draws a figure once, as a PNG of modest size, whichever format the notebook asks for."""

    def format(self, obj: Any, include: Any = None, exclude: Any = None) -> tuple[Any, Any]:
        if Shell.instance().unseen:
            return {}, {}
        figures = sys.modules.get("matplotlib.figure")
        if not (figures and isinstance(obj, figures.Figure)):
            kinds = ["text/plain", "text/markdown", "image/png", "image/svg+xml"]
            return super().format(obj, include or kinds, exclude)  # type: ignore[no-any-return]
        if not obj.axes and not obj.lines:
            return {}, {}
        return {"image/png": as_png(obj)}, {}


class Publisher(DisplayPublisher):
    def publish(self, data: dict[str, Any], *_: Any, **__: Any) -> None:
        Shell.instance().show(data)

    def clear_output(self, wait: bool = False) -> None:
        pass


class Hook(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def compute_format_data(self, result: object) -> Any:
        Shell.instance().report.setdefault("value", as_score(result))
        return super().compute_format_data(result)

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        Shell.instance().show(format_dict)


class Transformer(TransformerManager):
    def do_token_transforms(self, lines: list[str]) -> Any:
        """Reading a cell token by token is slow, and finds nothing without one of these signs."""
        return super().do_token_transforms(lines) if ESCAPES.search("".join(lines)) else lines


class Shell(_compat.NoHistoryOfOutput, InteractiveShell):  # type: ignore[misc]
    """The attributes below describe the request that is being answered."""

    outputs = Outputs(0)
    report: dict[str, Any] = {}  # noqa: RUF012  (each request gets its own)
    unseen = False  # nobody will see the outputs, so nothing is drawn
    verbose = False  # the code is the instructor's, who gets whole tracebacks
    after_statement: Callable[[], object] = staticmethod(lambda: None)

    def init_display_formatter(self) -> None:
        self.display_formatter = Formatter(parent=self)

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        """IPython compiles every cell once more to find out."""
        return bool(ASYNC.search(raw_cell)) and super().should_run_async(raw_cell, **options)

    async def run_code(self, *arguments: Any, **options: Any) -> bool:
        failed = await super().run_code(*arguments, **options)
        if not failed:
            self.after_statement()
        return bool(failed)

    def show(self, data: dict[str, Any]) -> None:
        if png := data.get("image/png"):
            self.outputs.add("png", png if isinstance(png, str) else base64.b64encode(png).decode())
        elif svg := data.get("image/svg+xml"):
            self.outputs.add("svg", str(svg))
        elif text := data.get("text/markdown") or data.get("text/plain"):
            self.outputs.add("stdout", f"{text}\n")

    def meet(self, error: BaseException | None) -> None:
        """Note the obstacle behind an error, if there is one."""
        if (found := obstacles.behind(error))[0]:
            self.report.setdefault("obstacle", found)

    def describe(self, error: BaseException) -> str:
        """The error and its lines in the cells. IPython's traceback takes longer than marking."""
        if self.verbose:
            frames = error.__traceback__
            while frames and not frames.tb_frame.f_code.co_filename.startswith(CELL):
                frames = frames.tb_next
            return "".join(traceback.format_exception(type(error), error, frames))
        lines = [f"Line {frame.lineno}: {frame.line}\n" for frame in _in_cells(error)[-3:]]
        return "".join([*lines, *traceback.format_exception_only(error)])

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        error = (exc_tuple[1] if isinstance(exc_tuple, tuple) else None) or sys.exception()
        error = error or RuntimeError()
        self.unseen = self.unseen or isinstance(error, KeyboardInterrupt)
        self.outputs.add("error", self.describe(error))
        self.meet(error)
        if self.report.get("obstacle", [""])[0] == "offline" and OFFLINE not in str(error):
            self.outputs.add("stderr", f"{OFFLINE}\n")
        frames = _in_cells(error)
        lines = [frame.lineno for frame in frames if frame.filename == frames[0].filename]
        name = error.name if isinstance(error, NameError) else ""
        self.report.setdefault("error", [builtin_name(error), name or "", lines])

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    def show_usage_error(self, exc: BaseException) -> None:
        self.showtraceback((type(exc), exc, None))

    def is_writing_itself(self) -> bool:
        """Whether the running cell is what writes, and not a warning or another cell's function."""
        files = [frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe())]
        cells = {name for name in files if name.startswith(CELL)}
        return len(cells) == 1 and not any(name.endswith("warnings.py") for name in files)

    def system(self, cmd: str) -> None:
        if INSTALLS.search(cmd) or DOWNLOADS.search(cmd):
            print(OFFLINE)
            if DOWNLOADS.search(cmd):
                self.report["obstacle"] = "offline", ""
        else:
            status, said = subprocess.getstatusoutput(self.var_expand(cmd, depth=1))
            self.user_ns["_exit_code"] = status
            print(said)

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        """`lines = !command`, without the terminal that IPython would open for it."""
        from IPython.utils.text import LSString, SList

        said = subprocess.getoutput(self.var_expand(cmd, depth=depth + 1))
        return SList(said.splitlines()) if split else LSString(said)

    def ask_exit(self) -> NoReturn:
        raise SystemExit

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        backend = super().enable_matplotlib("inline")  # whichever the notebook asks for
        sys.modules["matplotlib.pyplot"].uninstall_repl_displayhook()  # it draws once more, unseen
        return backend


def start() -> None:
    config = Config()
    config.HistoryManager.enabled = False
    config.InteractiveShell.display_page = True  # `np.cov?` has no pager to wait in
    shell = Shell.instance(config=config, displayhook_class=Hook, display_pub_class=Publisher)
    shell.input_transformer_manager = Transformer()
    for name in ("autosave", "clear", "less", "more", "man"):  # magics that only a kernel has
        shell.register_magic_function(lambda line: None, "line", name)
    rehearse("1")


def rehearse(code: str) -> None:
    """Run code for the sake of what it loads, and then forget it."""
    shell = Shell.instance()
    gc.freeze()  # or `reset` would search every library for garbage
    with redirect_stdout(io.StringIO()):
        shell.run_cell(code, store_history=True)
    shell.reset()


def _in_cells(error: BaseException) -> list[traceback.FrameSummary]:
    frames = traceback.StackSummary.extract(
        traceback.walk_tb(error.__traceback__), lookup_lines=False
    )
    return [frame for frame in frames if frame.filename.startswith(CELL)]


def as_score(value: object) -> tuple[float, bool] | None:
    """The number that a cell ends on, and whether nbgrader reads it as one. False counts as 0."""
    if type(value).__name__ in ("bool", "bool_"):
        return None if value else (0.0, False)
    plain = type(value) in (int, float)
    if not isinstance(value, Real):
        return None
    number = 1e9 if value > 1e9 else -1.0 if value < 0 else float(value)  # type: ignore[operator]
    return number, plain and number >= 0
