"""The answer stays exact when workers, links and files fail."""

import hashlib
import json
import select
import signal
import time
import zlib

import pytest
from gatefold_dask.process import POLL_SECONDS, Limits, supervise
from harness import Harness, Process, is_alive, long, wait_until
from relay import Relay, free_port

WORDS = "wordcount text --split-size 8K"
EXEC = "exec bundle -o results --cluster @ --stats stats.json"
IMPATIENT = {"DASK_GATEFOLD__PATIENCE": "6s"}
FAR = {"shared_storage": "false"}


def seal(harness: Harness, *names: str) -> None:
    harness.seal(f"{WORDS} --on cpu --reducers 2", *names)


def finishes_correctly(harness: Harness, client: Process) -> str:
    _, stderr = harness.end(client)
    assert harness.ok("open results --key job.key") == harness.ok(f"run {WORDS}")
    assert not list((harness.home / "results").glob(".*"))
    return stderr


def hold(harness: Harness, victim: str, script: str) -> None:
    """The victim runs the script before each task. Others wait until it has begun."""
    marker = '"$TEST_DIR/hooks/begun"'
    mine = f"touch {marker}; {script}"
    harness.hook(
        "any",
        f"if [[ $TEST_WORKER == {victim} ]]; then {mine}; else await {marker}; fi",
    )


@pytest.mark.parametrize("settings", [{}, long(FAR)])
def test_a_worker_is_killed_in_mid_task(
    cluster: Harness, settings: dict[str, str]
) -> None:
    cluster.start_workers(victim=settings)
    seal(cluster, "far", "victim")
    hold(cluster, "victim", "hang")
    client = cluster.start(EXEC)
    _, pid = cluster.wait_for_attempt("victim")
    wait_until_it_reads(cluster)
    cluster.kill("victim")
    finishes_correctly(cluster, client)
    assert not is_alive(pid)


def wait_until_it_reads(harness: Harness) -> None:
    """Waits until the hung task has read a space, which shows that it has started."""
    with open(harness.folder / "empty-pipe", "r+b", buffering=0) as pipe:
        pipe.write(b" ")
        wait_until(lambda: not select.select([pipe], [], [], 0)[0], "the program")


def test_a_task_gets_no_input_until_it_would_die_with_its_worker() -> None:
    command = ["bash", "-c", "read -t 0.5 && exit 1; echo; cat"]
    result = supervise(
        command, "manifest\n", Limits(stall=60, total=None), lambda: None
    )
    assert (result.status, result.stdout) == (0, "\nmanifest\n")


def test_a_manifest_larger_than_a_pipe_reaches_a_slow_task() -> None:
    command, limits = ["bash", "-c", "echo; sleep 0.5; wc -c"], Limits(60, total=None)
    result = supervise(command, "m" * 500_000, limits, lambda: None)
    assert (result.status, result.stdout) == (0, "\n500000\n")


def test_a_retiring_worker_finishes_its_task(cluster: Harness) -> None:
    cluster.start_workers(victim={})
    seal(cluster, "near", "victim")
    hold(cluster, "victim", 'await "$TEST_DIR/hooks/retired"')
    client = cluster.start(EXEC)
    _, pid = cluster.wait_for_attempt("victim")
    cluster.python(f"""
import distributed, time
with distributed.Client({cluster.address!r}) as client:
    workers = client.scheduler_info()["workers"]
    victim = [it for it in workers if workers[it]["name"] == "victim"]
    client.retire_workers(victim, close_workers=False, remove=False)
time.sleep({5 * POLL_SECONDS})
""")
    assert is_alive(pid)
    (cluster.folder / "hooks" / "retired").touch()
    finishes_correctly(cluster, client)
    cluster.kill("victim")


def test_a_task_hangs(cluster: Harness) -> None:
    seal(cluster, "near")
    cluster.hook("0-2", "once && hang")
    stderr = finishes_correctly(cluster, cluster.start(EXEC, **IMPATIENT))
    assert "task 0-2 failed on near: it hung" in stderr
    assert not is_alive(cluster.wait_for_attempt("0-2")[1])


