"""The same command goes on where a killed one stopped."""

import os
from pathlib import Path

import psutil
import pytest
from harness import Harness, Process, is_alive, long, prose, wait_until

WORDS = "wordcount text --split-size 8K"
RUN = f"run {WORDS} --cluster @ --on cpu --stats stats.json"


def finished(harness: Harness) -> set[str]:
    """The tasks of the only run under way that have a result."""
    [saved_run] = harness.saved_runs()
    return {
        it.name for it in saved_run.glob("work/results/[0-9]*") if "." not in it.name
    }


def stall(harness: Harness, line: str, after: int = 3, **env: str) -> Process:
    """Starts a run whose tasks hang once some have begun."""
    before = len(harness.attempts())
    harness.hook("any", f'(($(wc -l <"$TEST_DIR/log") <= {before + after})) || hang')
    client = harness.start(line, **env)
    wait_until(lambda: len(harness.attempts()) > before + after, "a task that hangs")
    wait_until(lambda: len(finished(harness)) >= after - 1, "results")
    return client


def kill(harness: Harness, client: Process) -> None:
    helpers = psutil.Process(client.pid).children()
    harness.kill(f"client-{client.pid}")
    pids = [it.pid for it in helpers] + [pid for _, _, pid in harness.attempts()]
    wait_until(lambda: not any(map(is_alive, pids)), "the client's tasks to stop")
    harness.unhook("any")


def resumes(harness: Harness, line: str, expected: str) -> None:
    done, before = finished(harness), harness.counts()
    assert harness.ok(line) == expected
    assert done and done.isdisjoint(harness.counts() - before)
    assert harness.stats()["cluster"]["finished_before"] > 0
    assert harness.saved_runs() == []


def test_the_client_is_killed(cluster: Harness) -> None:
    line = f"{RUN} --reducers 2 --sealed --work-dir shared {cluster.to('near', 'far')}"
    kill(cluster, stall(cluster, line))
    [saved_run] = cluster.saved_runs()
    assert saved_run.stat().st_mode & 0o777 == 0o700
    assert (saved_run / "job.key").exists() and not list(cluster.home.rglob("*.key"))
    resumes(cluster, line, cluster.ok(f"run {WORDS}"))
    assert not list((cluster.home / "shared").iterdir())


def test_a_failure_of_the_client_s_own_disk_loses_no_task(cluster: Harness) -> None:
    kill(cluster, stall(cluster, RUN))
    results = cluster.saved_runs()[0] / "work/results"
    aside = results.rename(cluster.home / "aside")
    results.touch()
    assert "results" in cluster.fails(RUN, 1)
    results.unlink()
    aside.rename(results)
    assert "No space left" in cluster.fails(f"{RUN} -o /dev/full", 1)
    resumes(cluster, RUN, cluster.ok(f"run {WORDS}"))


@pytest.mark.long
def test_the_client_is_killed_in_a_later_round(cluster: Harness) -> None:
    rows = "".join(f"{at * 37 % 101},{at * at % 89}\n" for at in range(400))
    (cluster.home / "points.csv").write_text("x,y\n" + rows)
    job = "kmeans points.csv -k 3 --split-size 1K --iterations 4"
    line = f"run {job} --cluster @ --on cpu --stats stats.json"
    cluster.hook("any", "[[ $task != 2-1 ]] || hang")
    client = cluster.start(line)
    cluster.wait_for_attempt("2-1")
    wait_until(lambda: any(it.startswith("2-") for it in finished(cluster)), "a result")
    kill(cluster, client)
    resumes(cluster, line, cluster.ok(f"run {job}"))


def test_the_scheduler_is_killed(harness: Harness) -> None:
    harness.start_scheduler()
    harness.start_workers(only={"shared_storage": "false"})
    client = stall(harness, RUN, DASK_GATEFOLD__PATIENCE="6s")
    harness.kill("scheduler")
    _, stderr = harness.end(client, 1)
    assert "the scheduler does not answer" in stderr
    harness.unhook("any")
    harness.kill("only")
    harness.start_scheduler()
    harness.start_workers(only={"shared_storage": "false"})
    resumes(harness, RUN, harness.ok(f"run {WORDS}"))


def test_a_changed_input_or_flag_starts_afresh(cluster: Harness) -> None:
    kill(cluster, stall(cluster, RUN))
    assert cluster.ok(f"{RUN} --ascii") == cluster.ok(f"run {WORDS} --ascii")
    assert cluster.stats()["cluster"]["finished_before"] == 0

    # Neither its size nor its time of modification shows the change.
    text: Path = cluster.home / "text"
    was = text.stat()
    text.write_text(text.read_text().replace("a", "b"))
    os.utime(text, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert cluster.ok(RUN) == cluster.ok(f"run {WORDS}")
    assert cluster.stats()["cluster"]["finished_before"] == 0
    assert cluster.saved_runs() == []


def test_a_changed_pattern_file_starts_afresh(cluster: Harness) -> None:
    job = "match text -f patterns --split-size 8K"
    run = f"run {job} --cluster @ --on cpu"
    (cluster.home / "patterns").write_text("a\n")
    kill(cluster, stall(cluster, run))
    (cluster.home / "patterns").write_text("b\n")
    assert cluster.ok(run) == cluster.ok(f"run {job}")


@pytest.mark.parametrize("name", ["-", long("/dev/stdin")])
def test_a_pipe_is_never_resumed(cluster: Harness, name: str) -> None:
    cluster.hook("0-1", "exit 1")
    client = cluster.start(RUN.replace("text", name))
    _, stderr = cluster.end(client, 1, stdin_text=prose(4, 20 << 10))
    assert "resumes" not in stderr and cluster.saved_runs() == []
