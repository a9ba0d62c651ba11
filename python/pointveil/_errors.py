class Error(RuntimeError):
    """A job that failed. The message names the file or key, the cause and what to do."""


class UsageError(Error, ValueError):
    """A wrong call: the job was refused before it began."""
