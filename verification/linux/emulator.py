"""Boots a Zynq under Renode, and runs commands in the shell on its serial console."""

import base64
import io
import os
import re
import select
import shlex
import shutil
import subprocess
import tarfile
import time
import tty
from array import array
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from string import Template

HERE = Path(__file__).parent
REPOSITORY = HERE.parent.parent
TARGET = REPOSITORY / "target"
BUILT = TARGET / "board"
RENODE = REPOSITORY / ".tools/board"
ARM_PROFILE = os.environ.get("ARM_PROFILE", "debug")
ARM_BINARY = TARGET / "arm/armv7-unknown-linux-gnueabihf" / ARM_PROFILE / "gatefold"

CRYSTAL_HZ = {"mainline": 33_333_333, "pynq": 50_000_000}
KERNEL_ADDRESS = 0x8000
TREE_ADDRESS = 0x0700_0000
# zynq.dtsi tells the kernel this.
ROOT_ADDRESS = 0x0800_0000
# A command may have to wait for Verilator to build a design.
PATIENCE_SECONDS = 3600


class Board:
    """A board that has booted."""

    def __init__(self, name: str, console: int, log: Path) -> None:
        self.name = name
        self._console = console
        self._log = log

    def run(self, command: str, status: int = 0) -> str:
        """Returns all that a command printed, and requires that it ended with this status."""
        print(f"{self.name}$ {command}")
        os.write(self._console, f"{command}\n".encode())
        output, found = self.read_until(r"<ended (\d+)>\n").groups()
        print(output[:2000], end="")
        assert int(found) == status, output
        return output

    def download(self, path: str, folder: Path) -> Path:
        """Copies a file or a folder from the board's working folder."""
        archive = base64.b64decode(self.run(f"tar -c {shlex.quote(path)} | base64"))
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        return folder / path

    def read_until(self, pattern: str) -> re.Match[str]:
        """The match's first group is all that the console showed before the pattern."""
        shown = bytearray()
        while not re.search(pattern.encode(), shown[-100:]):
            more = b""
            # The read fails if Renode has ended.
            with suppress(OSError):
                if select.select([self._console], [], [], PATIENCE_SECONDS)[0]:
                    more = os.read(self._console, 1 << 16)
            assert more, f"the board stopped: {shown.decode()}\n{self._log.read_text()}"
            shown += more
        found = re.match(f"(.*){pattern}", shown.decode(), re.DOTALL)
        assert found
        return found


def pack_root(work: Path, folder: Path) -> Path:
    """Writes the root file system, with Gatefold in /bin and a copy of `work` as /work."""
    root = shutil.copytree(BUILT / "root", folder / "root", symlinks=True)
    shutil.copytree(work, root / "work")
    strip = ["arm-linux-gnueabihf-strip", "-o", str(root / "bin/gatefold")]
    subprocess.run([*strip, ARM_BINARY], check=True)
    entries = []
    for path in sorted(root.rglob("*")):
        name = path.relative_to(root)
        if path.is_symlink():
            entries.append(f"slink {name} {path.readlink()} 777 0 0\n")
        elif path.is_dir():
            entries.append(f"dir {name} 755 0 0\n")
        else:
            entries.append(f"file {name} {name} {path.stat().st_mode & 0o777:o} 0 0\n")
    entries.append("nod dev/console 600 0 0 c 5 1\n")
    archive = folder / "root.cpio"
    with archive.open("wb") as output:
        subprocess.run(
            [BUILT / "kernel/usr/gen_init_cpio", "-"],
            input="".join(entries).encode(),
            stdout=output,
            cwd=root,
            check=True,
        )
    return archive


def kernel_image() -> bytes:
    """The kernel, with each instruction that flushes a page from the TLB made to flush all of it.

    Renode 1.16 flushes only 1 KiB of a 4 KiB page (see pull request 22 of antmicro/tlib). Programs
    then crash whenever the kernel moves their pages, as it does to make room for zocl's buffers.
    """
    words = array("I", (BUILT / "kernel/arch/arm/boot/Image").read_bytes())
    # These are `mcr p15, 0, Rn, c8, c3, 1` for all cores and `c7` for this one. With a last
    # operand of 0 they flush everything.
    flush_page, register, operand = (0xEE08_0F33, 0xEE08_0F37), 0xF000, 0xE0
    for index, word in enumerate(words):
        if word & ~register in flush_page:
            words[index] = word & ~operand
    return words.tobytes()


@contextmanager
def boot(name: str, root: Path, projects: Path, folder: Path) -> Iterator[Board]:
    """Starts the board of `name`.dts, whose fabric can be any project in that folder."""
    description = Template((HERE / "zynq.repl").read_text()).substitute(
        crystal_hz=CRYSTAL_HZ[name],
        fabric=TARGET / "debug/examples/renode_fabric",
        projects=projects,
    )
    (folder / "zynq.repl").write_text(description)
    (folder / "Image").write_bytes(kernel_image())
    terminal, log = folder / "console", folder / "renode.log"
    (folder / "boot.resc").write_text(f"""
include "{HERE}/Zynq.cs"
mach create
machine LoadPlatformDescription "{folder}/zynq.repl"
logLevel 3
emulation CreateUartPtyTerminal "terminal" "{terminal}"
connector Connect sysbus.console terminal
sysbus LoadBinary "{folder}/Image" {KERNEL_ADDRESS}
sysbus LoadBinary "{BUILT}/trees/{name}.dtb" {TREE_ADDRESS}
sysbus LoadBinary "{root}" {ROOT_ADDRESS}
cpu PerformanceInMips 650
cpu SetRegister 2 {TREE_ADDRESS}
cpu PC {KERNEL_ADDRESS}
""")
    environment = os.environ | {
        "CONDA_PREFIX": str(RENODE),
        "DOTNET_ROOT": str(RENODE / "lib/dotnet"),
        # Renode keeps its settings and its temporary files there.
        "XDG_CONFIG_HOME": str(folder),
        "TMPDIR": str(folder),
    }
    # With --console, Renode takes commands on its standard input, and opens no port.
    command = [f"{RENODE}/bin/renode", "--console", "--disable-gui", "--plain"]
    with (
        log.open("w") as output,
        subprocess.Popen(
            [*command, folder / "boot.resc"],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            env=environment,
            bufsize=0,
        ) as renode,
    ):
        try:
            while not terminal.exists():
                has_failed = renode.poll() is not None or "error" in log.read_text()
                assert not has_failed, log.read_text()
                time.sleep(0.1)
            with open(os.open(terminal, os.O_RDWR | os.O_NOCTTY), "rb") as console:
                tty.setraw(console.fileno())
                assert renode.stdin
                renode.stdin.write(b"start\n")
                board = Board(name, console.fileno(), log)
                print(board.read_until("the board has started\n")[1])
                yield board
        finally:
            renode.kill()
