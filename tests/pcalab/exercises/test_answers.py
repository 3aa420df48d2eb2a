"""What counts as the same answer in any subject, and what a record keeps of it."""

import json
from base64 import b64decode

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import pcalab
from pcalab.exercises import records
from pcalab.exercises.answers import Answer
from pcalab.exercises.scope import Scope

SERIES = pd.Series([1.5, 2.5], ["a", "b"])
FRAME = pd.DataFrame({"town": ["Ely", "Rye"], "rain": [1.5, np.nan]})


def passes(found, wanted):
    """The verdict of the hidden test, which the recorded visible check must share."""
    answer, verdicts = Answer("x", lambda: wanted), set()
    scope = Scope({}, {}, {}, {})
    record = json.loads(json.dumps(records.record(answer.part(1), answer, scope, practice=True)))
    for part in (answer.part(1), records.replay(record)):
        try:
            part.test(found, scope)
            verdicts.add(True)
        except AssertionError:
            verdicts.add(False)
    (verdict,) = verdicts
    return verdict


@pytest.mark.parametrize(
    ("wanted", "same", "different"),
    [
        (100_000, [1e5, np.int32(100_000), [100_000]], [100_001, "100000", None]),
        (0.6623, [0.66, 0.662, np.float32(0.6623)], [0.7, 0.67, 66.23]),
        (1.6e-19, [1.600001e-19], [0, 1.7e-19]),
        (0.0, [1e-16, 0], [0.001]),
        (True, [np.True_], [False, "yes"]),
        (np.array([1e6, 3.0]), [[1e6, 3], (1e6, 3)], [[1e6, 4], [3, 1e6], 1e6]),
        (pd.Timestamp("1861-04-02"), [], [pd.Timestamp("1861-04-03"), 1861]),
        ("Proline", [" proline"], ["Pro", ["Proline"], 1]),
        (["a", "b"], [("A", "b"), pd.Index(["a", "b"])], [["b", "a"], "ab", ["a"]]),
        ({"a", "b"}, [["b", "a"]], [{"a"}, 3]),
        ({"a": 1.5, "b": 2.5}, [SERIES], [{"a": 1.5}, {"a": 1.5, "b": 2}]),
        (SERIES, [SERIES[::-1], [1.5, 2.5], {"b": 2.5, "a": 1.5}], [SERIES.set_axis(["b", "a"])]),
        (SERIES, [], [SERIES.set_axis(["x", "y"])]),
        (FRAME, [FRAME[["rain", "town"]]], [FRAME.fillna(0), FRAME[:1]]),
        ((2, np.array([1.0, 2.0])), [[2, [1, 2]]], [([1, 2], 2), 2]),
    ],
)
def test_what_is_the_same(wanted, same, different):
    assert all(passes(found, wanted) for found in [wanted, *same])
    assert not any(passes(found, wanted) for found in different)


@given(
    arrays(float, array_shapes(max_dims=2), elements=st.floats(0.5, 100)),
    st.integers(-20, 20),
    st.sampled_from([np.asarray, np.float32, np.ndarray.tolist, pd.DataFrame]),
)
def test_any_container_passes_at_any_scale_and_one_wrong_entry_does_not(wanted, power, hold):
    wanted = wanted * 10.0**power
    assert passes(hold(wanted), wanted)
    spoilt = wanted.copy()
    spoilt.flat[wanted.argmax()] *= 1.05
    assert not passes(hold(spoilt), wanted)


def test_a_record_for_an_assignment_holds_no_value():
    answer = Answer("x", lambda: np.array([0.125, 0.875]))
    record = records.record(answer.part(1), answer, Scope({}, {}, {}, {}), practice=False)
    assert record == {"name": "x", "answer": "x", "uses": [], "shape": (2,)}


def test_a_functions_record_holds_one_example_and_never_its_only_input():
    def recorded(trials):
        answer = Answer("f", lambda x: 2 * x, trials=trials)
        return records.record(answer.part(1), answer, Scope({}, {}, {}, {}), practice=False)

    record = recorded(lambda random: random.normal())
    (example,) = records._thawed(record["arguments"])
    assert records._thawed(json.loads(b64decode(record["values"]))[0]) == [[2 * example]]
    assert "values" not in recorded(lambda random: 0.25)


@pytest.mark.parametrize(
    ("wanted", "fitting", "unfitting", "said"),
    [("Eliot", "Woolf", 1200, "text, in quotes"), (True, False, "yes", "`True` or `False`")],
)
def test_a_check_of_form_knows_text_and_truth(wanted, fitting, unfitting, said):
    answer, scope = Answer("x", lambda: wanted), Scope({}, {}, {}, {})
    part = records.replay(records.record(answer.part(1), answer, scope, practice=False))
    part.test(fitting, scope)
    with pytest.raises(AssertionError, match=said):
        part.test(unfitting, scope)


@pytest.mark.parametrize(
    ("spread", "marks"),
    [("(centre(x) ** 2).sum()", 1), ("centre(x).sum()", 0), ("spread(x)", 0)],
)
def test_a_function_is_not_charged_for_the_wrong_one_that_it_calls(spread, marks):
    names = {"np": np, "check": pcalab.check, "__points__": 1.0}
    exec(f"def centre(x): return x - 1\ndef spread(x): return {spread}", names)
    earned = []
    for name, right in [("centre", "x - x.mean()"), ("spread", "len(x) * x.var()")]:
        answer = f"check.answer({name!r}, lambda x: {right}, trials=lambda r: (r.normal(size=5),))"
        exec(f"check({name!r})\n{answer}\nearned = check.marks()", names)
        earned.append(names["earned"])
    assert earned == [0, marks]
