"""The library's messages name keyword arguments. At the command line, the remedy is a flag."""

import ast
import re
import shlex

_STRING = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_OPTION = "event|sheet|header|skip|separator|decimal|dayfirst|missing|text|encoding"
# A quoted value on its own is matched too, so that a user's "skip=2" is passed over.
_MENTION = re.compile(
    rf"(?<!\w){_STRING}|\b({_OPTION})=(?:\[?({_STRING}|\d+(?:, \d+)*|True|False)\]?|\[\.\.\.\])?"
)


def in_flags(message: str) -> str:
    """
    >>> in_flags("Correct it, or pass missing=['<5'] or text='dose'.")
    'Correct it, or pass --missing "<5" or --text dose.'
    >>> in_flags("If so, pass skip=[14, 15].")
    'If so, pass --skip 14 --skip 15.'
    """
    return _MENTION.sub(_flag, message)


def _flag(mention: re.Match[str]) -> str:
    option, written = mention.groups()
    if option is None:
        return mention[0]
    if option == "dayfirst":
        return "--month-first" if written == "False" else "--day-first"
    if written is None:
        return f"--{option}"
    if option == "skip":
        return " ".join(f"--skip {line}" for line in written.split(", "))
    return flag(option, str(ast.literal_eval(written)))


def flag(option: str, value: str) -> str:
    """
    >>> flag("blank", "age=-99"), flag("real", "unit price")
    ('--blank age=-99', '--real "unit price"')
    """
    return f"--{option}{'=' if value.startswith('-') else ' '}{_quoted(value)}"


def _quoted(value: str) -> str:
    """Double quotes work in every shell, unless the value holds something that they expand."""
    if re.fullmatch(r"\w[\w=.-]*|[\w-]+", value):
        return value
    return shlex.quote(value) if re.search(r'["$`\\!]', value) else f'"{value}"'
