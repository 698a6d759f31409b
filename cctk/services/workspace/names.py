"""The names that people give to studies, keys and models."""

from cctk.errors import InputError


def one_line(name: str, longest: int, refusal: str) -> str:
    """The name without the spaces around it, if it is one line of 1 to `longest` characters."""
    name = name.strip()
    if not name or len(name) > longest or not name.isprintable():
        raise InputError(refusal)
    return name
