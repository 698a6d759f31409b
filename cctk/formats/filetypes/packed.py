"""Zstandard and ZIP: unpacking into a folder, once the size is known to be within the limit."""

import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from cctk.errors import InputError
from cctk.formats import limits

_PLAIN_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_LONG_WINDOW = 2**31  # Reddit's dumps are made with `zstd --long=31`.
_ZSTD_INPUT_BYTES = 1024  # Unpacks to at most 32 MiB.


def unpack_zstd(path: Path, name: str, folder: Path) -> Path:
    """It is unpacked twice, first only to measure it: the file need not say its own size."""
    size = 0
    for block in _zstd_blocks(path, name):
        size += len(block)
        limits.check(name, size, limits.MAX_FILE_BYTES, "bytes when unpacked")
    unpacked = folder / path.stem
    with unpacked.open("wb") as file:
        file.writelines(_zstd_blocks(path, name))
    return unpacked


def unpack_zip(path: Path, folder: Path) -> list[Path]:
    """The files in it, less the hidden ones that an operating system adds."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if _is_visible_file(member)]
            limits.check(path.name, len(members), limits.MAX_ZIP_FILES, "files")
            limits.check_unpacked(path.name, sum(member.file_size for member in members))
            # Python unpacks the other methods without regard to the size that they declare.
            if any(member.compress_type not in _PLAIN_METHODS for member in members):
                raise InputError(
                    f"{path.name} is packed in an unusual way. Unpack it and import its files."
                )
            return sorted({Path(archive.extract(member, folder)) for member in members})
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
        raise _damaged(path.name, str(error)) from None


def _is_visible_file(member: zipfile.ZipInfo) -> bool:
    parts = PurePosixPath(member.filename).parts
    return not member.is_dir() and not any(part.startswith((".", "__MACOSX")) for part in parts)


def _zstd_blocks(path: Path, name: str) -> Iterator[bytes]:
    """Frame by frame, because the library's own stream ends quietly if the file was cut short."""
    import zstandard

    unpacker = zstandard.ZstdDecompressor(max_window_size=_LONG_WINDOW)
    frame = unpacker.decompressobj()
    try:
        with path.open("rb") as file:
            while packed := frame.unused_data or file.read(_ZSTD_INPUT_BYTES):
                if frame.eof:
                    frame = unpacker.decompressobj()
                yield frame.decompress(packed)
    except zstandard.ZstdError as error:
        raise _damaged(name, str(error)) from None
    if not frame.eof:
        raise _damaged(name, "it is cut short")


def _damaged(name: str, cause: str) -> InputError:
    return InputError(f"{name} is damaged ({cause[:200]}). Download, export or copy it again.")
