"""Holds today's build to the two promises, by running each release's own tests against it.

Usage: releases.py BUILD
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
HERE = ROOT / "tests/compat"
RELEASES = ["49a989b"]
# The tests that are about the command line or the Python client themselves.
OF_CLIENTS = ["cli*", "load*", "export", "lookup", "render", "terminal", "python", "failover"]
# What make passes down would steer the release's own Makefile.
VARIABLES = {name: value for name, value in os.environ.items()
             if name not in ("MAKEFLAGS", "MAKELEVEL", "MFLAGS", "BUILD", "SANITIZE", "WERROR")}


def run(*command: Any, folder: Path = ROOT, **variables: Any) -> None:
    more = {name: str(value) for name, value in variables.items()}
    subprocess.run([str(word) for word in command], cwd=folder, env={**VARIABLES, **more},
                   check=True)


def build_release(release: str, tree: Path) -> list[Path]:
    """Returns its C test programs, compiled with its header and linked to its shared library."""
    if not (tree / "Makefile").exists():
        tree.mkdir(parents=True, exist_ok=True)
        run("git", "archive", "--output", tree / "source.tar", release)
        run("tar", "-xf", "source.tar", folder=tree)
    names = [f"build/compat/{source.stem}" for source in sorted(tree.glob("tests/e2e/test_*.c"))]
    run("make", "-s", f"-j{os.cpu_count()}", "-f", "Makefile", "-f", HERE / "release.mk",
        "CFLAGS=-O1", "for-compat", *names, folder=tree)
    return [tree / name for name in names]


def left_out(release: str) -> list[str]:
    """Each line of the list is a test, and the indented lines under it say why."""
    lines = (HERE / f"left-out-{release}.txt").read_text().splitlines()
    return [line for line in lines if line and line[0] not in "# "]


def run_pytest(folder: Path, *arguments: Any, **variables: Any) -> None:
    run(sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "-n", "2",
        "--rootdir", folder, *arguments, folder=folder, **variables)


def mend_harness(path: Path) -> None:
    """It rewinds the server's log to read it, and the server then writes over its own lines."""
    text = path.read_text().replace("        self.log.seek(0)\n", "")
    path.write_text(text.replace("self.log.read()",
                                 "os.pread(self.log.fileno(), 1 << 24, 0).decode()"))


def run_old_tests(release: str, tree: Path, today: list[Path], patterns: list[str],
                  python_client: Path) -> None:
    """Runs them in a copy of the release in which today's files take the place of its own."""
    mixed = tree.with_name(f"{release}-mixed")
    shutil.rmtree(mixed, ignore_errors=True)
    shutil.copytree(tree, mixed, symlinks=True, ignore=shutil.ignore_patterns("obj", "python"))
    shutil.copytree(ROOT / "docs", mixed / "docs", dirs_exist_ok=True)
    shutil.copytree(python_client, mixed / "client/python")
    mend_harness(mixed / "tests/e2e/harness.py")
    for path in today:
        shutil.copy(path, mixed / "build")
    files = [path.relative_to(mixed) for pattern in patterns
             for path in sorted(mixed.glob(f"tests/e2e/test_{pattern}.py"))]
    run_pytest(mixed, *files, *(f"--deselect={test}" for test in left_out(release)),
               HITGRID_BUILD="build")


def check(release: str, build: Path) -> None:
    tree = build / "compat" / release
    server = build / "hitgridd"
    programs = build_release(release, tree)
    print(f"== {release}: its C programs, with today's library and server", flush=True)
    for program in programs:
        run(program, LD_LIBRARY_PATH=build, HITGRIDD=server)
    print(f"== {release}: its clients and protocol tests, with today's server", flush=True)
    run_old_tests(release, tree, [server], ["*"], tree / "client/python")
    print(f"== {release}: its tests of the clients, with today's clients", flush=True)
    run_old_tests(release, tree, [server, build / "hitgrid"], OF_CLIENTS, ROOT / "client/python")
    print(f"== {release}: a folder and a database that it wrote, with today's server", flush=True)
    run_pytest(HERE, "-p", "conftest", PYTHONPATH=ROOT / "tests/e2e", HITGRID_BUILD=build,
               HITGRID_RELEASE=tree / "build")


def main() -> int:
    if not (ROOT / ".git").exists():
        print("skipped: the releases are built from git, and this is no clone")
        return 0
    try:
        for release in RELEASES:
            check(release, Path(sys.argv[1]).resolve())
    except subprocess.CalledProcessError as failure:
        print(failure, file=sys.stderr)
        return 1
    return 0


sys.exit(main())
