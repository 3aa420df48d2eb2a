import subprocess
import sys

PROGRAM = """
import sys
from pcalab_instructor.sandbox import memory

old = [bytes(100) for _ in range(30_000)]
del old[::30]
if sys.argv[1:]:
    memory.fill_gaps()
new = [bytes(100) for _ in range(1_000)]
print(len({id(each) // 4_096 for each in new}))
"""


def test_new_objects_lie_on_few_pages_once_the_gaps_are_filled():
    scattered, together = (
        int(subprocess.check_output([sys.executable, "-c", PROGRAM, *fill]))
        for fill in ([], ["fill"])
    )
    assert together < 60 < 500 < scattered