@pytest.mark.long
def test_a_busy_task_is_timed_out(cluster: Harness) -> None:
    seal(cluster, "far")
    cluster.hook("0-2", "once && await never")
    stderr = finishes_correctly(cluster, cluster.start(f"{EXEC} --task-timeout 5"))
    assert "task 0-2 failed on far: it took over 5 s" in stderr


def test_a_whole_worker_hangs(cluster: Harness) -> None:
    cluster.start_workers(victim=FAR)
    seal(cluster, "near", "victim")
    hold(cluster, "victim", "kill -STOP $PPID")
    stderr = finishes_correctly(cluster, cluster.start(EXEC, **IMPATIENT))
    assert "going on without victim: it has gone silent" in stderr
    cluster.kill("victim")


def test_workers_join_late_and_only_the_addressed_one_is_used(cluster: Harness) -> None:
    seal(cluster, "near", "late")
    hold(cluster, "late", "true")
    client = cluster.start(EXEC)
    cluster.wait_for_attempt("near")
    # With many threads, Dask would see no reason to move a task.
    flags = [cluster.address, "--host", "127.0.0.1", "--nthreads", "32"]
    cluster.start_workers(*flags, stranger={})
    cluster.start_workers(*flags, late=FAR)
    finishes_correctly(cluster, client)
    assert {worker for _, worker, _ in cluster.attempts()} == {"near", "late"}
    cluster.kill("stranger")
    cluster.kill("late")


def test_a_worker_s_link_is_cut_and_restored(cluster: Harness) -> None:
    port = free_port()
    up, down = Relay(int(cluster.address.rpartition(":")[2])), Relay(port)
    ends = [
        "--listen-address",
        f"tcp://127.0.0.1:{port}",
        "--contact-address",
        down.address,
    ]
    cluster.start_workers(up.address, *ends, remote=FAR)
    seal(cluster, "remote")
    cluster.hook("0-2", 'await "$TEST_DIR/hooks/cut"')
    client = cluster.start(EXEC, DASK_GATEFOLD__PATIENCE="10s")
    cluster.wait_for_attempt("0-2")
    up.cut()
    down.cut()
    cluster.hook("cut", "")
    assert client.stderr is not None
    assert any("remote: it has gone silent" in line for line in client.stderr)
    up.restore()
    down.restore()
    finishes_correctly(cluster, client)
    cluster.kill("remote")


@pytest.mark.long
def test_the_client_s_link_is_cut_and_restored(cluster: Harness) -> None:
    link = Relay(int(cluster.address.rpartition(":")[2]))
    seal(cluster, "near", "far")
    cluster.hook("0-2", "once && hang")
    client = cluster.start(EXEC.replace("@", link.address))
    cluster.wait_for_attempt("0-2")
    link.cut()
    time.sleep(1)
    link.drop()
    link.restore()
    finishes_correctly(cluster, client)


@pytest.mark.parametrize(
    ("worker", "file"), [("near", "0-2.1"), long("near", "0-2"), long("far", "0-2.1")]
)
def test_accidental_damage_runs_the_task_again(
    cluster: Harness, worker: str, file: str
) -> None:
    seal(cluster, worker)
    cluster.hook("0-2", f'if once; then run; corrupt "$results/{file}"; exit; fi')
    stderr = finishes_correctly(cluster, cluster.start(EXEC))
    assert f"task 0-2 failed on {worker}: its result fails its checksum" in stderr
    assert (cluster.counts()["0-2"], cluster.stats()["cluster"]["failures"]) == (2, 1)


