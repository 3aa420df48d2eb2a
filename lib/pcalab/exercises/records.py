"""The visible check of an exercise that is defined in hidden tests.

`pcalab build` runs the definition on the solutions and records plain data: the shape of each
answer, one example for each function, and in a practice exercise the values too. The release
holds that record, and none of the code that made it.
"""

import json
import operator
from base64 import b64decode, b64encode
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from pcalab.checks.functions import trial
from pcalab.checks.marks import Mistake
from pcalab.checks.values import close, close_up_to_sign
from pcalab.exercises.answers import Answer, attempt, check_form, form_of, values
from pcalab.exercises.exercise import Criterion
from pcalab.exercises.scope import Function, Scope

Record = dict[str, Any]

_SAME: dict[str, Function | None] = {"": None, "close": close, "sign": close_up_to_sign}
_SAME["equal"] = operator.eq


def record(part: Criterion, answer: Answer | None, scope: Scope, practice: bool) -> Record:
    """What the visible check may know of one part."""
    found: Record = {"name": part.name, "answer": part.answer, "uses": list(part.uses)}
    if answer is None:
        return found
    if answer.trials:
        arguments = next(answer.inputs(0))
        found["arguments"] = _frozen(arguments)
        # If the trials never vary, the example is the hidden input, and its result is the answer.
        practice = practice or any(_frozen(each) != found["arguments"] for each in answer.inputs(0))
        outcomes = [list(attempt(f, arguments)) for f in _functions(answer)]
    else:
        outcomes = [list(values(f, scope, own=False)) for f in _functions(answer)]
    # A mistake that raises an error on the right values can never match, and `build` says so.
    if broken := [number for number, results in enumerate(outcomes) if number and not results]:
        found["broken"] = broken
    if outcomes[0] and (not answer.same or isinstance(outcomes[0][0], np.ndarray)):
        found["shape"] = form_of(outcomes[0][0])
    same = next((key for key, known in _SAME.items() if known is answer.same), None)
    if practice and same is not None:
        with suppress(TypeError):  # values that are not plain data are checked for form only
            wrongs = [(each.code, str(each), each.demo) for each, _ in answer.mistakes]
            # The encoding keeps the values from being seen by accident. It is no secret.
            text = json.dumps([_frozen(outcomes), wrongs, answer.hint, same])
            found |= {"values": b64encode(text.encode()).decode(), "weight": part.weight}
    return found


def replay(found: Record) -> Criterion:
    """The visible part that a record describes."""

    def compare(value: Any, *_: Any) -> None:
        if "values" in found:
            outcomes, mistakes, hint, same = json.loads(b64decode(found["values"]))
            rights, *others = _thawed(outcomes)
            pairs = zip(mistakes, others, strict=True)
            wrongs = ((Mistake(*said), each) for said, some in pairs for each in some)
            answer = Answer(found["answer"], list, hint, _SAME[same])
            answer.compare(value, rights, wrongs)
        else:
            check_form(value, found.get("shape"))

    def test(value: Any, _: Scope) -> None:
        if "arguments" in found:
            trial(value, compare, {"an example": _thawed(found["arguments"])})
        else:
            compare(value)

    return Criterion(found["name"], found.get("weight", 0), found["answer"], found["uses"], test)


def _functions(answer: Answer) -> list[Function]:
    return [answer.right, *(wrong for _, wrong in answer.mistakes)]


def _frozen(value: Any) -> Any:
    """A value as JSON, in which every container is a list that starts with its kind."""
    match value:
        case np.generic() if value.dtype.kind in "biufU":
            return value.item()
        case None | int() | float() | str():
            return value
        case pd.Timestamp():
            return ["date", value.isoformat()]
        case pd.DataFrame():
            return ["frame", *map(_frozen, [value.to_dict("list"), value.index.tolist()])]
        case pd.Series():
            return ["series", *map(_frozen, [value.tolist(), value.index.tolist()])]
        case np.ndarray():
            return ["array", _frozen(value.tolist())]
        case Mapping():
            return ["dict", *map(_frozen, value.items())]
        case list() | tuple() | set() if type(value) in (list, tuple, set):
            return [type(value).__name__, *map(_frozen, value)]
    raise TypeError(f"A {type(value).__name__} cannot be recorded for a visible check.")


def _thawed(data: Any) -> Any:
    if not isinstance(data, list):
        return data
    kind, items = data[0], [_thawed(item) for item in data[1:]]
    makers = {"frame": pd.DataFrame, "series": pd.Series, "array": np.array, "date": pd.Timestamp}
    if kind in makers:
        return makers[kind](*items)
    return {"dict": dict, "list": list, "tuple": tuple, "set": set}[kind](items)
