"""The inputs, each made when it is first asked for."""

import sys
from dataclasses import dataclass
from pathlib import Path

from measure import run

GENERATOR = Path(__file__).with_name("generate.py")
TPCH_GENERATOR = Path(sys.executable).with_name("tpchgen-cli")


@dataclass(frozen=True)
class Inputs:
    folder: Path
    scale: float
    # For some kinds of input, the files of real data that they are made from.
    sources: dict[str, list[Path]]

    def scaled(self, count: int) -> int:
        return round(count * self.scale)

    def generated(self, kind: str, ending: str, *numbers: int) -> Path:
        """The file that a function in generate.py writes for these numbers."""
        path = self.folder / f"{'-'.join([kind, *map(str, numbers)])}.{ending}"
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial")
            sources = self.sources.get(kind, [])
            run(
                [sys.executable, GENERATOR, kind, *map(str, numbers), "--", *sources],
                partial,
            )
            partial.rename(path)
        return path

    def tpch(self, table: str, ending: str) -> Path:
        """One of TPC-H's tables, as `parquet` or `csv`, where our scale is its scale factor."""
        folder = self.folder / f"tpch-{self.scale:g}"
        path = folder / f"{table}.{ending}"
        if not path.exists():
            which = [f"--scale-factor={self.scale:g}", f"--tables={table}"]
            run([TPCH_GENERATOR, ending, *which, "--quiet", "--output-dir", folder])
        return path

    def text(self) -> Path:
        return self.generated("text", "txt", self.scaled(200_000_000))

    def diamonds(self, size: int = 500_000_000) -> Path:
        return self.generated("diamonds", "csv", self.scaled(size))

    def bases(self, count: int = 50_000_000) -> Path:
        return self.generated("bases", "fa", self.scaled(count))

    def genomes(self, count: int) -> Path:
        return self.generated("genomes", "fa", self.scaled(count))

    def pixels(self) -> Path:
        return self.generated("pixels", "bmp", self.scaled(10_000), 10_000)

    def points(self, dimensions: int) -> Path:
        return self.generated("points", "npy", self.scaled(4_000_000), dimensions)

    def centres(self, count: int, dimensions: int) -> Path:
        return self.generated("points", "npy", count, dimensions)

    def matrices(self) -> tuple[Path, Path]:
        left = self.generated("matrix", "npy", self.scaled(2_000), 500)
        return left, self.generated("matrix", "npy", 500, 500)
