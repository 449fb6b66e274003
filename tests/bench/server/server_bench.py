"""The server under load from kerf-sim, with encryption, replays and checkpoints on.

With names as arguments, only those parts run. "soak" and "compare" run only when they are named.
"""

import json
import os
import shutil
import signal
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from measure import Stretch, measure, thread_seconds

from harness import ROOT, Bots, Server, fetch, kerf_sim, run, wait_until

MEGABYTE = 1e6
RESIDENT = "process_resident_memory_bytes"


def show(what: str, figure: str) -> None:
    print(f"  {what:<58}{figure:>22}", flush=True)


def one_core(*flags: str, data_dir: Path | None = None) -> Server:
    return Server("--threads", "1", "--log-level", "warning", *flags, data_dir=data_dir)


@contextmanager
def loaded(server: Server, arena: str, players: int, warm_up: float, *flags: str) -> Iterator[Bots]:
    with Bots(server, "--arena", arena, "--clients", str(players), "--seed", "1", *flags) as bots:
        wait_until(lambda: server.metrics()["kerf_players"] == players, f"{players} players")
        time.sleep(warm_up)
        yield bots


def show_cost(server: Server, seconds: float) -> Stretch:
    stretch = measure(server, seconds)
    packets = stretch.grown["kerf_datagrams_sent_total"] / stretch.seconds / stretch.last["kerf_players"]
    show("datagrams to a client", f"{packets:.1f} a second")
    show("server CPU; of that, in the physics", f"{stretch.cpu:.1%}; {stretch.physics:.1%}")
    return stretch


def frenzy() -> None:
    print("400 players in frenzy, 100 ms round trip")
    with one_core() as server:
        idle_bytes = server.metrics()[RESIDENT]
        with loaded(server, "frenzy", 400, 8, "--latency", "50") as bots:
            stretch = show_cost(server, 20)
            figures = bots.finish()
        show("UDP payload to a client", f"{stretch.down_kbps:.0f} kbit/s")
        show("bodies in a room", f"{figures['mean_bodies']:.0f}")
        room_bytes = (stretch.last[RESIDENT] - idle_bytes) / stretch.last["kerf_rooms"]
        show("memory for a room", f"{room_bytes / MEGABYTE:.2f} MB")
        show_disk(server)


def show_disk(server: Server) -> None:
    wait_until(lambda: server.metrics()["kerf_rooms"] == 0, "the rooms to close")
    ticks = sum(result["ticks"] for result in server.admin("GET", "/v1/admin/results").json["results"])
    size = sum(file.stat().st_size for file in (server.data_dir / "replays").glob("*.kerf"))
    show("replays, for an hour of such short matches", f"{size / MEGABYTE / (ticks / 60 / 3600):.0f} MB")


def pile() -> None:
    print("64 players in pile, 100 ms round trip")
    with one_core() as server, loaded(server, "pile", 64, 25, "--latency", "50") as bots:
        stretch = show_cost(server, 16)
        figures = bots.finish()
        show("UDP payload to a client", f"{stretch.down_kbps:.0f} kbit/s")
        show("moving bodies in a room, its filling included", f"{figures['mean_moving_bodies']:.0f}")
        show_disk(server)


def scaling() -> None:
    print("Frenzy on one core")
    loads = []
    for players in 80, 400, 800:
        with one_core() as server, loaded(server, "frenzy", players, 6) as bots:
            before = sum(thread_seconds(bots.process.pid).values())
            stretch = measure(server, 8)
            tool = (sum(thread_seconds(bots.process.pid).values()) - before) / stretch.seconds
        loads.append(stretch.cpu)
        show(f"{players} players: the server's CPU; kerf-sim's", f"{stretch.cpu:.0%}; {tool:.0%}")
    show("CPU for a room, at 100 rooms ÷ at 10", f"{loads[2] / 10 / loads[0]:.2f}")


def threads() -> None:
    print("320 players in frenzy on four workers: shares of all CPU")
    for transport in "udp", "websocket":
        with (
            Server("--threads", "4", "--log-level", "warning") as server,
            loaded(server, "frenzy", 320, 6, "--latency", "50", "--transport", transport),
        ):
            stretch = measure(server, 10)
        workers, disk = stretch.shares_of("kerf-worker"), sum(stretch.shares_of("kerf-disk"))
        figures = f"{max(workers):.1%}; {disk:.2%}; {1 - sum(workers) - disk:.2%}"
        show(f"{transport}: the busiest worker; the disk; all other threads", figures)


