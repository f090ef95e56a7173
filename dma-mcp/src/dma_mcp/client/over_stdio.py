"""Talk to a server's process.

The SDK's own transport buffers a line without limit, hides why a server ended, and leaves the children of one that did.
"""

import contextlib
import os
import re
import signal
from collections.abc import AsyncIterator

import anyio
import psutil
from anyio.abc import Process
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from dma_mcp.client.entries import Program
from dma_mcp.client.failures import Watch

Streams = tuple[MemoryObjectReceiveStream[SessionMessage | Exception], MemoryObjectSendStream[SessionMessage]]
_SECONDS_TO_END = 1
_SECONDS_BETWEEN_LOOKS = 0.25
_KEPT_OF_ERRORS = 8000


@contextlib.asynccontextmanager
async def over_stdio(program: Program, watch: Watch) -> AsyncIterator[Streams]:
    """Start the program, and afterwards end it with all that it has started."""
    to_client, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
    outgoing, from_client = anyio.create_memory_object_stream[SessionMessage]()
    errors = bytearray()
    with to_client, incoming, outgoing, from_client:
        process = await _start(program, watch)
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(_read_messages, process, to_client, errors, watch)
                tasks.start_soon(_read_errors, process, errors, watch)
                tasks.start_soon(_notice_a_crash, process, errors, watch)
                tasks.start_soon(_write_messages, process, from_client)
                yield incoming, outgoing
                tasks.cancel_scope.cancel()
        finally:
            with anyio.CancelScope(shield=True):
                await _end(process, politely=not watch.failure)


async def _start(program: Program, watch: Watch) -> Process:
    try:
        with anyio.CancelScope(shield=True):
            process = await anyio.open_process(
                program.command, env=program.environ, cwd=program.cwd, start_new_session=True
            )
    except OSError as error:
        raise watch.failed(f"{program.command[0]} did not start: {error.strerror}. Check its entry.") from None
    return process


async def _read_messages(
    process: Process, to_client: MemoryObjectSendStream[SessionMessage | Exception], errors: bytearray, watch: Watch
) -> None:
    assert process.stdout
    unfinished = bytearray()
    async for chunk in process.stdout:
        watch.count(len(chunk), chunk.count(b"\n"))
        unfinished += chunk
        if b"\n" not in chunk:
            continue
        *lines, unfinished = unfinished.split(b"\n")
        for line in lines:
            try:
                message = jsonrpc_message_adapter.validate_json(line.decode(errors="replace"), by_name=False)
            except ValueError:
                continue  # Many servers print a banner or a log line here.
            await to_client.send(SessionMessage(message))
    await _wait_for_exit(process)
    raise watch.failed(_how_it_ended(process, errors, watch))


async def _notice_a_crash(process: Process, errors: bytearray, watch: Watch) -> None:
    """Watch the process itself, since a child that outlives it keeps its output open."""
    while not process.returncode:
        await anyio.sleep(_SECONDS_BETWEEN_LOOKS)
    await anyio.sleep(_SECONDS_BETWEEN_LOOKS)  # Its last words may still be in the pipes.
    raise watch.failed(_how_it_ended(process, errors, watch))


def _how_it_ended(process: Process, errors: bytearray, watch: Watch) -> str:
    ending = "closed its output" if process.returncode is None else f"ended with status {process.returncode}"
    said = watch.quoted(_telling_line(errors.decode(errors="replace")))
    saying = f', saying "{said}"' if said else ""
    return f"It {ending}{saying}. Run its command in a terminal to see more."


async def _read_errors(process: Process, errors: bytearray, watch: Watch) -> None:
    assert process.stderr
    async for chunk in process.stderr:
        watch.count(len(chunk))
        errors += chunk
        del errors[:-_KEPT_OF_ERRORS]


async def _write_messages(process: Process, from_client: MemoryObjectReceiveStream[SessionMessage]) -> None:
    assert process.stdin
    async for item in from_client:
        line = item.message.model_dump_json(by_alias=True, exclude_unset=True)
        with contextlib.suppress(OSError, anyio.BrokenResourceError):  # The reader will say why it has gone.
            await process.stdin.send(f"{line}\n".encode())


def _telling_line(errors: str) -> str:
    """Pick the first line that names an error, else the last. The lines of a stack trace are indented."""
    lines = [line for line in errors.splitlines() if line[:1].strip()] or [errors]
    return next((line for line in lines if re.search("error", line, re.IGNORECASE)), lines[-1])


async def _end(process: Process, *, politely: bool) -> None:
    """Close the server's input, then signal its process group, then kill that and any child that has left it."""
    assert process.stdin
    children: list[psutil.Process] = []
    with contextlib.suppress(psutil.Error):
        children = psutil.Process(process.pid).children(recursive=True) if process.returncode is None else []
    if politely:
        with anyio.move_on_after(_SECONDS_TO_END), contextlib.suppress(OSError, anyio.BrokenResourceError):
            await process.stdin.aclose()
            await _wait_for_exit(process)
    for ending in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, ending)
        for child in children:
            with contextlib.suppress(psutil.Error):
                child.send_signal(ending)
        with anyio.move_on_after(_SECONDS_TO_END):
            while process.returncode is None or _any_still_runs(process.pid, children):
                await anyio.sleep(0.01)
    with anyio.move_on_after(_SECONDS_TO_END), contextlib.suppress(OSError, anyio.BrokenResourceError):
        await process.aclose()


def _any_still_runs(group: int, children: list[psutil.Process]) -> bool:
    """Say whether a member of the process group, or one of the children, has yet to end."""
    for found in psutil.process_iter():
        with contextlib.suppress(psutil.Error, ProcessLookupError):
            if (found in children or os.getpgid(found.pid) == group) and found.status() != psutil.STATUS_ZOMBIE:
                return True
    return False


async def _wait_for_exit(process: Process) -> None:
    # `process.wait` would also wait for any child that holds the pipes.
    with anyio.move_on_after(_SECONDS_TO_END):
        while process.returncode is None:
            await anyio.sleep(0.01)
