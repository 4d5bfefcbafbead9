"""The same command goes on where a killed one stopped."""

import os
from pathlib import Path

import psutil
import pytest
from lab import Lab, Process, is_alive, long, prose, wait_until

WORDS = "wordcount text --split-size 8K"
RUN = f"run {WORDS} --cluster @ --on cpu --stats stats.json"


def finished(lab: Lab) -> set[str]:
    """The tasks of the only run under way that have a result."""
    [state] = lab.states()
    return {it.name for it in state.glob("work/results/[0-9]*") if "." not in it.name}


def stall(lab: Lab, line: str, after: int = 3, **env: str) -> Process:
    """Starts a run whose tasks hang once some have begun."""
    before = len(lab.attempts())
    lab.hook("any", f'(($(wc -l <"$LAB/log") <= {before + after})) || hang')
    client = lab.start(line, **env)
    wait_until(lambda: len(lab.attempts()) > before + after, "a task that hangs")
    wait_until(lambda: len(finished(lab)) >= after - 1, "results")
    return client


def kill(lab: Lab, client: Process) -> None:
    helpers = psutil.Process(client.pid).children()
    lab.kill(f"client-{client.pid}")
    pids = [it.pid for it in helpers] + [pid for _, _, pid in lab.attempts()]
    wait_until(lambda: not any(map(is_alive, pids)), "the client's tasks to stop")
    lab.unhook("any")


def resumes(lab: Lab, line: str, expected: str) -> None:
    done, before = finished(lab), lab.counts()
    assert lab.ok(line) == expected
    assert done and done.isdisjoint(lab.counts() - before)
    assert lab.stats()["cluster"]["finished_before"] > 0
    assert lab.states() == []


def test_the_client_is_killed(pair: Lab) -> None:
    line = f"{RUN} --reducers 2 --sealed --work-dir shared {pair.to('near', 'far')}"
    kill(pair, stall(pair, line))
    [state] = pair.states()
    assert state.stat().st_mode & 0o777 == 0o700
    assert (state / "job.key").exists() and not list(pair.home.rglob("*.key"))
    resumes(pair, line, pair.ok(f"run {WORDS}"))
    assert not list((pair.home / "shared").iterdir())


def test_a_failure_of_the_client_s_own_disk_loses_no_task(pair: Lab) -> None:
    kill(pair, stall(pair, RUN))
    results = pair.states()[0] / "work/results"
    aside = results.rename(pair.home / "aside")
    results.touch()
    assert "results" in pair.fails(RUN, 1)
    results.unlink()
    aside.rename(results)
    assert "No space left" in pair.fails(f"{RUN} -o /dev/full", 1)
    resumes(pair, RUN, pair.ok(f"run {WORDS}"))


@pytest.mark.long
def test_the_client_is_killed_in_a_later_round(pair: Lab) -> None:
    rows = "".join(f"{at * 37 % 101},{at * at % 89}\n" for at in range(400))
    (pair.home / "points.csv").write_text("x,y\n" + rows)
    job = "kmeans points.csv -k 3 --split-size 1K --iterations 4"
    line = f"run {job} --cluster @ --on cpu --stats stats.json"
    pair.hook("any", "[[ $task != 2-1 ]] || hang")
    client = pair.start(line)
    pair.wait_for_attempt("2-1")
    wait_until(lambda: any(it.startswith("2-") for it in finished(pair)), "a result")
    kill(pair, client)
    resumes(pair, line, pair.ok(f"run {job}"))


def test_the_scheduler_is_killed(lab: Lab) -> None:
    lab.start_scheduler()
    lab.start_workers(only={"shared_storage": "false"})
    client = stall(lab, RUN, DASK_GATEFOLD__PATIENCE="6s")
    lab.kill("scheduler")
    _, said = lab.end(client, 1)
    assert "the scheduler does not answer" in said
    lab.unhook("any")
    lab.kill("only")
    lab.start_scheduler()
    lab.start_workers(only={"shared_storage": "false"})
    resumes(lab, RUN, lab.ok(f"run {WORDS}"))


def test_a_changed_input_or_flag_starts_afresh(pair: Lab) -> None:
    kill(pair, stall(pair, RUN))
    assert pair.ok(f"{RUN} --ascii") == pair.ok(f"run {WORDS} --ascii")
    assert pair.stats()["cluster"]["finished_before"] == 0

    # Neither its size nor its time of modification shows the change.
    text: Path = pair.home / "text"
    was = text.stat()
    text.write_text(text.read_text().replace("a", "b"))
    os.utime(text, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert pair.ok(RUN) == pair.ok(f"run {WORDS}")
    assert pair.stats()["cluster"]["finished_before"] == 0
    assert pair.states() == []


def test_a_changed_pattern_file_starts_afresh(pair: Lab) -> None:
    job = "match text -f patterns --split-size 8K"
    run = f"run {job} --cluster @ --on cpu"
    (pair.home / "patterns").write_text("a\n")
    kill(pair, stall(pair, run))
    (pair.home / "patterns").write_text("b\n")
    assert pair.ok(run) == pair.ok(f"run {job}")


@pytest.mark.parametrize("name", ["-", long("/dev/stdin")])
def test_a_pipe_is_never_resumed(pair: Lab, name: str) -> None:
    pair.hook("0-1", "exit 1")
    client = pair.start(RUN.replace("text", name))
    _, said = pair.end(client, 1, given=prose(4, 20 << 10))
    assert "resumes" not in said and pair.states() == []