def capacity() -> None:
    print("Frenzy on one core, by kerf-sim capacity")
    with one_core() as server, tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "capacity.json"
        climb = "--start", "800", "--step", "160", "--settle", "5", "--hold", "6"
        places = "--server", server.url, "--metrics", server.admin_url + "/metrics", "--json", report
        run(kerf_sim(), "capacity", *climb, *places, seconds=600)
        found = json.loads(report.read_text())["capacity"]
    for step in found["steps"]:
        figure = "{server_cores:.0%}; {late_ticks_percent:.2f}%; {stroke_p99_ms:.0f} ms".format_map(step)
        show(f"{step['players']} players: CPU; late ticks; stroke p99", figure)
    show("players held, in steps of 160", str(found["players_held"]))
    show("what ended it", "{limit} {cause}".format_map(found))


def websocket() -> None:
    print("400 players in frenzy, over WebSockets")
    flags = "--transport", "websocket", "--latency", "50"
    with one_core() as server, loaded(server, "frenzy", 400, 8, *flags):
        stretch = measure(server, 10)
    show("server CPU", f"{stretch.cpu:.1%} of a core")
    show("payload to a client", f"{stretch.down_kbps:.0f} kbit/s")


def overload() -> None:
    print("Rooms of pile, added until the server refuses")
    with one_core("--max-load", "0.8") as server, ExitStack() as rooms:
        start = server.metrics()
        for _ in range(200):
            answer = server.admin("POST", "/v1/admin/rooms", {"arena": "pile", "wait_seconds": 0})
            if answer.status != 201:
                break
            server.admin("DELETE", f"/v1/admin/rooms/{answer.json['room']}")
            rooms.enter_context(Bots(server, "--arena", "pile", "--clients", "8"))
            time.sleep(0.5)
        show("the refusal", f"{answer.status} {answer.json.get('error')}")
        time.sleep(20)  # The newest rooms fill up.
        stretch = measure(server, 10)
        late, ticks = (
            stretch.last[name] - start[name] for name in ("kerf_late_ticks_total", "kerf_ticks_total")
        )
        show("rooms, and CPU once they have filled", f"{stretch.last['kerf_rooms']:.0f}; {stretch.cpu:.0%}")
        show("late ticks, from the first room on", f"{late / ticks:.2%}")


def rush() -> None:
    print("1,200 players who all ask for frenzy at once")
    with one_core("--max-load", "0.8") as server, Bots(server, "--clients", "1200") as bots:
        time.sleep(16)
        stretch = measure(server, 8)
        late, ticks = (stretch.last[name] for name in ("kerf_late_ticks_total", "kerf_ticks_total"))
        show("rooms, and CPU once they have filled", f"{stretch.last['kerf_rooms']:.0f}; {stretch.cpu:.0%}")
        show("late ticks, from the first room on", f"{late / ticks:.2%}")
        show("players who got in", str(bots.finish()["clients_connected"]))


def recovery() -> None:
    print("100 rooms of frenzy after kill -9")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        first = stack.enter_context(one_core(data_dir=folder))
        bots = stack.enter_context(loaded(first, "frenzy", 800, 5))
        first.stop(signal.SIGKILL)
        start = time.monotonic()
        second = stack.enter_context(
            Server("--threads", "1", data_dir=folder, listen=first.url.removeprefix("http://"))
        )

        def playing() -> int:
            return sum(
                room["phase"] == "play" for room in fetch("GET", second.url + "/v1/rooms").json["rooms"]
            )

        wait_until(lambda: playing() == 100, "the rooms")
        show("every room is back after", f"{time.monotonic() - start:.2f} s")
        wait_until(lambda: second.metrics()["kerf_players"] == 800, "the players")
        show("every player is back after", f"{time.monotonic() - start:.1f} s")
        show("kerf-sim's exit status", str(bots.finish()["status"]))


def stall() -> None:
    print("800 players in frenzy, and a server that is stopped for a second")
    with one_core() as server, loaded(server, "frenzy", 800, 5) as bots:
        before = server.metrics()
        server.process.send_signal(signal.SIGSTOP)
        time.sleep(1)
        server.process.send_signal(signal.SIGCONT)
        time.sleep(3)
        after = server.metrics()
        figures = bots.finish()
        for what, name in ("tickets", "kerf_tokens_total"), ("new connections", "kerf_connections_total"):
            show(what, f"{after[name] - before[name]:.0f}")
        show("strokes lost", str(figures["strokes_lost"]))


def idle() -> None:
    print("An idle server")
    with Server() as server:
        show("CPU", f"{measure(server, 5).cpu:.2%} of a core")


def soak() -> None:
    print("20 minutes of frenzy: 40 players, of whom 8 leave or vanish every 15 s")
    with Server("--threads", "2", "--log-level", "warning") as server, ExitStack() as stack:
        groups: list[Bots] = []
        resident = []
        for turn in range(80):
            while len(groups) < 5:
                groups.append(stack.enter_context(Bots(server, "--loss", "0.02", "--latency", "30")))
            time.sleep(15)
            groups.pop(0).process.send_signal(signal.SIGKILL if turn % 4 == 0 else signal.SIGINT)
            resident.append(server.metrics()[RESIDENT] / MEGABYTE)
        quarters = [statistics.mean(resident[first : first + 20]) for first in range(0, 80, 20)]
        show("resident MB, in each five minutes", " ".join(f"{size:.1f}" for size in quarters))


