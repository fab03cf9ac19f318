"""The student's side of a check: hand over a value, or call a function and hand over its result.

Requests are trusted and may hold any object. Replies are not, and hold plain values only.
"""

import linecache
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd

from coursekit.course.exercises.answers import Wrong, expect
from coursekit.course.exercises.plain import Blank, encode

IMPORTING = ("__getattr__", "<module>")  # `import coursekit` loads its modules on first use
WHY_NONE = (
    "Does it end with `return`? If so, it returns `None`, which is what `print` gives, and any "
    "method that works in place, such as `shuffle`, `sort` or `append`."
)


class Forbidden(Exception):
    """A function broke the rule about which libraries it may call."""


def reply(namespace: dict[str, Any], request: dict[str, Any]) -> dict[str, Any]:
    """Answer a request for the value, or for a call, of one name in the student's notebook."""
    name = request["name"]
    try:
        value = namespace.get(name, ...)
        if "example" in request:
            with warnings.catch_warnings(action="ignore"):
                return {"shown": in_short(eval(request["example"], namespace | {"np": np}))}
        if request.get("is_function") and (code := getattr(value, "__code__", None)):
            value = ... if ... in code.co_consts and not code.co_names else "a function"
        if "args" not in request or value is ...:
            return {"value": encode(value)}
        expect(callable(value), f"`{name}` should be a function.")
        with warnings.catch_warnings(action="ignore"), unaided(request["forbid"], request["allow"]):
            result = value(*request["args"], **request["kwargs"])
            expect(result is not None, f"`{name}` returns nothing. {WHY_NONE}")
            return {"value": encode(result)}
    except Blank:
        return {"blank": True}
    except Wrong as wrong:
        return {"wrong": str(wrong)}
    except Forbidden as error:
        return {"refused": str(error)}
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        return {"raised": f"Calling `{name}` raised {describe(error)}{_line(error, namespace)}"}


def in_short(value: Any) -> str:
    """A result in short, and the same whichever containers hold it."""
    match value:
        case pd.DataFrame() | pd.Series() | pd.Index() | np.ndarray():
            return in_short(np.asarray(value).tolist())
        case Mapping():
            return (
                "{" + ", ".join(f"{key!r}: {in_short(item)}" for key, item in value.items()) + "}"
            )
        case list() | tuple() | range() | set():
            return f"[{', '.join(map(in_short, value))}]"
        case float() | np.floating():
            return f"{round(float(value), 10) + 0.0:.6g}"
    return repr(value.item() if isinstance(value, np.generic) else value)


def _line(error: BaseException, namespace: dict[str, Any]) -> str:
    """The last line of the student's own code that was running when an error arose."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [(frame.f_code.co_filename, at) for frame, at in frames if frame.f_globals is namespace]
    text = linecache.getline(*own[-1]).strip() if own else ""
    return f"\nIt arose in line {own[-1][1]} of its cell:\n    {text[:200]}" if text else ""


def describe(error: BaseException) -> str:
    """An exception in one short line."""
    if isinstance(error, SyntaxError):  # Python 3.13 gives an unclosed bracket a private class
        return f"SyntaxError: {error.msg} (line {error.lineno})"[:300]
    return f"{type(error).__name__}: {' '.join(str(error).split())}"[:300]


@contextmanager
def unaided(forbid: Sequence[str], allow: Sequence[str]) -> Iterator[None]:
    """Fail if the code within runs a function of a forbidden module, under whatever name.

    The modules' own functions that are named in `allow` may call what they like.
    """
    if not forbid:
        yield
        return
    modules, allowed = tuple(forbid), {*allow, *IMPORTING}
    used: list[str] = []
    cleared: dict[int, object] = {}  # Holding each keeps its id from being used again.

    def is_forbidden(frame: FrameType) -> bool:
        module = str(frame.f_globals.get("__name__"))
        if not module.startswith(modules) or module.startswith(__package__):
            return False
        # Code can call itself what it likes, but cannot so easily borrow a module's globals.
        return getattr(sys.modules.get(module), "__dict__", None) is frame.f_globals

    def watch(frame: FrameType, event: str, argument: object) -> None:
        # This runs at every call, so it leaves at once for a module that it has cleared before.
        if id(frame.f_globals) in cleared:
            return
        if used or not is_forbidden(frame):
            cleared[id(frame.f_globals)] = frame.f_globals
            return
        caller: FrameType | None = frame
        while caller and caller.f_code is not reply.__code__:
            if is_forbidden(caller) and not allowed.isdisjoint(_names(caller)):
                return
            caller = caller.f_back
        used.append(f"{frame.f_globals['__name__'].split('.')[0]}'s `{_names(frame)[0]}`")

    before = sys.gettrace(), threading.gettrace()
    sys.settrace(watch)
    threading.settrace(watch)
    try:
        yield
    finally:
        watched = sys.gettrace() is watch
        sys.settrace(before[0])
        threading.settrace(before[1])
    if used:
        raise Forbidden(f"Write this one yourself: calling {used[0]} earns nothing here.")
    if not watched:
        raise Forbidden("The function switched off the check's tracing. Remove any debugger calls.")


def _names(frame: FrameType) -> list[str]:
    """What a running function goes by: its object's class, if it is a method, and its own name."""
    code = frame.f_code
    is_method = code.co_argcount and code.co_varnames[0] == "self"
    return (
        [type(frame.f_locals.get("self")).__name__, code.co_name] if is_method else [code.co_name]
    )
