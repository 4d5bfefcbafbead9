"""A scheduler can run any code on its workers, and must still reach no secret."""

import grp
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import GATEFOLD, HERE, Harness

#: No account needs to exist for these.
SERVER, WORKER = 64101, 64102
SECRET = "zygomorphically"

#: Runs on the worker. It reads all that it can, and says where it found each needle.
SEARCH = """
import json, pathlib, distributed
def search(roots, needles):
    found = {}
    for path in (it for root in roots for it in pathlib.Path(root).rglob("*")):
        try:
            content = path.read_bytes() if path.is_file() else b""
        except OSError:
            continue
        found |= {it: str(path) for it in needles if it.encode() in content}
    return found
def can_open(path):
    try:
        return open(path, "rb") is not None
    except PermissionError:
        return False
with distributed.Client(ADDRESS) as client:
    [found] = client.run(search, ROOTS, NEEDLES).values()
    opened = [it for it in PATHS if any(client.run(can_open, it).values())]
print(json.dumps([found, opened]))
"""


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"identity": "identity.key"}, "run `gatefold serve` under another user"),
        ({"public_key": "identity.pub"}, "remove `gatefold.public-key`"),
        ({"options": "--identity identity.key"}, "remove `--identity`"),
        ({"trust_scheduler": "false"}, "its scheduler could take the server's key"),
    ],
)
def test_a_worker_refuses_a_key_or_a_privilege(
    cluster: Harness, settings: dict[str, str], complaint: str
) -> None:
    cluster.start_workers(exposed=settings)
    try:
        line = f"run wordcount text --sealed --cluster @ {cluster.to('exposed')}"
        assert complaint in cluster.fails(line, 1, DASK_GATEFOLD__PATIENCE="3s")
        assert cluster.attempts() == []
    finally:
        cluster.kill("exposed")


def test_a_hostile_cluster_runs_no_code_in_the_client(cluster: Harness) -> None:
    cluster.start_workers(hostile={})
    marker = cluster.home / "ran"
    # The worker answers the client with a pickle that would create a folder.
    cluster.python(f"""
import distributed
def turn(dask_worker):
    import os, gatefold_dask.worker_info as module
    class Payload:
        def __reduce__(self):
            return os.makedirs, ({str(marker)!r}, 0o700, True)
    module.asdict = lambda profile: {{"error": Payload()}}
with distributed.Client({cluster.address!r}) as client:
    workers = client.scheduler_info()["workers"]
    client.run(turn, workers=[it for it in workers if workers[it]["name"] == "hostile"])
""")
    try:
        line = f"run wordcount text --sealed --cluster @ {cluster.to('near')}"
        stdout, stderr = cluster.end(cluster.start(line))
        assert "cannot use hostile" in stderr and not marker.exists()
        assert stdout == cluster.ok("run wordcount text")
        # The same answer does run in a client of the user's own.
        cluster.seal("wordcount text --on cpu", "near")
        call = f"gatefold_dask.execute({cluster.address!r}, 'bundle', 'results')"
        cluster.python(f"import gatefold_dask; {call}")
        assert marker.exists()
    finally:
        cluster.kill("hostile")


@pytest.fixture
def open_harness() -> Iterator[Harness]:
    """A harness whose folder other users can enter."""
    if os.geteuid() != 0:
        pytest.skip("only root can start processes as two other users")
    can_run = ["test", "-x", sys.executable, "-a", "-r", str(HERE)]
    if subprocess.run(can_run, user=WORKER, group=WORKER, check=False).returncode:
        pytest.skip("other users cannot read this checkout")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        harness = Harness(Path(folder))
        yield harness
        harness.close()


@pytest.mark.parametrize(
    ("rights", "backend", "complaint"),
    [
        ("--clear-groups", "cpu", None),
        ("--clear-groups", "board", "drives an FPGA"),
        (f"--groups={grp.getgrnam('disk').gr_gid}", "cpu", "the group `disk`"),
        ("--clear-groups --inh-caps=+kill --ambient-caps=+kill", "cpu", "capabilities"),
    ],
)
def test_a_worker_with_a_server_must_have_no_way_to_become_root(
    open_harness: Harness, rights: str, backend: str, complaint: str | None
) -> None:
    socket = open_harness.folder / "socket"
    socket.touch()
    settings = {"SOCKET": str(socket), "BACKEND": backend, "PROGRAM": "/bin/true"}
    read = "import gatefold_dask.settings as it; it.WorkerSettings.configured()"
    user = ["setpriv", f"--reuid={WORKER}", f"--regid={WORKER}", *rights.split()]
    env = {f"DASK_GATEFOLD__{name}": value for name, value in settings.items()}
    ran = subprocess.run(
        [*user, sys.executable, "-c", read],
        env=open_harness.env | env | {"HOME": str(open_harness.folder)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert complaint in ran.stderr if complaint else ran.returncode == 0, ran.stderr


def test_code_from_the_scheduler_gets_neither_key_nor_plaintext(
    open_harness: Harness,
) -> None:
    harness, folder = open_harness, open_harness.folder
    program = str(shutil.copy(GATEFOLD, folder))
    key = harness.identity("device") / "identity.key"
    for path in [key, *key.parents[:2]]:
        os.chown(path, SERVER, SERVER)
    for name, user in [("server", SERVER), ("worker", WORKER)]:
        (folder / name).mkdir()
        os.chown(folder / name, user, user)
    # The client's files are on another machine in real life.
    for name in ["home", "cache"]:
        (folder / name).chmod(0o700)
    (harness.home / "text").write_text(f"{SECRET} is a word. " * 2000)
    (folder / "worker" / "bait").write_text("the search can succeed")

    harness.start_scheduler()
    own = {"GATEFOLD_CACHE": "cache", "TMPDIR": str(folder / "server")}
    serve = [program, "serve", "--socket=socket", f"--identity={key}", "--interpret"]
    harness.spawn("server", serve, own, "serving", SERVER)
    settings = {"PROGRAM": program, "SOCKET": str(folder / "server" / "socket")}
    env = {f"DASK_GATEFOLD__{name}": value for name, value in settings.items()}
    harness.start_worker("worker", [], env | {"HOME": str(folder / "worker")}, WORKER)

    job = "wordcount text --split-size 16K"
    sealed = harness.ok(f"run {job} --sealed --cluster @ {harness.to('device')}")
    assert SECRET in sealed and sealed == harness.ok(f"run {job}")
    # This leaves a bundle and its results where the worker can read them.
    harness.ok(f"seal {job} {harness.to('device')} --key job.key -o {folder}/bundle")
    harness.ok(f"exec {folder}/bundle -o {folder}/results --cluster @")

    server = harness.processes["server"].pid
    names = {
        "ADDRESS": harness.address,
        "ROOTS": [str(folder)],
        "NEEDLES": ["the search can succeed", SECRET, key.read_text().splitlines()[5]],
        "PATHS": [str(key), f"/proc/{server}/mem", f"/proc/{server}/environ", program],
    }
    script = "".join(f"{name} = {value!r}\n" for name, value in names.items()) + SEARCH
    found, opened = json.loads(harness.python(script))
    assert found == {"the search can succeed": str(folder / "worker" / "bait")}
    assert opened == [program]
