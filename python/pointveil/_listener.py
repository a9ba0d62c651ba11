"""Delivers a job's notes, warnings, progress and errors to its Python caller."""

import logging
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pointveil._errors import Error, UsageError
from pointveil._messages import in_python_terms


@dataclass(frozen=True)
class Progress:
    """What a `progress` callback receives, about ten times a second and when a stage ends.

    Attributes:
        stage: The current part of the job, such as "reading" or "training".
        done: How many of the stage's steps, files or points are finished.
        total: How many there are.
        detail: Further text for a progress bar, such as the loss. It may be empty.
    """

    stage: str
    done: int
    total: int
    detail: str


@dataclass(frozen=True)
class Listener:
    """Receives the messages of one call of `_native`, and rewrites them in Python's terms.

    The call goes within a `with` block, which rewrites its error. `user_texts` are the caller's
    own strings, such as paths, which are never rewritten.
    """

    user_texts: Sequence[str] = ()
    progress: Callable[[Progress], object] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is not None and type(error) in (Error, UsageError, MemoryError) and error.args:
            error.args = (in_python_terms(str(error), self.user_texts),)

    def note(self, text: str) -> None:
        logging.getLogger("pointveil").info("%s", in_python_terms(text, self.user_texts))

    def warn(self, text: str) -> None:
        warnings.warn(
            in_python_terms(text, self.user_texts),
            stacklevel=2,
            skip_file_prefixes=(str(Path(__file__).parent),),
        )

    def show(self, stage: str, done: int, total: int, detail: str) -> None:
        if self.progress is not None:
            self.progress(Progress(stage, done, total, detail))
