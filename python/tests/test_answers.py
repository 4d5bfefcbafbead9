"""A cluster prints the same bytes as one machine."""

import json
import random
from pathlib import Path

import pytest
from harness import ROOT, Harness, long

WORDS = "wordcount text --split-size 8K"
KMEANS = "kmeans points.csv -k 3 --split-size 1K"
#: No task ends until both workers have begun one.
BOTH = (
    'touch "$TEST_DIR/hooks/$TEST_WORKER"; '
    'await "$TEST_DIR/hooks/{}"; await "$TEST_DIR/hooks/{}"'
)


def write_inputs(home: Path) -> None:
    rng = random.Random(2)
    rows = (
        f"{at % 3 * 40 + rng.randrange(99)},{rng.randrange(99)}\n" for at in range(400)
    )
    (home / "points.csv").write_text("x,y\n" + "".join(rows))
    bases = "".join(rng.choices("ACGT", k=6000))
    (home / "reference.fa").write_text(f">r\n{bases[:4000]}\n")
    (home / "sample.fa").write_text(f">s\n{bases[2000:]}\n")
    (home / "mutant.fa").write_text(f">m\n{bases[:4000].replace('ACG', 'AAG')}\n")
    (home / "matrix").write_text("".join(f"{at},{at % 7}.5\n" for at in range(300)))
    orders = (f"{at * 7 % 500},c{at % 9},{at}.50,{at % 5},0.1\n" for at in range(600))
    heading = "id,customer,price,quantity,discount\n"
    (home / "orders.csv").write_text(heading + "".join(orders))
    (home / "square").write_text("1,2\n3,4\n")
    fields = [54 + 12288, 0, 54, 40, 64, 64, 1 | 24 << 16, 0, 12288, 0, 0, 0, 0]
    header = b"BM" + b"".join(it.to_bytes(4, "little") for it in fields)
    (home / "image.bmp").write_bytes(header + rng.randbytes(12288))


def matches_local_run(harness: Harness, job: str, flags: str) -> None:
    assert harness.ok(f"run {job} {flags} --stats stats.json") == harness.ok(
        f"run {job}"
    )
    assert harness.saved_runs() == []


@pytest.mark.parametrize(
    ("scheme", "sealed"),
    [
        ("combined", True),
        ("separate", False),
        long("combined", False),
        long("separate", True),
    ],
)
def test_both_schemes_with_and_without_storage(
    cluster: Harness, scheme: str, sealed: bool
) -> None:
    cluster.hook("any", BOTH.format("near", "far"))
    flags = f"--sealed {cluster.to('near', 'far')}" if sealed else ""
    matches_local_run(cluster, WORDS, f"--cluster @ --scheme {scheme} {flags}")
    stats = cluster.stats()["cluster"]
    near, far = stats["workers"]["near"], stats["workers"]["far"]
    assert (near["shared_storage"], far["shared_storage"]) == (True, False)
    assert near["tasks"] + far["tasks"] == stats["tasks"] == len(cluster.counts())
    assert stats["failures"] == 0
    assert far["bytes_per_second"] == far["bytes"] / far["seconds"] > 0
    assert not list((cluster.folder / "far").rglob("bundle"))


@pytest.mark.parametrize("flags", ["--sealed", long("--reducers 2")])
def test_rounds_and_labels(cluster: Harness, flags: str) -> None:
    write_inputs(cluster.home)
    expected = cluster.ok(f"run {KMEANS} --labels here")
    to = cluster.to("near", "far") if "sealed" in flags else ""
    assert (
        cluster.ok(f"run {KMEANS} --labels there --cluster @ {flags} {to}") == expected
    )
    assert (cluster.home / "there").read_text() == (cluster.home / "here").read_text()
    assert "3-0" in cluster.counts()


@pytest.mark.long
@pytest.mark.parametrize("flags", ["", "--reducers 3", "--sealed --reducers 2"])
@pytest.mark.parametrize(
    "job",
    [
        "kmers sample.fa -k 5",
        "kmers sample.fa --reference reference.fa",
        "dna sample.fa --reference reference.fa",
        "dna mutant.fa --reference reference.fa --aligned",
        "histogram image.bmp",
        "match text -e ab -e oé",
        "regress points.csv --target y",
        "pca points.csv",
        "matmul matrix square",
        f"{ROOT}/examples/word_lengths.rs text",
        f"{ROOT}/examples/large_orders.rs orders.csv",
    ],
)
def test_every_other_job(cluster: Harness, job: str, flags: str) -> None:
    write_inputs(cluster.home)
    to = cluster.to("near", "far") if "sealed" in flags else ""
    matches_local_run(cluster, f"{job} --split-size 2K", f"--cluster @ {flags} {to}")


def test_files_larger_than_a_chunk_travel_whole(cluster: Harness) -> None:
    rng = random.Random(3)
    words = ("".join(rng.choices("abcdefghij", k=12)) for _ in range(200_000))
    (cluster.home / "text").write_text(" ".join(words))
    cluster.seal("wordcount text --on cpu --reducers 1", "far")
    cluster.ok("exec bundle -o results --cluster @")
    assert (cluster.home / "results/0-0.1").stat().st_size > 4 << 20
    assert cluster.ok("open results --key job.key") == cluster.ok("run wordcount text")


