"""Marks, hints and the guards round a student's function."""

import re
import warnings
from pathlib import Path

import numpy as np
import pytest

import pcalab
from corpus import cases
from pcalab import checks


def test_parts_add_up_to_a_plain_float(capsys):
    marks = checks.Marks()
    with marks.part(np.float64(1.5), "right"):
        warnings.warn("nbgrader gives 0 for a warning", stacklevel=1)
    with marks.part(2, "wrong"):
        checks.numbers([1, 2], (3,))
    total = marks.total()
    assert (total, type(total)) == (1.5, float)
    assert capsys.readouterr() == (
        "✓ right\n✗ wrong: Its shape is (2,), and should be (3,).\nMarks: 1.5 of 3.5\n",
        "",
    )


def test_form_ends_on_nothing_or_zero(capsys):
    assert checks.form(v=lambda: checks.numbers([9, 9], (2,))) is None
    assert checks.form(v=lambda: checks.numbers([9, 9], (3,))) == 0.0
    assert capsys.readouterr().out.count("More is checked after you hand in.") == 2


def test_a_function_cannot_echo_its_hidden_input(capsys):
    def leak(secret):
        print(secret)
        raise type(secret, (KeyError,), {})(secret)

    with pytest.raises(checks.Mistake, match="raised KeyError") as caught:
        checks.call(leak, "hidden")
    assert "hidden" not in str(caught.value) + capsys.readouterr().out


def test_a_code_names_one_diagnosis():
    with pytest.raises(ValueError, match="already names"):
        checks.diagnosis("ascending", "Another summary", "Another hint.")


def test_every_demo_named_by_a_diagnosis_exists():
    named = {diagnosis.demo for diagnosis in checks.DIAGNOSES.values()} - {None}
    assert named <= set(pcalab.demos.__all__)


def test_the_corpus_is_broad():
    diagnoses = [case.diagnosis for case in cases("01-wine") + cases("02-projection")]
    assert diagnoses.count("") >= 60
    assert len(diagnoses) - diagnoses.count("") >= 80
    assert len(set(diagnoses) - {""}) >= 25


def test_every_code_that_the_library_names_is_described():
    code = "".join(path.read_text("utf-8") for path in Path(pcalab.__file__).parent.rglob("*.py"))
    named = set(re.findall(r'(?:diagnose\(\s*|DIAGNOSES\[)"([\w-]+)"', code))
    assert len(named) > 30 and named <= checks.DIAGNOSES.keys()
