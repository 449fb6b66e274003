"""Writes the built-in games' sounds into the folder above this one."""

import math
import wave
from pathlib import Path

RATE = 11025

# Each note is its first and last pitch in hertz, and its length in seconds.
SOUNDS = {
    "chime": [(1319, 1319, 0.06), (1976, 1976, 0.22)],
    "fanfare": [(523, 523, 0.09), (659, 659, 0.09), (784, 784, 0.09), (1047, 1047, 0.3)],
    "groan": [(330, 294, 0.16), (262, 175, 0.34)],
}


def note(first: float, last: float, seconds: float) -> bytes:
    count = round(seconds * RATE)
    samples = bytearray()
    phase = 0.0
    for index in range(count):
        share = index / count
        phase += math.tau * (first + (last - first) * share) / RATE
        loudness = min(index / 40, 1) * (1 - share) ** 1.5
        samples.append(128 + round(loudness * (56 * math.sin(phase) + 14 * math.sin(2 * phase))))
    return bytes(samples)


for name, notes in SOUNDS.items():
    with wave.open(str(Path(__file__).resolve().parents[1] / f"{name}.wav"), "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(1)
        file.setframerate(RATE)
        file.writeframes(b"".join(note(*each) for each in notes))
