"""Finding and reading a scheme's file, and the limits on what it holds."""

import re
import tomllib
from pathlib import Path
from typing import Any, Final

from cctk.errors import InputError

BUILT_IN: Final = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}
MAX_BYTES: Final = 100_000
MAX_CODES: Final = 10
"""The card has one digit for each."""
MAX_CODE: Final = 999
MAX_FEATURES: Final = 20
"""The card has one letter for each, and needs some for itself."""
MAX_TARGET: Final = 100

_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8}){0,2}")


def parse_language(text: str) -> str:
    language = text.strip().lower().replace("_", "-")
    if not _LANGUAGE.fullmatch(language):
        raise InputError(f'"{text}" is not a language code. Use one such as en, es or pt-br.')
    return language


def read(source: str | Path) -> tuple[dict[str, Any], str]:
    """The unchecked values of a built-in scheme or a TOML file, and the file's name."""
    path = BUILT_IN.get(str(source).strip().lower(), Path(source))
    if not path.is_file():
        raise InputError(
            f'"{path}" is not a scheme. Use {" or ".join(BUILT_IN)}, or the path of a TOML file.'
        )
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name} is over {MAX_BYTES:,} bytes, so it cannot be a scheme.")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig")), path.name
    except UnicodeError:
        raise InputError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path.name} is not valid TOML: {error}. Correct it.") from None
