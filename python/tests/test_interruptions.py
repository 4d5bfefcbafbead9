"""Signals, damage to a run's own files, and links that lead out of a bundle."""

import signal
from pathlib import Path

import psutil
import pytest
from harness import TOOLS, Harness, is_alive, long, wait_until
from test_resuming import RUN, WORDS, kill, resumes, stall


def hidden(folder: Path) -> list[Path]:
    return list(folder.rglob(".*"))


def test_an_interrupted_client_leaves_only_what_resumes(cluster: Harness) -> None:
    client = stall(cluster, RUN)
    helpers = psutil.Process(client.pid).children()
    client.send_signal(signal.SIGTERM)
    _, stderr = cluster.end(client, -signal.SIGTERM)
    assert "the same command resumes" in stderr and "interrupted by SIGTERM" in stderr
    assert not any(is_alive(it.pid) for it in helpers)
    assert not hidden(cluster.saved_runs()[0])
    pids = [pid for _, _, pid in cluster.attempts()]
    wait_until(lambda: not any(map(is_alive, pids)), "the client's tasks to stop")
    cluster.unhook("any")
    resumes(cluster, RUN, cluster.ok(f"run {WORDS}"))


def test_an_interrupted_local_cluster_ends_its_compilers(harness: Harness) -> None:
    (harness.home / "tmp").mkdir()
    (harness.home / "rustc").write_text(
        '#!/bin/sh\ntouch "$TEST_DIR/compiling"; sleep 600\n'
    )
    (harness.home / "rustc").chmod(0o755)
    env = {"GATEFOLD_TOOLS": str(harness.home), "TMPDIR": str(harness.home / "tmp")}
    env |= {"PATH": f"{TOOLS}:{harness.env['PATH']}", "GATEFOLD_COMPILE": "first"}
    harness.seal(f"{WORDS} --on cpu", "own")
    flags = (
        f"--identity {harness.identity('own')}/identity.key --cluster local --threads 1"
    )
    client = harness.start(f"exec bundle -o results {flags}", **env)
    wait_until((harness.folder / "compiling").exists, "a task")
    everyone = psutil.Process(client.pid).children(recursive=True)
    client.send_signal(signal.SIGTERM)
    harness.end(client, -signal.SIGTERM)
    assert not any(is_alive(it.pid) for it in everyone)
    assert not [
        *(harness.home / "tmp").iterdir(),
        *(harness.home / "results").iterdir(),
    ]


@pytest.mark.parametrize("name", ["work/bundle/splits/5", long("job.key")])
def test_a_damaged_state_starts_afresh(cluster: Harness, name: str) -> None:
    kill(cluster, stall(cluster, RUN))
    file = cluster.saved_runs()[0] / name
    file.write_bytes(file.read_bytes()[:100])
    assert cluster.ok(RUN) == cluster.ok(f"run {WORDS}")
    assert cluster.stats()["cluster"]["finished_before"] == 0


def test_no_link_sends_a_file_from_outside_the_bundle(cluster: Harness) -> None:
    cluster.seal("wordcount text --on cpu", "far")
    split = cluster.home / "bundle/splits/0"
    split.unlink()
    split.symlink_to(cluster.home / "job.key")
    stderr = cluster.fails("exec bundle -o results --cluster @", 1)
    assert "splits/0 leads out of its folder" in stderr
    assert cluster.attempts() == []
