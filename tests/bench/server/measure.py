"""One stretch of a loaded server's life, from its own metrics, beside the floor for the same work."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

from harness import Server, run

TURNS = 4


@dataclass
class Stretch:
    seconds: float
    grown: dict[str, float]  # What each metric gained.
    last: dict[str, float]

    @property
    def cpu(self) -> float:
        return self.grown["process_cpu_seconds_total"] / self.seconds

    @property
    def cpu_per_tick(self) -> float:
        return self.grown["process_cpu_seconds_total"] / self.grown["kerf_ticks_total"]

    @property
    def physics(self) -> float:
        return self.grown["kerf_physics_seconds_total"] / self.seconds

    @property
    def down_kbps(self) -> float:
        return self.grown["kerf_sent_bytes_total"] * 8 / 1000 / self.seconds / self.last["kerf_players"]

    def datagram_floor(self) -> float:
        """The share of a core that the same datagrams take in a bare loop."""
        sent, received = self.grown["kerf_datagrams_sent_total"], self.grown["kerf_datagrams_received_total"]
        sizes = self.grown["kerf_sent_bytes_total"] / sent, self.grown["kerf_received_bytes_total"] / received
        arguments = [str(round(number)) for number in (*sizes, self.last["kerf_players"])]
        send_cost, receive_cost = map(float, run(os.environ["KERF_BENCH_FLOOR"], *arguments).stdout.split())
        return (sent * send_cost + received * receive_cost) / self.seconds


def cpu_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure_with_floor(server: Server, seconds: float) -> tuple[Stretch, float]:
    """The stretch and its datagrams' floor, taken by turns, since a machine's speed keeps moving."""
    parts, floors = [], []
    for _ in range(TURNS):
        parts.append(measure(server, seconds / TURNS))
        floors.append(parts[-1].datagram_floor())
    grown = {name: sum(part.grown[name] for part in parts) for name in parts[0].grown}
    return Stretch(sum(part.seconds for part in parts), grown, parts[-1].last), sum(floors) / TURNS


def measure(server: Server, seconds: float) -> Stretch:
    first, start = server.metrics(), time.monotonic()
    time.sleep(seconds)
    last = server.metrics()
    return Stretch(time.monotonic() - start, {name: last[name] - first[name] for name in first}, last)
