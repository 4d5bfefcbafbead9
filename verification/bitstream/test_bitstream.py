"""Makes bitstreams with `gatefold build --bitstream`, and reads them back with other tools."""

import json
import os
import random
import re
import shutil
import subprocess
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import decompiler
import disassembler
import pytest
import xray
from disassembler import Configuration

pytestmark = pytest.mark.long

ROOT = Path(__file__).parents[2]
GATEFOLD = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug/gatefold"
BLOCK_RAM = ROOT / "crates/gatefold-hls/tests/sealed/netlist/block_ram.sv"
BITSTREAM = ["--board", "pynq-z2", "--bitstream"]
FRAME_WORDS = 101
PRODUCTS = """use gatefold_job::*;
pub fn map(row: [u16; 2], out: &mut Emit<(), u64>) { out.emit((), row[0] as u64 * row[1] as u64); }
pub fn reduce(a: u64, b: u64) -> u64 { a + b }
"""


def gatefold(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = [str(GATEFOLD), *arguments]
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, check=False
    )


def output(folder: Path, *arguments: str) -> str:
    ran = gatefold(folder, *arguments)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def read_back(project: Path) -> Configuration:
    return Configuration(
        disassembler.read_bits(project / "board/gatefold.bit", project)
    )


def expected_features(project: Path) -> set[str]:
    required = xray.folder() / xray.PART / "required_features.fasm"
    fasm = required.read_text() + (project / "gatefold.fasm").read_text()
    return disassembler.features_with_ones(fasm)


def decompile(project: Path, configuration: Configuration) -> Path:
    """A copy of the project, whose only RTL is what the configuration describes."""
    copy = project.with_name("decompiled")
    shutil.copytree(project / "board", copy / "board", dirs_exist_ok=True)
    text = decompiler.verilog(configuration, (project / "gatefold_zynq.v").read_text())
    yosys = Path(str(shutil.which("yosys"))).resolve().parents[1]
    cells = (yosys / "share/yosys/xilinx/cells_sim.v").read_text()
    (dsp,) = re.findall(r"(?ms)^module DSP48E1 .*?^endmodule", cells)
    (copy / "chip.sv").write_text(text + BLOCK_RAM.read_text() + dsp)
    (copy / "sources.txt").write_text("chip.sv\n")
    return copy


