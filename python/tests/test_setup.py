"""Finding, refusing and trusting a cluster."""

import json
import re
import time
from pathlib import Path
from typing import Any, cast
from unittest.mock import Mock

import psutil
import pytest
from distributed import Security
from gatefold_dask.attempt import RoundContext
from gatefold_dask.process import Limits
from gatefold_dask.submission import Submission
from harness import ROOT, TOOLS, Harness, is_alive, wait_until
from relay import free_port

WORDS = "wordcount text --split-size 8K"
IMPATIENT = {"DASK_GATEFOLD__PATIENCE": "3s"}


def test_it_says_why_no_worker_fits(cluster: Harness) -> None:
    line = f"run {WORDS} --sealed --cluster @ {cluster.to('absent')}"
    stderr = cluster.fails(line, 1, **IMPATIENT)
    device = cluster.ok(f"fingerprint {cluster.identity('near')}/identity.key").strip()
    assert f"near: the job is not sealed to its identity, {device}" in stderr
    assert cluster.attempts() == [] and cluster.saved_runs() == []


@pytest.mark.long
def test_it_gives_up_within_a_minute(harness: Harness) -> None:
    harness.start_scheduler()
    started = time.monotonic()
    assert "the cluster has none" in harness.fails(f"run {WORDS} --cluster @", 1)
    assert time.monotonic() - started < 60


def test_an_adaptive_cluster_starts_from_no_workers(harness: Harness) -> None:
    harness.ok("provision --bits 2048 -o device")
    harness.ok(f"seal {WORDS} --to device/identity.pub --key job.key -o bundle")
    script = """
import os, gatefold_dask.local
settings, key = {"program": os.environ["TEST_GATEFOLD"]}, "device/identity.key"
client = gatefold_dask.local.start(0, "scratch", settings, key)
with client, client.cluster as cluster:
    worker = {"host": "127.0.0.1", "protocol": "tls", "security": cluster.security}
    worker |= {"nthreads": 1, "resources": {"FPGA": 1}}
    cluster.new_spec = {"cls": gatefold_dask.local._Worker, "options": worker}
    cluster.adapt(minimum=0, maximum=1, interval="100ms", wait_count=50)
    gatefold_dask.execute(client, "bundle", "results")
"""
    harness.python(script)
    assert harness.ok("open results --key job.key") == harness.ok(f"run {WORDS}")


def test_a_missing_scheduler_or_package_is_named(harness: Harness) -> None:
    address = f"tcp://127.0.0.1:{free_port()}"
    stderr = harness.fails(f"run {WORDS} --cluster {address}", 1, **IMPATIENT)
    assert f"cannot reach a Dask scheduler at {address}" in stderr
    stderr = harness.fails(
        f"run {WORDS} --cluster local", 1, PATH="", GATEFOLD_TOOLS="none"
    )
    assert "`gatefold-dask` was not found" in stderr and "pip install" in stderr
    assert "found: gatefold-dask" in harness.ok("doctor")


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--sealed --cluster 127.0.0.1:1", "--to PUB"),
        ("--sealed --cluster local --to key", "leave out `--to`"),
        ("--cluster local --to key", "--sealed"),
        ("--cluster local --on sim --trace wave", "--trace"),
        ("--cluster local --task-timeout 0", "above 0"),
        ("--work-dir shared", "--cluster"),
    ],
)
def test_wrong_usage(harness: Harness, flags: str, complaint: str) -> None:
    assert complaint in harness.fails(f"run {WORDS} {flags}", 2)


def test_tls(harness: Harness) -> None:
    def settings(name: str) -> dict[str, str]:
        made = Security.temporary()
        cert, key = harness.folder / f"{name}.crt", harness.folder / f"{name}.key"
        cert.write_text(made.tls_client_cert)
        key.write_text(made.tls_client_key)
        files = {"CA_FILE": cert}
        for role in ["SCHEDULER", "WORKER", "CLIENT"]:
            files |= {f"{role}__CERT": cert, f"{role}__KEY": key}
        return {f"DASK_DISTRIBUTED__COMM__TLS__{it}": str(files[it]) for it in files}

    harness.env |= settings("ours")
    harness.start_scheduler("--protocol", "tls")
    harness.start_workers(only={"shared_storage": "false"})
    assert harness.address.startswith("tls://")
    assert harness.ok(f"run {WORDS} --cluster @") == harness.ok(f"run {WORDS}")
    stderr = harness.fails(
        f"run {WORDS} --cluster @", 1, **IMPATIENT | settings("theirs")
    )
    assert "certificate" in stderr.lower()


