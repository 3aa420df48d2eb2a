"""A student's values, functions and objects, as a trusted test sees them."""

import base64
import io
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd

from pcalab_instructor import _compat
from pcalab_instructor.sandbox import plain_data
from pcalab_instructor.sandbox.process import Stopped
from pcalab_instructor.sandbox.session import Session, builtin_error


class Remote:
    """An object that stays in the student's process. It is equal to nothing but itself."""

    def __init__(self, names: "Namespace", handle: str) -> None:
        self._names, self._handle = names, handle

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # or NumPy would take the student's word for an address in memory
            raise AttributeError(name)
        return self._names.call(getattr, self, name)

    def __deepcopy__(self, memo: object) -> "Remote":
        return self


class RemoteFunction(Remote):
    """What it prints, and the messages of its errors, stay in the student's process."""

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._names.call(self, *arguments, **keywords)

    def through(self, module: str, name: str) -> Callable[..., Any]:
        """A function that calls `module.name(this object, ...)` in the student's process."""
        return partial(self._names.call, getattr(import_module(module), name), self)


class Pickler(cloudpickle.Pickler):
    """Pickles go only towards the student's process. What comes back is plain data."""

    def persistent_id(self, value: object) -> str | None:
        return value._handle if isinstance(value, Remote) else None


class Namespace:
    """The student's names as they stand at one test."""

    def __init__(self, session: Session, test: str, names: list[str]) -> None:
        self._session, self._test, found = session, test, None
        self.are_plain = True  # whether no function or other object had to stay behind
        with suppress(Stopped):
            found = session.ask("fetch", test, names).get("values")
        found = found if isinstance(found, dict) else {}
        self.values = {name: self._decode(found[name]) for name in names if name in found}

    def call(self, function: object, /, *arguments: Any, **keywords: Any) -> Any:
        Pickler(pickled := io.BytesIO()).dump((function, arguments, keywords))
        session, request = self._session, base64.b64encode(pickled.getvalue()).decode()
        try:
            reply = session.ask("call", self._test, request, hurry=session.has_hung)
        except Stopped:
            raise ChildProcessError from None
        match reply:
            case {"raised": [name, details]}:
                session.tracebacks += [str(details)] if details else []
                raise _error(name)
            case {"changed": list(changes), "value": value}:
                for position, changed in changes:
                    _copy_into(arguments[position], self._decode(changed))
                return self._decode(value)
        raise ChildProcessError

    def _decode(self, data: Any) -> Any:
        def remote(handle: str, is_callable: bool) -> Remote:
            self.are_plain = False
            return (RemoteFunction if is_callable else Remote)(self, handle)

        try:
            return plain_data.decode(data, remote)
        except Exception:
            return object()


def _error(name: object) -> Exception:
    kind = builtin_error(name)
    if not issubclass(kind, Exception):
        return ChildProcessError()
    with suppress(TypeError):  # a few need arguments
        return kind()
    return RuntimeError()


def _copy_into(argument: Any, changed: Any) -> None:
    """Repeat on the test's argument what the function did to its copy."""
    if isinstance(argument, pd.DataFrame | pd.Series) and type(changed) is type(argument):
        _compat.replace_in_place(argument, changed)
    elif isinstance(argument, np.ndarray):
        argument[...] = np.resize(changed, argument.shape)
    elif isinstance(argument, list):
        argument[:] = changed
    elif isinstance(argument, dict | set):
        argument.clear()
        argument.update(changed)
