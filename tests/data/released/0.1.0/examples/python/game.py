"""Joins a kerf server's sandbox, keeps a checked copy of the room, cuts one shape and prints its pieces.

The package `kerf.wire` is made by flatc: see "Running the Python client" in docs/protocol.md.
"""

import argparse
import base64
import json
import sys
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable
from contextlib import closing

from kerf.wire.Birth import BirthT
from kerf.wire.Body import Body
from kerf.wire.Changes import ChangesT
from kerf.wire.Choice import ChoiceT
from kerf.wire.Encoding import Encoding
from kerf.wire.GoodbyeReason import GoodbyeReason
from kerf.wire.Leave import LeaveT
from kerf.wire.Message import MessageT
from kerf.wire.Outcome import Outcome
from kerf.wire.Packet import PacketT
from kerf.wire.Phase import Phase
from kerf.wire.Point import PointT
from kerf.wire.Pose import PoseT
from kerf.wire.Resync import ResyncT
from kerf.wire.Stroke import StrokeT
from kerf.wire.StrokeResult import StrokeResultT

from channel import Channel
from netcode import Connection

GRID = 65536  # Steps in a metre, for points.
POSE_STEPS = 512  # The same, for poses.
PACKET_SECONDS = 1 / 30
PATIENCE_SECONDS = 30


def name_in(enum: type, value: int) -> str:
    """flatc makes an enum a class of plain numbers."""
    return next((name for name, number in vars(enum).items() if number == value), str(value))


def check_hash(value: int, *words: int) -> int:
    for word in words:
        value = (value ^ word) * 0x9E3779B1 % 2**32
        value ^= value >> 15
    return value


def pose_hash(fragment: int, pose: PoseT) -> int:
    return check_hash(1, fragment, pose.x, pose.y, pose.angle + (4096 if pose.asleep else 0))


def fragment_hash(fragment: BirthT) -> int:
    value = check_hash(2, fragment.id, fragment.colour, fragment.centre.x, fragment.centre.y)
    for ring in fragment.rings:
        value = check_hash(value, len(ring.points), *(word for p in ring.points for word in (p.x, p.y)))
    return value


def area(fragment: BirthT) -> float:
    """In square metres: the outline, less its holes."""
    outline, *holes = (
        abs(sum(a.x * b.y - a.y * b.x for a, b in zip(ring, ring[1:] + ring[:1], strict=True)))
        for ring in (each.points for each in fragment.rings)
    )
    return float(outline - sum(holes)) / 2 / GRID**2


