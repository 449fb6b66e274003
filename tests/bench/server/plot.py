"""The server's CPU against its players, as the picture in docs/performance.md."""

from dataclasses import dataclass

WIDTH, HEIGHT = 640, 340
LEFT, RIGHT, TOP, BOTTOM = 56, 500, 24, 292


@dataclass
class Step:
    players: int
    cpu: float  # Shares of a core.
    floor: float
    physics: float


def plot(steps: list[Step]) -> str:
    most = steps[-1].players

    def x(players: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * players / most, 1)

    def y(share: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * share, 1)

    def text(left: float, top: float, words: object, anchor: str, colour: str = "#444") -> str:
        return f'<text x="{left}" y="{top + 4}" text-anchor="{anchor}" fill="{colour}">{words}</text>'

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="#fff"/>']
    for share in 0, 0.25, 0.5, 0.75, 1:
        parts.append(f'<path d="M{LEFT} {y(share)}H{RIGHT}" stroke="#ddd"/>')
        parts.append(text(LEFT - 8, y(share), f"{share:.0%}", "end"))
    parts += [text(x(step.players), BOTTOM + 14, step.players, "middle") for step in steps]
    parts.append(text(x(most / 2), BOTTOM + 34, "players in frenzy, against the share of one core", "middle"))
    for name, colour, shares in (
        ("the server", "#c2410c", [step.cpu for step in steps]),
        ("the floor", "#1d4ed8", [step.floor for step in steps]),
        ("Box2D alone", "#6b7280", [step.physics for step in steps]),
    ):
        points = " ".join(f"{x(step.players)},{y(share)}" for step, share in zip(steps, shares, strict=True))
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2.5"/>')
        parts.append(text(RIGHT + 10, y(shares[-1]), name, "start", colour))
    frame = f'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}"'
    return f'<svg {frame} font-family="sans-serif" font-size="13">\n' + "\n".join(parts) + "\n</svg>\n"
