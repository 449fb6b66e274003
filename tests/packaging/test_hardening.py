"""The defences of cmake/hardening.cmake, as they show in the built programs."""

import json
import platform
import re
import unittest
from pathlib import Path

from harness import kerf, kerf_sim
from outside import BUILD, succeed

# A function with a large frame moves the stack pointer by one page, and touches it, as g++ or clang does.
STACK_PROBE = re.compile(rb"\x48\x81\xec\x00\x10\x00\x00\x48(\x83\x0c|\xc7\x04)\x24\x00")


@unittest.skipIf("CMAKE_BUILD_TYPE:STRING=Debug" in (BUILD / "CMakeCache.txt").read_text(), "a debug build")
class HardeningTest(unittest.TestCase):
    def test_the_programs_load_anywhere_with_read_only_relocations_and_no_code_on_the_stack(self) -> None:
        for program in kerf(), kerf_sim():
            headers = succeed("readelf", "--wide", "--program-headers", "--dynamic", program)
            for mark in r"\(FLAGS_1\).* PIE", r"\(FLAGS\).* BIND_NOW", "GNU_RELRO", r"GNU_STACK.* RW  ":
                self.assertRegex(headers, mark, program)

    def test_the_server_checks_its_stack_and_its_buffers(self) -> None:
        imports = re.findall(r"UND (\w+)", succeed("readelf", "--wide", "--dyn-syms", kerf()))
        self.assertIn("__stack_chk_fail", imports)
        self.assertTrue([name for name in imports if name.endswith("_chk")], "no call is fortified")

    @unittest.skipUnless(platform.machine() == "x86_64", "it reads x86 code")
    def test_the_server_probes_large_stack_frames_and_marks_its_branch_targets(self) -> None:
        self.assertTrue(STACK_PROBE.search(Path(kerf()).read_bytes()), "no frame is probed")
        self.assertRegex(succeed("objdump", "--disassemble=main", kerf()), r"<main>:\n.*endbr64")

    def test_no_file_is_left_out(self) -> None:
        # One protected function, even in a library of the system's, would satisfy the tests above.
        for entry in json.loads((BUILD / "compile_commands.json").read_text()):
            for flag in "-fstack-protector-strong", "-fstack-clash-protection", "-D_FORTIFY_SOURCE=(2":
                self.assertIn(flag, entry["command"], entry["file"])
