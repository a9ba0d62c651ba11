"""Rewrites the library's messages, which name the program's flags, for a Python caller."""

import functools
import json
import re
import shlex
from collections.abc import Iterable
from typing import TypedDict

from pointveil import _native


class Option(TypedDict):
    flag: str
    value: str
    """What the help shows after the flag, such as "N" or "x|y|z". It is empty for a switch."""
    help: str


OPTIONS: dict[str, list[Option]] = json.loads(_native.describe_options())
"""The options of each command."""

_END_OF_WORD = r"(?=[.,:;)?]*(?:\s|$))"
_FLAG = r"--[a-z][a-z-]*"

# The leftmost match wins, so no flag is found within quotation marks or a file's path.
_PHRASE = re.compile(
    rf"""
      unknown\ option\ '(?P<unknown>--[^']+)'
    | (?<=did\ you\ mean\ )(?P<suggestions>'--[^']+'(?:\ or\ '--[^']+')*)
    | (?<!\w)'pointveil\ (?P<command>[a-z]+)(?:\ (?P<argument>--help|[A-Z]+))?'
    | (?<=:\ )pointveil\ resume\ (?P<run>.+)$
    | (?P<repeat>[Rr]epeat\ the\ (?:first\ |same\ )?)command\b
    | (?P<leave>Leave\ the\ )flag\b
    | (?<![^\s(])(?P<flag>{_FLAG})(?:\ (?!--)(?P<word>[^\s'"]\S*?(?:\.\.\.)?))?{_END_OF_WORD}
    | (?<!\w)'[^'\n]*'(?!\w)
    | "[^"\n]*"
    | /(?:(?![.:]\s).)*?\.[A-Za-z]\w*{_END_OF_WORD}
    """,
    re.VERBOSE | re.MULTILINE,
)


def keyword_of(flag: str) -> str:
    """Returns "tile_points" for "--tile-points", and "from_" for "--from"."""
    name = flag.removeprefix("--").replace("-", "_")
    return "from_" if name == "from" else name


def flag_of(keyword: str) -> str:
    """The inverse of `keyword_of`."""
    return "--" + keyword.rstrip("_").replace("_", "-")


def in_python_terms(message: str, user_texts: Iterable[str] = ()) -> str:
    """Replaces flags with keywords, and command lines with calls.

    Text in quotation marks, paths of files and the `user_texts` are left as they are. Where a flag
    cannot be told from such text, it stays a flag.
    """
    protected = [
        occurrence.span()
        for text in user_texts
        if "--" in text or " " in text.strip()
        for occurrence in re.finditer(re.escape(text), message)
    ]

    def is_protected(start: int, end: int) -> bool:
        return any(first < end and start < last for first, last in protected)

    def rewrite(match: re.Match[str]) -> str:
        flag, word = match.group("flag", "word")
        if is_protected(*(match.span("flag") if flag else (match.start(), match.start() + 1))):
            return match[0]
        if flag:
            if word and not is_protected(*match.span("word")) and _is_value(flag, word):
                return _assignment(flag, word)
            return _mention(flag) + match[0].removeprefix(flag)
        return _rewrite_advice(match)

    return _PHRASE.sub(rewrite, message)


def _rewrite_advice(match: re.Match[str]) -> str:
    if match["unknown"]:
        return f"unknown keyword '{keyword_of(match['unknown'])}'"
    if match["suggestions"]:
        return in_python_terms(match["suggestions"].replace("'", ""))
    if match["command"] and match["argument"] == "--help":
        return f"help(pointveil.{match['command']})"
    if match["command"]:
        return f"pointveil.{match['command']}({match['argument'] or ''})"
    if match["run"]:
        is_quoted = re.fullmatch(r"('[^']*'|\\')+", match["run"])
        run = shlex.split(match["run"])[0] if is_quoted else match["run"]
        return f"pointveil.resume({_string(run)})"
    if match["repeat"]:
        return match["repeat"] + "call"
    if match["leave"]:
        return match["leave"] + "keyword"
    return match[0]


@functools.cache
def _kinds_of_value(flag: str) -> frozenset[str]:
    """What the commands show after `flag` in their help. It is empty for an unknown flag."""
    return frozenset(
        option["value"]
        for options in OPTIONS.values()
        for option in options
        if option["flag"] == flag
    )


def _mention(flag: str) -> str:
    """A flag without a value. Backticks set a keyword such as `out` apart from the sentence."""
    if flag.startswith("--no-") and _kinds_of_value(flag.replace("--no-", "--")) == {""}:
        return f"{keyword_of(flag.removeprefix('--no-'))}=False"
    if _kinds_of_value(flag) == {""}:
        return f"{keyword_of(flag)}=True"
    return f"`{keyword_of(flag)}`" if _kinds_of_value(flag) else flag


def _is_value(flag: str, word: str) -> bool:
    """Tells the "ft" of "give --unit ft" from the "a" of "give --out a new folder"."""
    kinds = _kinds_of_value(flag) - {""}
    is_choice = any("|" in kind and word in kind.split("|") for kind in kinds)
    return is_choice or bool(kinds and re.search(r"^\d|\w[,=]", word))


def _assignment(flag: str, word: str) -> str:
    kinds = _kinds_of_value(flag)
    if "=" in word and kinds & {"KEY=VALUE", "[NAME=]PATH"}:
        key, value = word.split("=", 1)
        literal = f"{{{_string(key)}: {_literal(value)}}}"
    elif kinds == {"A,B,..."}:
        literal = f"[{', '.join(map(_literal, word.split(',')))}]"
    else:
        is_numeric = all(re.fullmatch(r"N|X|[\d|]+", kind) for kind in kinds)
        literal = _literal(word) if is_numeric else _string(word)
    return f"{keyword_of(flag)}={literal}"


def _literal(word: str) -> str:
    if word in ("true", "false"):
        return word.capitalize()
    return word if re.fullmatch(r"\.\.\.|-?\d+(\.\d+)?(e-?\d+)?", word) else _string(word)


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