def tick_costs(programs: list[str | None], arena: str, players: int, transport: str) -> list[float]:
    """The builds run at once on one core, so that the machine's changing speed falls on all alike."""
    core = max(os.sched_getaffinity(0))
    arenas = os.environ.get("KERF_BENCH_ARENAS")  # For builds whose built-in arenas differ.
    flags = ["--threads", "1", "--log-level", "warning", *(["--arenas", arenas] if arenas else [])]
    with ExitStack() as stack:
        servers = [stack.enter_context(Server(*flags, program=program)) for program in programs]
        link = ("--latency", "50", "--transport", transport)
        for server in servers:
            os.sched_setaffinity(server.process.pid, {core})
            stack.enter_context(loaded(server, arena, players, 0, *link))
        time.sleep(20 if arena == "pile" else 5)
        with ThreadPoolExecutor() as pool:
            costs = list(pool.map(lambda server: measure(server, 6).cpu_per_tick, servers))
    return costs


def script() -> None:
    print("160 players in frenzy: its rules as a script, against the mode in C++")
    core = max(os.sched_getaffinity(0))
    ratios, extra_bytes = [], []
    with tempfile.TemporaryDirectory() as folder:
        for picture in (ROOT / "server/arenas/builtin").glob("*.png"):
            shutil.copy(picture, folder)
        shutil.copy(ROOT / "examples/script/frenzy.lua", folder)
        text = (ROOT / "server/arenas/builtin/frenzy.toml").read_text()
        Path(folder, "scripted.toml").write_text(text.replace('mode = "frenzy"', 'script = "frenzy.lua"'))
        for pair in range(4):
            with ExitStack() as stack:
                arenas = ["scripted", "frenzy"][:: 1 if pair % 2 == 0 else -1]
                servers = [stack.enter_context(one_core("--arenas", folder)) for _ in arenas]
                for arena, server in zip(arenas, servers, strict=True):
                    os.sched_setaffinity(server.process.pid, {core})
                    stack.enter_context(loaded(server, arena, 160, 0, "--latency", "50"))
                time.sleep(5)
                with ThreadPoolExecutor() as pool:
                    found = dict(zip(arenas, pool.map(lambda each: measure(each, 10), servers), strict=True))
            ours, native = found["scripted"], found["frenzy"]
            ratios.append(ours.cpu_per_tick / native.cpu_per_tick)
            extra_bytes.append((ours.last[RESIDENT] - native.last[RESIDENT]) / ours.last["kerf_rooms"])
    error = statistics.stdev(ratios) / len(ratios) ** 0.5
    show("a tick's CPU, script ÷ C++", f"{statistics.mean(ratios):.3f} ± {error:.3f}")
    show("more memory for a room", f"{statistics.mean(extra_bytes) / 1000:.0f} kB")


def compare() -> None:
    other = os.environ.get("KERF_BENCH_OTHER") or sys.exit("KERF_BENCH_OTHER must name another build's kerf")
    print(f"A tick's CPU ÷ that of {other}")
    # One pair of processes differs by several percent from the next. The builds take turns to start first.
    pairs = 4
    scenes = [("frenzy", players, each) for each in ("udp", "websocket") for players in (160, 400)]
    for arena, players, transport in [*scenes, ("pile", 32, "udp")]:
        # Two servers of 400 would fill the core, and take their ticks in pairs. So those run in turn.
        together = players < 400
        ratios = []
        for pair in range(pairs):
            order = 1 if pair % 2 == 0 else -1
            programs = [None, other][::order]
            groups = [programs] if together else [[each] for each in programs]
            costs = [cost for group in groups for cost in tick_costs(group, arena, players, transport)]
            ratios.append(costs[::order][0] / costs[::order][1])
        figure = f"{statistics.mean(ratios):.3f} ± {statistics.stdev(ratios) / pairs**0.5:.3f}"
        show(f"{players} players in {arena} by {transport}, {pairs} times", figure)


PARTS: list[Callable[[], None]] = [
    idle,
    frenzy,
    script,
    pile,
    scaling,
    threads,
    capacity,
    websocket,
    overload,
    rush,
    recovery,
    stall,
]

if __name__ == "__main__":
    by_name = {part.__name__: part for part in [*PARTS, soak, compare]}
    if unknown := set(sys.argv[1:]) - set(by_name):
        sys.exit(f"there is no part {', '.join(unknown)}; the parts are {', '.join(by_name)}")
    for part in [by_name[name] for name in sys.argv[1:]] or PARTS:
        part()
