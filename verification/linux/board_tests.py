"""The ARM binary under a real kernel, with projects' RTL as the fabric. Run scripts/test-board.

Each test runs on two boards. `mainline` loads through a device-tree overlay and has reserved
memory. `pynq` is set up as a PYNQ image is: it loads through the FPGA manager's file `firmware`,
and has memory from zocl.
"""

import json
import os
import random
import re
import shutil
import signal
import struct
import subprocess
from array import array
from collections.abc import Iterator
from pathlib import Path

import pytest
from emulator import BUILT, REPOSITORY, TARGET, Board, boot, pack_root

# A stored identity keeps the sealed project the same, so that its simulator stays in the cache.
DEVICE = REPOSITORY / "crates/gatefold/tests/format1/device"
# The size of an xc7z020's configuration.
BITSTREAM_BYTES = 4_045_564
STATUS = 0x4000_0010
IDLE, INPUT_TAKEN = 1 << 1, 1 << 3
MODULES = {"mainline": ["overlays"], "pynq": ["firmware_file", "zocl"]}

os.environ["GATEFOLD_CACHE"] = str(BUILT / "cache")


def gatefold(*arguments: str | Path) -> bytes:
    """Runs Gatefold on this machine, as the data's owner does."""
    return subprocess.check_output([TARGET / "debug/gatefold", *arguments])


def write_bitstream(project: Path) -> None:
    """Stands in for Vivado. The data is noise, by which the emulated fabric knows the project."""
    stamp = json.loads((project / "board/gatefold.json").read_text())["stamp"]
    header = b"\0\x09" + b"\x0f\xf0" * 4 + b"\0\0\x01"
    for letter, text in [
        (b"a", f"top;UserID=0X{stamp:08X}\0"),
        (b"b", "7z020clg400\0"),
    ]:
        header += letter + struct.pack(">H", len(text)) + text.encode()
    data = b"\xff" * 48 + bytes.fromhex("aa995566")
    data += random.Random(stamp).randbytes(BITSTREAM_BYTES - len(data))
    contents = header + b"e" + struct.pack(">I", len(data)) + data
    (project / "board/gatefold.bit").write_bytes(contents)