class Client:
    """One connection in the plain encoding, and what it knows of the room."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.channel = Channel()
        self.sent_at = 0.0
        self.goodbye: int | None = None
        self.player = self.tick = self.epoch = 0
        self.phase: int = Phase.Lobby
        self.in_step = False
        self.fragments: dict[int, BirthT] = {}
        self.poses: dict[int, PoseT] = {}  # Apart from the fragments, since a pose can overtake a birth.
        self.scores: dict[int, tuple[int, int]] = {}  # A team and points, by player.
        self.team_scores: dict[int, int] = {}
        self.results: dict[int, StrokeResultT] = {}
        self.strokes = self.poses_checked = self.digests_checked = self.desyncs = 0

    def run_until(self, done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not done():
            if self.goodbye is not None:
                raise ConnectionError(f"the server said goodbye: {name_in(GoodbyeReason, self.goodbye)}")
            if time.monotonic() > deadline:
                raise TimeoutError(f"nothing came of {PATIENCE_SECONDS} s of waiting")
            if time.monotonic() - self.sent_at >= PACKET_SECONDS:
                self.connection.send(self.channel.write())
                self.sent_at = time.monotonic()
            payload = self.connection.receive(PACKET_SECONDS)
            if payload and (packet := self.channel.read(payload)):
                self.take_packet(packet)

    def cut(self, *points: tuple[float, float]) -> StrokeResultT:
        """Draws a stroke through points in metres, aimed at the newest poses, and waits for its result."""
        self.strokes += 1
        stroke = StrokeT()
        stroke.id, stroke.epoch, stroke.tick = self.strokes, self.epoch, self.tick
        stroke.points = [PointT() for _ in points]
        for point, (x, y) in zip(stroke.points, points, strict=True):
            point.x, point.y = round(x * GRID), round(y * GRID)
        self.channel.send(Body.Stroke, stroke)
        self.run_until(lambda: stroke.id in self.results)
        return self.results.pop(stroke.id)

    def leave(self) -> None:
        self.channel.send(Body.Leave, LeaveT())
        self.run_until(lambda: self.goodbye is not None)

    def take_packet(self, packet: PacketT) -> None:
        self.tick = packet.header.tick
        if packet.goodbye:
            self.goodbye = packet.goodbye.reason
        for message in self.channel.messages():
            self.take_message(message)
        if packet.poses and packet.header.epoch == self.epoch:
            self.poses_checked += len(packet.poses)
            self.check(
                sum(pose_hash(body.id, body.pose) for body in packet.poses) % 2**16, packet.header.poseCheck
            )
            self.poses.update((body.id, body.pose) for body in packet.poses)

    def take_message(self, message: MessageT) -> None:
        body = message.body
        match message.bodyType:
            case Body.Hello:
                choice = ChoiceT()
                choice.version, choice.encoding = 1, Encoding.Plain
                self.channel.send(Body.Choice, choice)
            case Body.Welcome:
                self.player = body.player
            case Body.Round:
                self.phase = body.phase
            case Body.Reset:
                self.epoch, self.in_step = body.epoch, True
                self.fragments, self.poses, self.scores, self.team_scores = {}, {}, {}, {}
            case Body.Changes:
                self.take_changes(body)
            case Body.StrokeResult:
                self.results[body.id] = body
            case Body.Digest:
                self.digests_checked += 1
                self.check(self.digest(), body.value)

    def take_changes(self, changes: ChangesT) -> None:
        for birth in changes.born or []:
            self.fragments[birth.id] = birth
            self.poses.setdefault(birth.id, birth.pose)
        for gone in changes.gone or []:
            self.fragments.pop(gone.id, None)
            self.poses.pop(gone.id, None)
        for player in [] if changes.left is None else changes.left:
            self.scores.pop(player, None)
        self.scores.update((score.player, (score.team, score.points)) for score in changes.scores or [])
        self.team_scores.update((score.team, score.points) for score in changes.teamScores or [])

    def digest(self) -> int:
        total = sum(map(fragment_hash, self.fragments.values()))
        total += sum(check_hash(3, player, *score) for player, score in self.scores.items())
        total += sum(check_hash(4, *score) for score in self.team_scores.items())
        return total % 2**32

    def check(self, ours: int, theirs: int) -> None:
        if ours != theirs and self.in_step:
            self.in_step = False
            self.desyncs += 1
            self.channel.send(Body.Resync, ResyncT())


def join(server: str, **request: str) -> bytes:
    """Asks for a seat, and gives the connect token for it."""
    post = urllib.request.Request(f"{server}/v1/join", json.dumps(request).encode())
    post.add_header("Content-Type", "application/json")
    try:
        with urllib.request.urlopen(post, timeout=PATIENCE_SECONDS) as response:
            return base64.b64decode(json.load(response)["token"])
    except urllib.error.HTTPError as error:
        with error:
            raise ConnectionError(f"the join was refused: {error.read().decode().strip()}") from None
    except urllib.error.URLError as error:
        raise ConnectionError(f"cannot reach {server}: {error.reason}") from None


def play(client: Client) -> None:
    client.run_until(lambda: client.phase == Phase.Play and client.poses_checked > 0)
    print(f"joined as player {client.player}, with {len(client.fragments)} fragments")

    target = max((each for each in client.fragments.values() if not each.uncuttable), key=area)
    pose = client.poses[target.id]
    x, y = pose.x / POSE_STEPS, pose.y / POSE_STEPS
    print(f"aiming at fragment {target.id}, of {area(target):.3f} m2, at ({x:.2f}, {y:.2f})")
    result = client.cut((x, y - 3), (x, y + 3))
    if result.outcome != Outcome.Cut:
        sys.exit(f"the stroke did not cut: {name_in(Outcome, result.outcome)}")
    client.run_until(lambda: target.id not in client.fragments)
    for piece in client.fragments.values():
        if piece.parent == target.id:
            print(f"piece {piece.id}, of {area(piece):.3f} m2, cut by player {piece.cutBy}")

    digests = client.digests_checked
    client.run_until(lambda: client.digests_checked > digests)
    client.leave()
    print(
        f"checked {client.poses_checked} poses and {client.digests_checked} digests: {client.desyncs} desyncs"
    )


def server_url(text: str) -> str:
    """Also takes a link to the server's page, such as the one that ./run prints."""
    if not text.lower().startswith(("http://", "https://")):
        raise argparse.ArgumentTypeError(f"{text} must start with http:// or https://")
    return urllib.parse.urldefrag(text).url.rstrip("/")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server", type=server_url, help="such as http://127.0.0.1:7777")
    parser.add_argument("--name", default="Python")
    arguments = parser.parse_args()
    try:
        token = join(arguments.server, name=arguments.name, arena="sandbox")
        with closing(Connection(token)) as connection:
            client = Client(connection)
            play(client)
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
    return 1 if client.desyncs else 0


if __name__ == "__main__":
    sys.exit(main())
