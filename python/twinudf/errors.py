"""The errors that twinudf raises beyond TypeError and ValueError."""


class SetupError(RuntimeError):
    """Something is missing from this machine or this session. The message gives the fix."""


class BadRowError(ValueError):
    """A function rejected a row."""

    def __init__(self, message: str, row: int = -1) -> None:
        super().__init__(message)
        self.row = row

    def __str__(self) -> str:
        return super().__str__() + (f" Row {self.row} is the first." if self.row >= 0 else "")


class UnfitColumnError(TypeError):
    """A pair's GPU body is written for a library that cannot hold one of its columns."""


class ResultTooLargeError(ValueError):
    """A string result would pass 2 GiB."""


class SavedWorkflowError(ValueError):
    """A saved workflow is damaged, or comes from a newer twinudf."""


class UnreadableFileError(OSError):
    """A loader cannot make batches of one of its files. The message names it."""


class DriftError(RuntimeError):
    """New data differs from a workflow's profile by more than the thresholds allow."""


class NotCompiledWarning(UserWarning):
    """A `twinudf.udf` runs in Python, or only on the CPU. The message gives the way round."""