def test_a_local_cluster_listens_only_for_itself(harness: Harness) -> None:
    # Its workers wait for this `rustc`.
    (harness.home / "rustc").write_text(
        '#!/bin/sh\ntouch "$TEST_DIR/asked"; cat "$TEST_DIR/empty-pipe"\n'
    )
    (harness.home / "rustc").chmod(0o755)
    env = {
        "GATEFOLD_TOOLS": str(harness.home),
        "GATEFOLD_CACHE": str(harness.home / "cache"),
        "GATEFOLD_COMPILE": "first",
    }
    env["PATH"] = f"{TOOLS}:{harness.env['PATH']}"
    client = harness.start(f"run {WORDS} --cluster local --threads 2", **env)
    wait_until((harness.folder / "asked").exists, "a task")
    [bridge] = psutil.Process(client.pid).children()
    ends = [it.laddr for it in bridge.net_connections() if it.status == "LISTEN"]
    everyone = bridge.children(recursive=True)
    harness.kill(f"client-{client.pid}")
    wait_until(lambda: not any(is_alive(it.pid) for it in everyone), "its tasks to end")
    assert [end.ip for end in ends] == ["127.0.0.1"] * 3


def test_the_python_function(cluster: Harness) -> None:
    cluster.seal(f"{WORDS} --on cpu --reducers 2", "near", "far")
    script = f"""
import distributed, gatefold_dask, json
with distributed.Client({cluster.address!r}) as client, distributed.get_task_stream() as seen:
    first = gatefold_dask.execute(client, "bundle", "results")
again = gatefold_dask.execute({cluster.address!r}, "bundle", "results")
print(json.dumps([first.tasks, again.finished_before, [it["key"] for it in seen.data]]))
"""
    tasks, finished_before, keys = json.loads(cluster.python(script))
    assert tasks == finished_before == len(cluster.counts())
    assert any(key.startswith("gatefold-map-0-3-") for key in keys)

    cluster.ok(f"seal {WORDS} --on cpu {cluster.to('near')} --key other.key -o other")
    stdout = cluster.python(f"""
import gatefold_dask
for results in ["results", "s3://bucket/results"]:
    try:
        gatefold_dask.execute({cluster.address!r}, "other", results)
    except gatefold_dask.ClusterError as error:
        print(error)
""")
    assert "another job" in stdout and "is a URL" in stdout
    assert cluster.ok("open results --key job.key") == cluster.ok(f"run {WORDS}")


@pytest.mark.parametrize("page", ["docs/guides/cluster.md", "python/README.md"])
def test_the_manual_s_python_runs(cluster: Harness, page: str) -> None:
    (script,) = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    script, addresses = re.subn(r"tcp://[\w:.]+", cluster.address, script)
    assert addresses == 1
    cluster.seal("wordcount text --on cpu", "near", "far")
    cluster.python(script)
    assert cluster.ok("open results --key job.key") == cluster.ok("run wordcount text")


def test_two_runs_share_a_client_and_an_asynchronous_one_is_refused(
    cluster: Harness,
) -> None:
    cluster.seal("wordcount text --on cpu", "near", "far")
    cluster.hook(
        "0-0", 'once && touch "$TEST_DIR/hooks/begun" && await "$TEST_DIR/hooks/other"'
    )
    stdout = cluster.python(f"""
import asyncio, concurrent.futures, distributed, gatefold_dask, os, pathlib, time
hooks = pathlib.Path(os.environ["TEST_DIR"], "hooks")
with distributed.Client({cluster.address!r}) as client:
    run = lambda results: gatefold_dask.execute(client, "bundle", results).tasks
    # The first run must still hear its task end after the second has come and gone.
    first = concurrent.futures.ThreadPoolExecutor().submit(run, "one")
    while not (first.done() or (hooks / "begun").exists()):
        time.sleep(0.05)
    second = run("two")
    (hooks / "other").touch()
    print([first.result(), second])

async def main():
    async with distributed.Client({cluster.address!r}, asynchronous=True) as client:
        gatefold_dask.execute(client, "bundle", "three")
try:
    asyncio.run(main())
except TypeError as error:
    print(error)
""")
    assert stdout.startswith("[1, 1]\n") and "give it the address" in stdout


def test_the_graph_s_edges_do_not_multiply_with_the_reducers(tmp_path: Path) -> None:
    """Dask orders a graph very slowly if many tasks each need many from another."""
    common = {"design": 0, "table": None, "split": None, "bytes": 0}
    names = [f"0-{at}" for at in range(50)]
    tasks = [common | {"id": it, "after": [], "partitions": 16} for it in names]
    tasks += [
        common | {"id": f"0-{49 + at}", "after": names, "part": at}
        for at in range(1, 17)
    ]
    client = Mock()
    client.get.side_effect = lambda graph, keys, **_: [Mock() for _ in keys]
    context = RoundContext("", tmp_path, tmp_path, {}, {}, Limits(1, None))
    Submission(client, context).replace(
        cast(Any, tasks), [], {"map": "m", "reduce": "r"}
    )
    graphs = [call.args[0] for call in client.get.call_args_list]
    edges = [sum(len(it.dependencies) for it in graph.values()) for graph in graphs]
    assert edges == [50, 16]


def test_a_folder_of_the_same_name_is_not_taken_for_shared(tmp_path: Path) -> None:
    marker = tmp_path / "marker"
    context = RoundContext(
        "", tmp_path, tmp_path, {}, {marker: b"ours"}, Limits(1, None)
    )
    assert not context.has_shared_storage()
    marker.write_bytes(b"another's")
    assert not context.has_shared_storage()
    marker.write_bytes(b"ours")
    assert context.has_shared_storage()
