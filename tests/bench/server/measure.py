"""One stretch of a loaded server's life, from its own metrics and the system's count of its threads' time."""

import time
from dataclasses import dataclass
from pathlib import Path

from harness import Server


@dataclass
class Stretch:
    seconds: float
    grown: dict[str, float]  # What each metric gained.
    last: dict[str, float]
    threads: list[tuple[str, float]]  # Each one's name, and its seconds of CPU.

    @property
    def cpu_seconds(self) -> float:
        return sum(seconds for _, seconds in self.threads)

    @property
    def cpu(self) -> float:
        return self.cpu_seconds / self.seconds

    @property
    def cpu_per_tick(self) -> float:
        return self.cpu_seconds / self.grown["kerf_ticks_total"]

    @property
    def physics(self) -> float:
        return self.grown["kerf_physics_seconds_total"] / self.seconds

    @property
    def down_kbps(self) -> float:
        sent = self.grown["kerf_sent_bytes_total"] + self.grown["kerf_frame_bytes_sent_total"]
        return sent * 8 / 1000 / self.seconds / self.last["kerf_players"]

    def shares_of(self, name: str) -> list[float]:
        return [seconds / self.cpu_seconds for each, seconds in self.threads if each == name]


def thread_seconds(process: int) -> dict[Path, float]:
    tasks = Path(f"/proc/{process}/task").iterdir()
    return {task: int((task / "schedstat").read_text().split()[0]) / 1e9 for task in tasks}


def measure(server: Server, seconds: float) -> Stretch:
    first, before, start = server.metrics(), thread_seconds(server.process.pid), time.monotonic()
    time.sleep(seconds)
    last, after = server.metrics(), thread_seconds(server.process.pid)
    threads = [((task / "comm").read_text().strip(), after[task] - before[task]) for task in before]
    growth = {name: last[name] - first[name] for name in first}
    return Stretch(time.monotonic() - start, growth, last, threads)
