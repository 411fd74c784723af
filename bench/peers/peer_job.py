"""The work that `bin/bench table` hands to a peer, and the peers' caches."""

import os
import tempfile
import zlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

# All of a row's work, once. One that embeds returns its first batch's vectors, to be checked.
Pass = Callable[[], Any]

LOADED: dict[Hashable, Any] = {}


@dataclass(frozen=True)
class Job:
    runtime: str
    precision: str
    device: str
    threads: int
    task: str
    name: str = ""  # Of an operation, a kernel or a task model.
    encoder: str = ""
    labels: int = 0
    batches: list[Any] = field(default_factory=list)  # Sorted by length, the shortest first.
    examples: list[str] = field(default_factory=list)  # To calibrate on.
    shapes: list[list[int]] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    calls: int = 1  # Of a kernel.
    in_turn: bool = False  # Whether a batch comes only when the last has been answered.

    @property
    def on_gpu(self) -> bool:
        return self.device.startswith("cuda")

    @property
    def streams(self) -> int:
        """Batches that may run side by side, each with its share of the threads."""
        return 1 if self.in_turn else min(self.threads, len(self.batches))


def kept(key: Hashable, load: Callable[[], Any]) -> Any:
    """What is loaded serves all the rows of a subject."""
    if key not in LOADED:
        LOADED[key] = load()
    return LOADED[key]


def converted(job: Job, name: str, write: Callable[[Path], object]) -> Path:
    """A file or folder that is made once for each encoder, and kept under its checksum."""

    def checksum() -> str:
        total = 0
        for pattern in ("config.json", "vocab.txt", "*.safetensors", "*.bin"):
            for file in sorted(Path(job.encoder).glob(pattern)):
                total = zlib.crc32(file.read_bytes(), total)
        return f"{total:08x}"

    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "stemma", "peers")
    path: Path = cache / kept(job.encoder, checksum) / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            write(Path(folder, name))
            Path(folder, name).rename(path)
    return path
