"""Each FlatBuffers schema against its copies in tests/data/released: shipped clients and stored files."""

import os
import re
import tempfile
import unittest
from pathlib import Path

from harness import ROOT, run

SCHEMAS = {path.name: path for folder in ("protocol", "server") for path in (ROOT / folder).rglob("*.fbs")}
RELEASED = ROOT / "tests/data/released"
NOT_YET_RELEASED = {"mechanics.fbs"}  # Every other schema needs a released copy.


def flatc_complaint(released: Path, schema: Path) -> str:
    checked = run(os.environ["KERF_TEST_FLATC"], "--conform", released, schema)
    return "" if checked.returncode == 0 else checked.stdout + checked.stderr or "flatc failed"


def declarations(schema: Path) -> dict[str, list[str]]:
    """Each type's members and each statement, without comments, spaces or the mark `deprecated`."""
    text = re.sub(r"//.*|\(deprecated\)", "", schema.read_text())
    found = {
        " ".join(head.split()): re.findall(r"[^,;]+", "".join(body.split()))
        for head, body in re.findall(r"^((?:table|struct|enum|union) [^{]+)\{([^}]*)\}", text, re.MULTILINE)
    }
    return found | {line: [] for line in re.findall(r"^(?:namespace|root_type|file_\w+) .*;", text, re.M)}


def breaks(released: Path, schema: Path) -> list[str]:
    """What flatc objects to; and since it lets much pass, whatever else does more than append."""
    found = [complaint] if (complaint := flatc_complaint(released, schema)) else []
    present = declarations(schema)
    for name, old in declarations(released).items():
        new = present.get(name)
        if new is None or new[: len(old)] != old:
            found.append(f"{name}: gone, or changed before its end")
        elif name.startswith("struct") and new != old:
            found.append(f"{name}: a struct cannot grow")
        elif any("required" in member for member in new[len(old) :]):
            found.append(f"{name}: old data lacks a new required field")
    return found


class SchemasTest(unittest.TestCase):
    def changed(self, old: str, new: str) -> tuple[Path, Path]:
        released = RELEASED / "0.1.0/kerf.fbs"
        self.assertIn(old, released.read_text())
        schema = Path(self.enterContext(tempfile.TemporaryDirectory())) / "kerf.fbs"
        schema.write_text(released.read_text().replace(old, new, 1))
        return released, schema

    def test_each_conforms_to_every_release(self) -> None:
        copies = sorted(RELEASED.glob("*/*.fbs"))
        self.assertEqual({copy.name for copy in copies} | NOT_YET_RELEASED, set(SCHEMAS))
        for copy in copies:
            with self.subTest(str(copy.relative_to(RELEASED))):
                self.assertEqual(breaks(copy, SCHEMAS[copy.name]), [])

    def test_flatc_refuses_a_moved_or_retyped_field(self) -> None:
        for new in ("  extra: uint32;\n  ends_at: uint32;", "  ends_at: uint64;", "  ends_at: uint32 = 1;"):
            with self.subTest(new):
                self.assertIn("conform", flatc_complaint(*self.changed("  ends_at: uint32;", new)))

    def test_what_flatc_lets_pass_is_refused_too(self) -> None:
        for old, new in (
            ("  storage: Storage;\n", ""),
            ("  storage: Storage;\n", "  storage: Storage;\n  note: string (required);\n"),
            ("  spin: int16;\n", "  spin: int16;\n  more: int16;\n"),
            (" (required)", ""),
            (", Failed", ""),
            ("root_type Packet;", "root_type Round;"),
        ):
            with self.subTest(old=old, new=new):
                self.assertNotEqual(breaks(*self.changed(old, new)), [])

    def test_appending_and_deprecating_are_allowed(self) -> None:
        for old, new in (
            ("  storage: Storage;\n", "  storage: Storage (deprecated);\n  note: string;\n"),
            (", Failed", ", Failed, Lost"),
            ("root_type Packet;", "table Another { a: int; }\nroot_type Packet;"),
        ):
            with self.subTest(new):
                self.assertEqual(breaks(*self.changed(old, new)), [])