def forge(harness: Harness, file: str, as_clear: bool = False) -> None:
    """Changes the first frame, and gives the file the checksum that anyone can compute."""
    job = bytes.fromhex(json.loads(harness.ok("tasks bundle"))["job"])
    tag = (harness.home / "bundle/tasks" / file.partition(".")[0]).read_bytes()[16:32]
    stream = bytearray((harness.home / "results" / file).read_bytes()[:-32])
    stream[40] ^= 1
    if as_clear:
        text = stream[32:][: int.from_bytes(stream[12:14], "little")]
        stream[16:32] = zlib.crc32(stream[:16] + tag + text).to_bytes(16, "little")
    checksum = hashlib.sha256(job + tag + stream).digest()
    (harness.home / "results" / file).write_bytes(stream + checksum)


def test_a_change_on_purpose_is_named_and_redo_mends_it(cluster: Harness) -> None:
    seal(cluster, "near", "far")
    cluster.ok("exec bundle -o results --cluster @ --task 0-2")
    assert list(cluster.counts()) == ["0-2"]
    forge(cluster, "0-2.1")
    assert "shuffle 0-2.1 does not verify" in cluster.fails(EXEC, 3)
    cluster.ok(f"{EXEC} --redo 0-2")
    assert cluster.stats()["tasks"] == 3
    cluster.ok(EXEC)

    forge(cluster, "0-1")
    assert "task 0-1" in cluster.fails("open results --key job.key", 3)
    finishes_correctly(cluster, cluster.start(f"{EXEC} --redo 0-1"))


def test_a_sealed_job_never_passes_for_a_clear_one(harness: Harness) -> None:
    seal(harness, "near")
    harness.ok(
        f"exec bundle -o results --identity {harness.identity('near')}/identity.key"
    )
    manifest, key = harness.home / "bundle/manifest.json", harness.home / "job.key"
    manifest.write_text(manifest.read_text().replace("{", '{"clear":true,', 1))
    assert "the design does not verify" in harness.fails("exec bundle -o other", 3)
    forge(harness, "0-0", as_clear=True)
    stderr = harness.fails("open results --key job.key", 3)
    assert "result 0-0 does not verify at frame 0" in stderr
    key.write_text(key.read_text().replace("{", '{"clear":true,', 1))
    assert "fails its checksum" in harness.fails("open results --key job.key", 1)


def test_a_worker_gets_no_more_of_the_tasks_that_it_refuses(cluster: Harness) -> None:
    """As when one board holds the mapper, and the other the reducer."""
    seal(cluster, "near", "far")
    refuse = "{ echo 'error: not my design' >&2; exit 1; }"
    for task in json.loads(cluster.ok("tasks bundle"))["tasks"]:
        able = "near" if task["after"] else "far"
        cluster.hook(task["id"], f"[[ $TEST_WORKER == {able} ]] || {refuse}")
    stderr = finishes_correctly(cluster, cluster.start(EXEC))
    assert "failed on near: not my design" in stderr
    assert cluster.stats()["cluster"]["workers"]["near"]["tasks"] == 2


def test_a_task_that_always_fails_ends_the_run(cluster: Harness) -> None:
    cluster.hook("0-1", r"printf 'error: \033[2Jno luck' >&2; exit 1")
    stderr = cluster.fails(f"run {WORDS} --cluster @", 1)
    assert "error: task 0-1 failed on" in stderr and "no luck" in stderr
    assert "\033" not in stderr and "the same command resumes" in stderr


@pytest.mark.long
@pytest.mark.parametrize("seed", range(3))
def test_workers_are_killed_at_any_moment(harness: Harness, seed: int) -> None:
    harness.start_scheduler()
    names = ["a", "b", "c", "d"]
    slow = {"options": "--interpret"}
    harness.start_workers(a=slow, b=slow | FAR, c=slow, d=slow | FAR)
    (harness.home / "text").write_text((harness.home / "text").read_text() * 20)
    seal(harness, *names)
    client = harness.start(EXEC)
    for at, name in enumerate(names[seed:][:-1] + names[:seed], 1):
        wait_until(lambda: len(harness.attempts()) > 30 * at + seed, "progress")  # noqa: B023
        harness.processes[name].send_signal(signal.SIGKILL)
    finishes_correctly(harness, client)
    assert not any(is_alive(pid) for _, _, pid in harness.attempts())