@pytest.fixture(scope="module")
def laptop(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The owner's folder. Its folder `work` goes to the board."""
    folder = tmp_path_factory.mktemp("laptop")
    work = folder / "work"
    work.mkdir()
    book = work / "book.txt"
    shutil.copyfile(Path(os.environ["GATEFOLD_DATA"]) / "text/en_pride.txt", book)
    (folder / "counts.tsv").write_bytes(gatefold("run", "wordcount", book))

    sealed: list[str | Path] = ["--sealed", "--identity", DEVICE / "identity.key"]
    open_flow: list[str | Path] = ["--bitstream"]
    for name, flags in [("open", open_flow), ("clear", []), ("sealed", sealed)]:
        project = folder / "projects" / name
        gatefold("build", "wordcount", "--board", "pynq-z2", "-o", project, *flags)
        if name != "open":
            write_bitstream(project)
        shutil.copytree(project / "board", work / name)
    # The FPGA manager takes only the data, with each word's bytes swapped.
    words = array("I", (work / "clear/gatefold.bit").read_bytes()[-BITSTREAM_BYTES:])
    words.byteswap()
    (work / "other.bin").write_bytes(words)
    gatefold(
        *("seal", "wordcount", book, "--project", folder / "projects/sealed"),
        *("--to", DEVICE / "identity.pub", "--key", folder / "job.key"),
        *("-o", work / "bundle"),
    )
    pack_root(work, folder)
    return folder


@pytest.fixture(scope="module", params=MODULES)
def booted(
    request: pytest.FixtureRequest,
    laptop: Path,
    tmp_path_factory: pytest.TempPathFactory,
) -> Iterator[Board]:
    name, folder = request.param, tmp_path_factory.mktemp(request.param)
    with boot(name, laptop / "root.cpio", laptop / "projects", folder) as board:
        for module in MODULES[name]:
            board.run(f"insmod /lib/{module}.ko")
        yield board


@pytest.fixture
def board(booted: Board) -> Iterator[Board]:
    """No test may upset the kernel."""
    yield booted
    log = booted.run("dmesg -c")
    assert not re.search("cut here|Oops|BUG|nobody cared|Unhandled fault", log), log


def load(board: Board, design: str) -> None:
    board.run(f"gatefold load {design}/gatefold.bit --no-test")


def refusal_to_run(board: Board) -> str:
    return board.run("gatefold run wordcount book.txt --on board", status=1)


def interrupts(board: Board) -> int:
    """How often the kernel has handled the fabric's interrupt."""
    return int(board.run("awk '/GIC-0 +61 Level/ { print $2 }' /proc/interrupts"))


def counts(board: Board, name: str, folder: Path) -> bytes:
    return board.download(name, folder).read_bytes()


def kill_midway(board: Board, command: str) -> None:
    """Kills a command while the fabric still has input of its to read from memory."""
    is_taken = f"[ $(($(devmem {STATUS}) & {INPUT_TAKEN})) != 0 ]"
    board.run(
        f"{command} & while {is_taken} && kill -0 $!; do usleep 1000; done;"
        f" kill -KILL $!; left=$(devmem {STATUS}); wait $!",
        status=128 + signal.SIGKILL,
    )
    assert not int(board.run("echo $left"), 16) & (IDLE | INPUT_TAKEN)


def test_nothing_touches_the_fabric_before_a_load(board: Board) -> None:
    # The emulator ends at any access that would hang a real Zynq.
    report = board.run("gatefold doctor")
    assert re.search(r"board +found: xc7z020", report)
    assert re.search(r"loader +found", report)
    assert re.search(r"fabric +missing", report)
    assert "no Gatefold design" in refusal_to_run(board)


def test_a_load_passes_its_self_test(board: Board) -> None:
    said = board.run("gatefold load clear/gatefold.bit")
    assert "100.0 MHz" in said and "self-test passed" in said
    report = board.run("gatefold doctor")
    memory = {"mainline": "/dev/mem", "pynq": "/dev/dri/renderD128"}[board.name]
    assert re.search(r"fabric +found", report)
    assert re.search(r"registers +found: /dev/uio0", report)
    assert re.search(rf"memory +found: {memory}", report)


def test_a_book_is_counted_as_on_the_cpu(
    board: Board, laptop: Path, tmp_path: Path
) -> None:
    load(board, "clear")
    before = interrupts(board)
    said = board.run("gatefold run wordcount book.txt --on board -o book.tsv")
    # The driver warns when it has to try a task again.
    assert "warning" not in said
    assert counts(board, "book.tsv", tmp_path) == (laptop / "counts.tsv").read_bytes()
    # The driver's own test of the interrupt accounts for one.
    assert interrupts(board) > before + 1


def test_a_bitstream_from_open_tools_loads_and_counts_a_book(
    board: Board, laptop: Path, tmp_path: Path
) -> None:
    assert "self-test passed" in board.run("gatefold load open/gatefold.bit")
    said = board.run("gatefold run wordcount book.txt --on board -o open.tsv")
    assert "warning" not in said
    assert counts(board, "open.tsv", tmp_path) == (laptop / "counts.tsv").read_bytes()


def test_the_run_after_a_killed_one_is_right(
    board: Board, laptop: Path, tmp_path: Path
) -> None:
    load(board, "clear")
    command = "gatefold run wordcount book.txt --on board -o after.tsv"
    kill_midway(board, command)
    board.run("test -e after.tsv", status=1)
    assert "warning" not in board.run(command)
    assert counts(board, "after.tsv", tmp_path) == (laptop / "counts.tsv").read_bytes()


@pytest.mark.parametrize("booted", ["pynq"], indirect=True)
def test_zocl_keeps_a_killed_runs_memory_for_a_while(board: Board) -> None:
    def free_kilobytes() -> int:
        return int(board.run("awk '/CmaFree/ { print $2 }' /proc/meminfo"))

    load(board, "clear")
    # The guards of earlier runs end meanwhile.
    board.run("sleep 3")
    # The guard must not rely on the PATH of whoever started the run.
    kill_midway(board, "PATH=/none /bin/gatefold run wordcount book.txt --on board")
    while_guarded = free_kilobytes()
    board.run("sleep 3")
    # The buffer has 2048, and the kernel lends a few hundred of that pool to others.
    assert free_kilobytes() - while_guarded > 1500


def test_two_runs_take_turns(board: Board, laptop: Path, tmp_path: Path) -> None:
    load(board, "clear")
    command = "gatefold run wordcount book.txt --on board -o"
    said = board.run(f"{command} one.tsv & {command} two.tsv && wait $!")
    assert "waiting for another process" in said
    for name in ["one.tsv", "two.tsv"]:
        assert counts(board, name, tmp_path) == (laptop / "counts.tsv").read_bytes()


@pytest.mark.parametrize("booted", ["pynq"], indirect=True)
def test_another_programs_load_is_noticed(board: Board) -> None:
    load(board, "clear")
    board.run("cp other.bin /lib/firmware")
    board.run("printf other.bin > /sys/class/fpga_manager/fpga0/firmware")
    assert "another program has configured" in refusal_to_run(board)


def test_a_load_that_the_chip_refuses_leaves_no_design(board: Board) -> None:
    load(board, "clear")
    board.run("cp -r clear damaged")
    board.run("echo damage | dd of=damaged/gatefold.bit bs=1 seek=9999 conv=notrunc")
    refusal = board.run("gatefold load damaged/gatefold.bit", status=1)
    assert "did not take the bitstream" in refusal
    assert "no Gatefold design" in refusal_to_run(board)
    assert "self-test passed" in board.run("gatefold load clear/gatefold.bit")


def test_the_owner_opens_the_results_of_a_sealed_job_that_was_killed_once(
    board: Board, laptop: Path, tmp_path: Path
) -> None:
    assert "self-test passed" in board.run("gatefold load sealed/gatefold.bit")
    command = "gatefold exec bundle -o results --on board"
    kill_midway(board, command)
    assert "warning" not in board.run(command)
    results = board.download("results", tmp_path)
    opened = gatefold("open", results, "--key", laptop / "job.key")
    assert opened == (laptop / "counts.tsv").read_bytes()


@pytest.mark.parametrize("booted", ["pynq"], indirect=True)
def test_a_server_runs_sealed_tasks_for_a_user_who_cannot_reach_the_board(
    board: Board, laptop: Path, tmp_path: Path
) -> None:
    def as_worker(command: str, status: int = 0) -> str:
        return board.run(f"su worker -c '{command}'", status)

    load(board, "sealed")
    board.run("mkdir -p /etc; echo worker::1000:1000::/:/bin/sh > /etc/passwd")
    board.run("echo worker::1000: > /etc/group; mkdir -m 777 served")
    board.run("gatefold serve --socket /run/socket --on board &")
    board.run("while [ ! -e /run/socket ] && kill -0 $!; do usleep 10000; done")
    as_worker("gatefold exec bundle --via /run/socket -o served")
    for device in ["/dev/mem", "/dev/uio0", "/dev/dri/renderD128"]:
        assert "Permission denied" in as_worker(f"head -c1 {device}", status=1)
    for file in ["lock", "loaded/gatefold.design"]:
        assert "Permission denied" in as_worker(f"cat /run/gatefold/{file}", status=1)

    # The session of a killed server must not go on to finish its client's task.
    board.run("server=$!; gatefold exec bundle --via /run/socket -o cut &")
    board.run("until ps | grep -q '[-]-session'; do usleep 10000; done")
    board.run("kill -KILL $server; wait $!", status=1)
    opened = gatefold(
        "open", board.download("served", tmp_path), "--key", laptop / "job.key"
    )
    assert opened == (laptop / "counts.tsv").read_bytes()
