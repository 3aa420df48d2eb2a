"""Each lab with its solutions, top to bottom in a new kernel: python benchmarks/labs.py"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

print("| Lab | Seconds, with the kernel's start |\n|---|---|")
for path in sorted(Path(__file__).parents[1].glob("source/*/*.ipynb")):
    with TemporaryDirectory() as folder:
        start = time.perf_counter()
        NotebookClient(nbformat.read(path, 4)).execute(cwd=folder)
        print(f"| {path.stem} | {time.perf_counter() - start:.1f} |")
