"""How a job speaks to Python."""

import logging
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int
    detail: str


@dataclass(frozen=True)
class Listener:
    progress: Callable[[Progress], object] | None = None

    def note(self, text: str) -> None:
        logging.getLogger("pointveil").info("%s", text)

    def warn(self, text: str) -> None:
        warnings.warn(text, stacklevel=2, skip_file_prefixes=(str(Path(__file__).parent),))

    def show(self, stage: str, done: int, total: int, detail: str) -> None:
        if self.progress is not None:
            self.progress(Progress(stage, done, total, detail))
