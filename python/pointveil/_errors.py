class Error(RuntimeError):
    """A job failed. The message names the file or setting, the cause and the remedy."""


class UsageError(Error, ValueError):
    """An argument was wrong, so the job was refused before it began."""
