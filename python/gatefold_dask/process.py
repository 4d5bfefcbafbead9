"""Runs a command on a worker, and kills it if it hangs or is no longer wanted."""

import os
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import psutil

POLL_SECONDS = 0.2
#: How long a command has to end its compilers and remove its drafts.
GRACE_SECONDS = 2
KILLED = -signal.SIGKILL


@dataclass(frozen=True)
class Limits:
    """The time limits of a command, in seconds."""

    #: How long it may use no processor time at all.
    stall: float
    #: How long it may take in all, or None for no limit.
    total: float | None
    #: Whether a server does its work. It then shows life by waking for each heartbeat.
    is_client: bool = False


@dataclass(frozen=True)
class ProcessResult:
    """How a command ended. A negative status is the number of a signal."""

    status: int
    stdout: str
    stderr: str


def _activity(pid: int, counts_wakings: bool) -> float:
    """A number that grows while a process or a descendant, such as a compiler, works."""
    activity = 0.0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            activity += sum(process.cpu_times()[:4])
            activity += counts_wakings * process.num_ctx_switches().voluntary
    return activity


def supervise(
    command: list[str], stdin_text: str, limits: Limits, check: Callable[[], None]
) -> ProcessResult:
    """Runs the command to its end. `check` is polled, and may raise to stop it."""
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            return _watch(process, stdin_text, limits, check)
        finally:
            if process.returncode is None:
                _terminate(process)


def _terminate(process: "subprocess.Popen[str]") -> None:
    os.killpg(process.pid, signal.SIGTERM)
    with suppress(subprocess.TimeoutExpired):
        process.wait(GRACE_SECONDS)
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


def _has_output(process: "subprocess.Popen[str]") -> bool:
    """Waits briefly for the line that `exec` prints once `--die-with-parent` holds.

    The manifest is sent only then, so a worker that is killed earlier leaves no orphan
    with a task to run.
    """
    assert process.stdout is not None
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        return bool(selector.select(POLL_SECONDS))


def _write_stdin(process: "subprocess.Popen[str]", stdin_text: str) -> None:
    """Uses a thread, as older Pythons' `communicate` stops writing after a timeout."""
    pipe, process.stdin = process.stdin, None

    def write() -> None:
        assert pipe is not None
        with suppress(BrokenPipeError), pipe:
            pipe.write(stdin_text)

    threading.Thread(target=write, daemon=True).start()


def _watch(
    process: "subprocess.Popen[str]",
    stdin_text: str | None,
    limits: Limits,
    check: Callable[[], None],
) -> ProcessResult:
    started = last_active = sampled = time.monotonic()
    used = 0.0
    while True:
        if stdin_text is not None and _has_output(process):
            _write_stdin(process, stdin_text)
            stdin_text = None
        if stdin_text is None:
            with suppress(subprocess.TimeoutExpired):
                stdout, stderr = process.communicate(timeout=POLL_SECONDS)
                if process.returncode < 0:
                    stderr = f"it was ended by signal {-process.returncode}"
                return ProcessResult(process.returncode, stdout, stderr)
        now = time.monotonic()
        check()
        if limits.total is not None and now - started > limits.total:
            return ProcessResult(KILLED, "", f"it took over {limits.total:g} s")
        if now - sampled > limits.stall / 4:
            before, sampled = used, now
            used = _activity(process.pid, limits.is_client)
            if used != before:
                last_active = now
            elif now - last_active > limits.stall:
                return ProcessResult(
                    KILLED, "", f"it hung, doing nothing for {limits.stall:g} s"
                )