@pytest.fixture(scope="module")
def wordcount(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("wordcount")
    output(folder, "build", "wordcount", *BITSTREAM, "-o", "project")
    return folder / "project"


def timing_report(project: Path, clock: int) -> Any:
    """The project's report, which must show that it meets the clock."""
    report = json.loads((project / "report.json").read_text())
    assert report["fmax_mhz"] * 0.95 >= clock and report["hold_violations"] == 0
    return report


def test_the_report_has_the_timing(wordcount: Path) -> None:
    report = timing_report(wordcount, 100)
    path = report["critical_path"]
    assert path["logic_ns"] + path["routing_ns"] == pytest.approx(
        1000 / report["fmax_mhz"], abs=0.02
    )


def test_it_disassembles_to_the_features_that_went_in(wordcount: Path) -> None:
    expected, configuration = expected_features(wordcount), read_back(wordcount)
    assert len(expected) > 100_000
    assert configuration.features ^ expected == set()
    assert configuration.unexplained == set()


def test_x_ray_gives_the_frames_the_same_order_and_codes(wordcount: Path) -> None:
    frames: dict[int, list[int]] = defaultdict(lambda: [0] * FRAME_WORDS)
    for address, bit in read_back(wordcount).bits:
        frames[address][bit // 32] |= 1 << bit % 32
    lines = (
        f"{at:#010x} {','.join(map(hex, words))}\n" for at, words in frames.items()
    )
    (wordcount / "frames").write_text("".join(lines))
    part = [
        f"--part_file={xray.folder() / disassembler.PART_FILE}",
        f"--part_name={xray.PART}",
    ]
    files = ["--frm_file=frames", "--output_file=theirs.bit"]
    subprocess.run(["xc7frames2bit", *part, *files], cwd=wordcount, check=True)

    def frame_data(name: str) -> bytes:
        rest = (wordcount / name).read_bytes().split(bytes.fromhex("30004000"), 1)[1]
        return rest[4:][: 4 * (int.from_bytes(rest[:4]) & 0x7FF_FFFF)]

    ours = frame_data("board/gatefold.bit")
    assert len(ours) > 4_000_000 and ours == frame_data("theirs.bit")


def test_the_bitstream_counts_words_as_the_cpu_does(wordcount: Path) -> None:
    folder, chance = wordcount.parent, random.Random(1)
    # There are more words than the table has entries, and some are too long for it.
    words = [
        "".join(chance.choices("abcdefgh", k=chance.randint(1, 20)))
        for _ in range(3000)
    ]
    (folder / "in.txt").write_text(" ".join(chance.choices(words, k=8000)))
    decompile(wordcount, read_back(wordcount))
    output(folder, "load", "decompiled/board/gatefold.bit", "--on", "sim")
    run = ["run", "wordcount", "in.txt"]
    assert output(folder, *run, "--on", "sim", "--project", "decompiled") == output(
        folder, *run
    )


def test_a_bitstream_with_dsps_passes_its_self_test(tmp_path: Path) -> None:
    (tmp_path / "products.rs").write_text(PRODUCTS)
    sizes = ["--lanes", "1", "--banks", "1", "--clock", "70"]
    output(tmp_path, "build", "products.rs", *sizes, *BITSTREAM, "-o", "project")
    copy = decompile(tmp_path / "project", read_back(tmp_path / "project"))
    assert "DSP48E1 #(" in (copy / "chip.sv").read_text()
    output(tmp_path, "load", "decompiled/board/gatefold.bit", "--on", "sim")


def test_k_means_meets_its_clock_with_every_register_of_its_dsps(
    tmp_path: Path,
) -> None:
    job = ["kmeans", "-D", "K=16", "-D", "DIMENSIONS=4"]
    output(tmp_path, "build", *job, *BITSTREAM, "-o", "project")
    timing_report(tmp_path / "project", 100)
    copy = decompile(tmp_path / "project", read_back(tmp_path / "project"))
    dsps = re.findall(r"(?m)^ *DSP48E1 #\((?s:.*?);", (copy / "chip.sv").read_text())
    assert len(dsps) == 128
    for register in "ABMP":
        assert all(re.search(rf"\.{register}REG\(\D*[12]", dsp) for dsp in dsps)
    output(tmp_path, "load", "decompiled/board/gatefold.bit", "--on", "sim")


def key_words(project: Path) -> list[int]:
    """What the key store is to be filled with, as the project gives it to Vivado."""
    (source,) = (project / "secret").glob("*.sv")
    words = re.findall(r"data_o <= 32'h(\w+);", source.read_text())
    return [int(word, 16) for word in words]


def test_a_sealed_bitstream_gets_its_key_without_the_cache_holding_one(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    cache = tmp_path / "cache"
    monkeypatch.setenv("GATEFOLD_CACHE", str(cache))

    def build(device: str) -> tuple[Path, float, dict[Path, bytes]]:
        """A new device's project, the seconds that it took, and what the cache then holds."""
        # The simulation below decrypts with this key, and would take far longer with a larger one.
        output(tmp_path, "provision", "--bits", "2048", "-o", device)
        sealed = ["--sealed", "--identity", f"{device}/identity.key", "--clock", "80"]
        start = time.monotonic()
        output(
            tmp_path, "build", "wordcount", *sealed, *BITSTREAM, "-o", f"for_{device}"
        )
        seconds, files = (
            time.monotonic() - start,
            filter(Path.is_file, cache.rglob("*")),
        )
        return (
            tmp_path / f"for_{device}",
            seconds,
            {it: it.read_bytes() for it in files},
        )

    first, _, cached = build("first")
    second, seconds, cached_later = build("second")
    timing_report(second, 80)
    assert seconds < 60

    # The second key leaves no trace. The first would show in one of the forms that the tools write.
    assert cached_later == cached and any(b"u_key" in it for it in cached.values())
    large = [word for word in key_words(first) if 8 < word.bit_count() < 24]
    for word in large[:: len(large) // 8]:
        texts = (f"{word:08x}", f"{word:08X}", f"{word:032b}")
        assert not any(text.encode() in it for text in texts for it in cached.values())
    assert (first / "gatefold.fasm").read_text() == (
        second / "gatefold.fasm"
    ).read_text()

    # Besides the features of that list, the bitstream has exactly the key's ones, in one RAM.
    configuration, listed = read_back(second), expected_features(second)
    assert listed <= configuration.features and configuration.unexplained == set()
    added = configuration.features - listed
    (ram,) = {feature.rsplit(".", 1)[0] for feature in added}
    tile, half = ram.split(".")
    rows = (
        configuration.number(tile, f"{half}.INIT_{row:02X}", 256) for row in range(64)
    )
    key = sum(word << 32 * at for at, word in enumerate(key_words(second)))
    assert sum(row << 256 * at for at, row in enumerate(rows)) == key
    assert len(added) == key.bit_count()

    # The self-test seals a job to the public key, which only the right private one opens.
    decompile(second, configuration)
    output(tmp_path, "load", "decompiled/board/gatefold.bit", "--on", "sim")


def test_a_clock_that_is_missed_leaves_no_bitstream(tmp_path: Path) -> None:
    ran = gatefold(
        tmp_path, "build", "wordcount", *BITSTREAM, "--clock", "200", "-o", "project"
    )
    assert (
        ran.returncode == 1
        and "misses 200 MHz" in ran.stderr
        and "give `--clock " in ran.stderr
    )
    assert not list(tmp_path.rglob("*.bit"))