def test_a_worker_gets_only_its_task_s_own_pieces(cluster: Harness) -> None:
    cluster.seal(f"{WORDS} --on cpu --reducers 2", "far", "absent")
    listing = 'cd "${results%/*}"; find * -type f >"$TEST_DIR/hooks/$task.files"'
    cluster.hook("any", listing)
    cluster.ok("exec bundle -o results --cluster @")
    assert {worker for _, worker, _ in cluster.attempts()} == {"far"}
    device = cluster.ok(f"fingerprint {cluster.identity('far')}/identity.pub").strip()
    reducer = json.loads(cluster.ok("tasks bundle"))["tasks"][-1]

    def files(task: str) -> set[str]:
        return set((cluster.folder / "hooks" / f"{task}.files").read_text().split())

    own = ["designs/0", f"keys/{device}-0", "tasks/0-3", "splits/3"]
    assert files("0-3") == {f"bundle/{name}" for name in own}
    shuffles = {it for it in files(reducer["id"]) if not it.startswith("bundle/")}
    assert shuffles == {f"results/{mapper}.2" for mapper in reducer["after"]}


def test_a_reducer_starts_before_an_unrelated_mapper_ends(cluster: Harness) -> None:
    write_inputs(cluster.home)
    job = "dna sample.fa --reference reference.fa --split-size 1K"
    cluster.seal(f"{job} --on cpu --reducers 2", "near", "far")
    first, last = json.loads(cluster.ok("tasks bundle"))["tasks"][-2:]
    slow = last["after"][0]
    assert slow not in first["after"]
    # With one barrier for all reducers, this would never end.
    cluster.hook(slow, f'await "$TEST_DIR/home/results/{first["id"]}"')
    cluster.ok("exec bundle -o results --cluster @")
    assert cluster.ok("open results --key job.key") == cluster.ok(f"run {job}")


@pytest.mark.long
def test_mappers_and_reducers_can_have_devices_of_their_own(cluster: Harness) -> None:
    cluster.start_workers(first={"role": "map"}, second={"role": "reduce"})
    matches_local_run(
        cluster,
        WORDS,
        f"--cluster @ --reducers 2 --sealed {cluster.to('first', 'second')}",
    )
    workers = cluster.stats()["cluster"]["workers"]
    assert (workers["second"]["tasks"], workers["second"]["bytes"]) == (2, 0)
    cluster.kill("first")
    cluster.kill("second")


@pytest.mark.long
def test_a_job_s_fault_names_its_line(cluster: Harness) -> None:
    job = (ROOT / "crates/gatefold/tests/end_to_end/jobs/picky.rs").read_text()
    (cluster.home / "picky.rs").write_text(job)
    stderr = cluster.fails("run picky.rs text --split-size 8K --cluster @", 1)
    assert stderr == cluster.fails("run picky.rs text", 1)
    assert cluster.saved_runs() == []


@pytest.mark.parametrize(
    "flags",
    [
        "",
        long("--sealed"),
        long("--reducers 2"),
        long("--sealed --reducers 2"),
    ],
)
def test_cpu_and_sim_workers_share_a_run(cluster: Harness, flags: str) -> None:
    cluster.start_workers(chip={"backend": "sim", "shared_storage": "false"})
    try:
        cluster.hook("any", BOTH.format("near", "chip"))
        to = cluster.to("near", "chip") if "sealed" in flags else ""
        job = "wordcount text --split-size 16K"
        matches_local_run(cluster, job, f"--cluster @ {flags} {to}")
        stats = cluster.stats()
        near, chip = (stats["cluster"]["workers"][it] for it in ["near", "chip"])
        assert (near["backend"], chip["backend"]) == ("cpu", "sim")
        assert stats["cycles"] == chip["hardware"]["cycles"] > chip["bytes"] / 9
        assert (stats["setup_cycles"] > 0) == ("sealed" in flags)

        cluster.reset()
        matches_local_run(cluster, job, f"--cluster @ --on cpu {flags} {to}")
        assert "chip" not in {worker for _, worker, _ in cluster.attempts()}
    finally:
        cluster.kill("chip")


@pytest.mark.long
def test_a_bundle_for_the_cpu_moves_on_from_hardware(cluster: Harness) -> None:
    cluster.start_workers(chip={"backend": "sim"})
    try:
        cluster.seal(f"{WORDS} --on cpu", "near", "chip")
        _, stderr = cluster.end(cluster.start("exec bundle -o results --cluster @"))
        assert "runs only `--on cpu`" in stderr
        assert cluster.ok("open results --key job.key") == cluster.ok(f"run {WORDS}")
    finally:
        cluster.kill("chip")


@pytest.mark.parametrize(
    "job",
    [
        WORDS,
        f"{WORDS} --sealed",
        long(f"{WORDS} --sealed --reducers 2"),
        long(f"{WORDS} --on sim --jitter 1"),
        long(f"{WORDS} --on sim --reducers 2"),
        long(f"{KMEANS} --on sim --iterations 2"),
        long("wordcount text --on sim --sealed"),
    ],
)
def test_a_local_cluster(harness: Harness, job: str) -> None:
    write_inputs(harness.home)
    stdout, stderr = harness.end(
        harness.start(f"run {job} --cluster local --stats stats.json")
    )
    assert "warning" not in stderr
    assert ("cycles" in harness.stats()) == ("sim" in job)
    here = job.replace("--on sim", "").replace("--jitter 1", "")
    assert stdout == harness.ok(f"run {here}")
    assert harness.saved_runs() == []
