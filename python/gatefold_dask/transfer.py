"""Moves a task's files to and from a worker that has no shared storage."""

import asyncio
import fcntl
import os
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from distributed import Client

from . import attempt
from .graph import Round, Task, bundle_files, is_within, result_files, shuffle_files
from .report import ClusterError

CHUNK_BYTES = 2 << 20
#: Each transfer holds one chunk, so this bounds the client's memory.
MAX_TRANSFERS = 8


@contextmanager
def draft(result: Path) -> Iterator[tuple[Path, BinaryIO]]:
    """Creates and locks a temporary file beside a result.

    It is named like those of `gatefold exec`, which thus removes it after a crash.
    """
    path = result.with_name(f".{result.name}.draft-{secrets.token_hex(6)}")
    with path.open("xb") as file:
        try:
            with suppress(OSError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield path, file
        finally:
            path.unlink(missing_ok=True)


def _chunks(files: dict[str, Path]) -> Iterator[tuple[attempt.Chunk, bool]]:
    """Yields the files' contents in chunks, each with whether it is the last."""
    chunk: attempt.Chunk = []
    room = CHUNK_BYTES
    for name, path in files.items():
        # `exec` reports a missing file with a better message than we could.
        if not path.is_file():
            continue
        with path.open("rb") as file:
            while piece := file.read(room):
                chunk.append((name, piece))
                room -= len(piece)
                if room == 0:
                    yield chunk, False
                    chunk, room = [], CHUNK_BYTES
    yield chunk, True


def _checked_paths(label: str, folder: Path, names: Iterable[str]) -> dict[str, Path]:
    files = {}
    for name in names:
        if not is_within(folder, name):
            raise ClusterError(f"{folder / name} leads out of its folder")
        files[f"{label}/{name}"] = folder / name
    return files


class FileTransfer:
    """Takes every file name from the task graph, as a worker is not trusted with one."""

    def __init__(self, client: Client, round_: Round) -> None:
        self._client, self._round = client, round_
        self._slots = asyncio.Semaphore(MAX_TRANSFERS)

    async def upload(
        self, worker: str, key: str, task: Task, fingerprint: str | None
    ) -> None:
        bundle, results = self._round.bundle, self._round.results
        if fingerprint not in (self._round.requirements.recipients or ()):
            fingerprint = None
        files = _checked_paths("bundle", bundle, bundle_files(task, fingerprint))
        files |= _checked_paths("results", results, shuffle_files(task))
        async with self._slots:
            for chunk, is_last in _chunks(files):
                await self._call(worker, attempt.receive, key, chunk, is_last)

    async def download(self, worker: str, key: str, task: Task) -> None:
        async with self._slots:
            for name in result_files(task):
                await self._fetch(worker, key, name)

    async def resume(self, worker: str, key: str, should_run: bool) -> None:
        await self._call(worker, attempt.resume, key, should_run)

    async def _fetch(self, worker: str, key: str, name: str) -> None:
        with draft(self._round.results / name) as (path, file):
            size = CHUNK_BYTES
            while size == CHUNK_BYTES:
                where = (key, name, file.tell(), CHUNK_BYTES)
                size = file.write(await self._call(worker, attempt.send, *where))
            file.flush()
            await asyncio.to_thread(os.fsync, file.fileno())
            path.replace(self._round.results / name)

    async def _call(self, worker: str, function: Callable[..., Any], *args: Any) -> Any:
        answers = await self._client.run(
            attempt.call, function, *args, workers=[worker]
        )
        value, error = answers[worker]
        if error is not None:
            raise ClusterError(str(error))
        return value
