"""Errors that a user can act on. Each message says where, what, and how to fix it.

One message serves commands and pages. It gives its advice in plain words, and adds the option or
command for it in round brackets, which pages leave out: `Name the toxic class (--toxic-class).`
"""

import re

_QUOTED = r'"[^"\n]*"'
_QUOTED_FOR_SHELL = r"'[^'\n]*'"
_COMMAND_HINT = rf" \((?:--[a-z]|cctk )(?:{_QUOTED}|{_QUOTED_FOR_SHELL}|[^()\"'\n])*\)"
_QUOTED_OR_HINT = re.compile(f"(?P<quoted>{_QUOTED})|{_COMMAND_HINT}")


class CctkError(Exception):
    """Shown to the user as plain text, without a traceback."""


class InputError(CctkError):
    """A file, option or request is wrong."""


class NotFoundError(CctkError):
    """A study, run or link does not exist."""


class ConflictError(CctkError):
    """The request is sound, but what is stored does not allow it."""


class ForbiddenError(CctkError):
    """The caller may not do this."""


class ThrottledError(CctkError):
    """The caller has asked too often."""


class UnavailableError(CctkError):
    """Something outside the product failed: the network, the disk, the database, a device."""


class StorageError(UnavailableError):
    """The database failed. The message names it, so it is not for people outside the lab."""


def describe(error: BaseException) -> str:
    """What to tell the user about any error, expected or not."""
    if isinstance(error, CctkError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}{error.strerror}. Check the path, its permissions and the free disk space."
    return (
        f"CCTK met an error that it did not expect ({type(error).__name__}). "
        "The terminal that runs it has the details; please report them."
    )


def for_page(message: str) -> str:
    """An error or a note without its hints for the command line. Quoted text stays as it is.

    >>> for_page('"a (--b)" is no column. Say which holds the comment (--map text=COLUMN).')
    '"a (--b)" is no column. Say which holds the comment.'
    """
    return _QUOTED_OR_HINT.sub(lambda found: found["quoted"] or "", message)
