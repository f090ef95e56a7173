"""Reads and writes that survive a crash, a full disk and a second process."""

import contextlib
import fcntl
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from dma_core.errors import DmaError
from dma_core.text.decoding import decode, detect_encoding

PARTIAL = ".dma-partial"


def read_text(path: Path) -> str:
    """Read one of DMA's own text files, however an editor saved it. A missing file is empty."""
    try:
        return decode(path.read_bytes())
    except FileNotFoundError:
        return ""


def make_private(folder: Path) -> Path:
    """Create a folder and any missing parents so that only the user can enter them."""
    if not folder.is_dir():
        make_private(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


@contextlib.contextmanager
def locked(folder: Path, *, busy: str = "") -> Iterator[None]:
    """Keep other threads and processes out of a folder. The kernel frees the lock of a killed process.

    It waits for its turn, or with `busy`, fails with that message.
    """
    descriptor = os.open(make_private(folder), os.O_RDONLY | os.O_DIRECTORY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB * bool(busy))
        except BlockingIOError:
            raise DmaError(busy) from None
        yield
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Give a temporary name beside `path`, and remove whatever still has that name afterwards."""
    partial = path.with_name(f".{os.urandom(6).hex()}{PARTIAL}")
    try:
        yield partial
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def write_atomic(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Replace a file whole or not at all, through links. An old file keeps its mode; a new one gets `mode`."""
    path = Path(os.path.realpath(path))
    make_private(path.parent)
    old = path.stat() if path.exists() else None
    with staged(path) as partial:
        with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if old else mode), "wb") as file:
            file.write(data)
            file.flush()
            if old:
                with contextlib.suppress(PermissionError):
                    os.fchown(file.fileno(), old.st_uid, old.st_gid)
                os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
            os.fsync(file.fileno())
        os.replace(partial, path)


def append_bytes(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Add bytes to a file whole or not at all."""
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, mode)
    size = os.fstat(descriptor).st_size
    try:
        while data:
            data = data[os.write(descriptor, data) :]
        os.fsync(descriptor)
    except BaseException as error:
        with contextlib.suppress(OSError):
            os.ftruncate(descriptor, size)
        if isinstance(error, OSError):
            error.filename = str(path)
        raise
    finally:
        os.close(descriptor)


def append_line(path: Path, line: str) -> None:
    """Add a line to one of DMA's own files in constant time. The caller holds the folder's lock."""
    make_private(path.parent)
    head = end = b""
    with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
        head = file.read(4096)
        file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
        end = file.read()
    data = f"{line}\n".encode(errors="replace")
    if detect_encoding(head) in ("utf-8", None):
        append_bytes(path, data if end in (b"", b"\n") else b"\n" + data)
    else:  # Another editor's encoding may not hold the new line, so the file becomes UTF-8.
        write_atomic(path, read_text(path).removesuffix("\n").encode() + b"\n" + data)
