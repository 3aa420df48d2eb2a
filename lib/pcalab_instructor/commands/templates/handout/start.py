"""Opens the labs in JupyterLab. Run it each time that you work on them: python start.py

The first run downloads the libraries into .pcalab in your home folder. They are kept there so that
this folder can be moved, and so that a later handout can use them too.
"""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORK = HERE / "my-work"
WHEEL = HERE / "$wheel"
LIBRARIES = Path.home() / ".pcalab" / "python{}.{}".format(*sys.version_info)
PROGRAMS = LIBRARIES / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")


def works() -> bool:
    """The libraries stop working when the Python that installed them is removed."""
    try:
        return subprocess.run([PYTHON, "-c", ""], capture_output=True).returncode == 0
    except OSError:
        return False


def install() -> None:
    """Install what is missing. The record names the wheel only once all of it is in place."""
    record = LIBRARIES / "installed.txt"
    if not (record.exists() and works()):
        venv.create(LIBRARIES, clear=True, with_pip=True, symlinks=os.name != "nt")
    elif record.read_text() == WHEEL.name:
        return
    record.write_text("")
    print("Installing the libraries into", LIBRARIES, flush=True)
    pip = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "--only-binary=:all:"]
    subprocess.run([*pip, str(WHEEL), "jupyterlab>=4.2"], check=True)
    record.write_text(WHEEL.name)


def take_in_new_labs() -> None:
    """Answers are kept in a folder that no handout has, so unzipping one cannot overwrite them."""
    WORK.mkdir(exist_ok=True)
    for lab in sorted({path.parent for path in HERE.glob("[!.]*/*.ipynb")} - {WORK}):
        if (WORK / lab.name).exists():
            print("You have begun", lab.name, "in", WORK, "so the new copy stays in", lab)
        else:
            lab.rename(WORK / lab.name)


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (A student's Python may be older than ours.)
        sys.exit("The labs need Python 3.11 or later. This is " + sys.version.split()[0] + ".")
    if not WHEEL.exists():
        sys.exit(WHEEL.name + " is missing. Unzip the whole handout, and run start.py there.")
    try:
        install()
    except subprocess.CalledProcessError:
        sys.exit("The installation did not finish: see the message above, then run this again.")
    try:
        take_in_new_labs()
    except OSError as error:
        sys.exit("Close any program that has a lab open, and run this again. " + str(error))
    os.environ["PATH"] = str(PROGRAMS) + os.pathsep + os.environ.get("PATH", "")
    if (HERE / "data").is_dir():
        os.environ.setdefault("PCALAB_DATA", str(HERE / "data"))
    signal.signal(signal.SIGINT, lambda *_: None)  # JupyterLab answers Ctrl-C itself.
    return subprocess.call([PYTHON, "-m", "jupyterlab", *sys.argv[1:]], cwd=WORK)


if __name__ == "__main__":
    sys.exit(main())
