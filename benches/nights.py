#!/usr/bin/env python3
"""Time the nights of a year with one state, and the memory of very large cases.

    nights.py target/release/slugwatch year WORK     nights 365 and 366 against night 31, and against --peer
    nights.py target/release/slugwatch known WORK    new logs into a used state, against an empty one
    nights.py target/release/slugwatch memory WORK   peak memory under --max-memory 256MiB
    nights.py target/release/slugwatch floods WORK   the same for logs that strangers fill, at two sizes

WORK is a folder for logs and states, which later runs use again.
"""

import argparse
import contextlib
import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

RUNS = 3
START = 1_788_220_800
BROWSER, CRAWLER = "Mozilla/5.0 (X11; Linux x86_64) Firefox/140.0", "Mozilla/5.0 (compatible; Googlebot/2.1)"


class Cost(NamedTuple):
    seconds: float
    memory_mb: int
    temporary_mb: int

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.memory_mb} MB, {self.temporary_mb} MB of temporary files"


def temporary_size(pid: int) -> int:
    """Of the open files that have no name. This needs Linux."""
    with contextlib.suppress(OSError):
        return sum(file.st_size for file in map(os.stat, Path(f"/proc/{pid}/fd").iterdir()) if file.st_nlink == 0)
    return 0


def run(*command: str | Path) -> Cost:
    start, temporary = time.perf_counter(), 0
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    while (ended := os.wait4(child.pid, os.WNOHANG))[0] == 0:
        temporary = max(temporary, temporary_size(child.pid))
        time.sleep(0.01)
    if ended[1]:
        sys.exit(f"{command} failed")
    return Cost(time.perf_counter() - start, ended[2].ru_maxrss // 1000, temporary // 10**6)


def simulate(out: Path, *options: str) -> list[Path]:
    if not out.exists():
        run(sys.executable, Path(__file__).with_name("simulate_site.py"), out, *options)
    return sorted((out / "logs").iterdir())


def night(binary: str, work: Path, known: list[Path], new: list[Path]) -> tuple[Cost, int]:
    """The median cost of reading `new` into a state that has `known`, and that state's size in MB."""
    state, copy = work / f"{Path(binary).name}-{len(known)}.db", work / "tonight.db"
    if known and not state.exists():
        run(binary, "--state", state, "--new-only", "-q", *known)
    costs = []
    for _ in range(RUNS):
        copy.unlink(missing_ok=True)
        if known:
            shutil.copy(state, copy)
            os.sync()
        costs.append(run(binary, "--state", copy, "--new-only", "-q", "-o", work / "report.html", *new))
    return sorted(costs)[RUNS // 2], copy.stat().st_size // 10**6


def year(args: argparse.Namespace) -> None:
    logs = simulate(args.work / "year", "--days", "366", "--lines", str(366 * args.lines))
    # Night 365 is an ordinary one, and night 366 is the one in 64 that sums up a long period.
    nights = [(args.binary, 31), (args.binary, 365), (args.binary, 366)]
    for binary, nth in nights + ([(args.peer, 366)] if args.peer else []):
        cost, size = night(binary, args.work, logs[: nth - 1], logs[nth - 7 : nth])
        print(f"{binary}, night {nth}: {cost}; the state has {size} MB", flush=True)


def known(args: argparse.Namespace) -> None:
    other = simulate(args.work / "other", "--lines", "3000", "--seed", "2")
    logs = simulate(args.work / "month", "--lines", "1000000")
    for name, before in (("an empty state", []), ("a used state", other)):
        print(f"into {name}: {night(args.binary, args.work, before, logs)[0]}")


def slugs(count: int) -> list[str]:
    rng = random.Random(1)
    syllables = [c + v for c in "bcdfghklmnprstvz" for v in "aeiou"]
    words = ["".join(rng.choices(syllables, k=3)) for _ in range(8000)]
    return ["-".join(rng.choices(words, k=4)) for _ in range(count)]


def lines(rounds: list[tuple[str, int]], names: list[str]) -> Iterator[str]:
    """Each round is a day in which every name is asked for once."""
    for day, (pattern, status) in enumerate(rounds):
        for at, name in enumerate(names):
            when = time.strftime("%d/%b/%Y:%H:%M:%S", time.gmtime(START + day * 86400 + at * 86400 // len(names)))
            client, agent = f"198.18.{at % 200}.{1 + (at // 200 + day) % 250}", BROWSER if at % 9 else CRAWLER
            yield f'{client} - - [{when} +0000] "GET {pattern.format(name)} HTTP/1.1" {status} 900 "-" "{agent}"\n'


def write(path: Path, text: Iterable[str]) -> None:
    if not path.exists():
        with path.open("w") as file:
            file.writelines(text)


def memory(args: argparse.Namespace) -> None:
    # Made in another process: a child's peak would count the memory that it was forked with.
    if os.fork() == 0:
        move = [("/old/{}", 200)] * 2 + [("/old/{}", 404), ("/new/{}", 200)] * 2
        write(args.work / "50k.log", lines(move, slugs(50_000)))
        write(args.work / "500k.log", lines(move, slugs(500_000)))
        urls = (f"<url><loc>https://example.com/new/{slug}</loc></url>\n" for slug in slugs(1_000_000))
        write(args.work / "sitemap.xml", ["<urlset>\n", *urls, "</urlset>\n"])
        os._exit(0)
    os.wait()
    for files in (["50k.log"], ["500k.log"], ["50k.log", "--sitemap", "sitemap.xml"]):
        paths = [name if name.startswith("-") else args.work / name for name in files]
        cost = run(args.binary, "--max-memory", "256MiB", "-q", "-o", args.work / "report.json", *paths)
        print(f"{' '.join(files)}: {cost}")


def flood(size: int, host: str = "example.com", url: str = "/", referrer: str = "-", agent: str = "") -> Iterator[str]:
    """Lines of one day, each with a client of its own. `{n}` is the line's number, and `{cases}` spells it."""
    for n in range(size):
        if n % 1000 == 0:
            when = time.strftime("%d/%b/%Y:%H:%M:%S", time.gmtime(START + n * 86400 // size))
        line = f'{host}:443 10.{n >> 16 & 255}.{n >> 8 & 255}.{n & 255} - - [{when} +0000] "GET {url} HTTP/1.1" 200 900'
        cases = f"{n:024b}".replace("0", "a").replace("1", "A")
        yield f'{line} "{referrer}" "{BROWSER}{agent}"\n'.format(n=n, cases=cases)


def floods(args: argparse.Namespace) -> None:
    state = args.work / "flood.db"
    cases: list[tuple[str, int, dict[str, str]]] = [
        ("referring hosts", 1_000_000, {"referrer": "https://r{n}.test/page"}),
        ("everything new", 3_000_000, {"host": "h{n}.test", "url": "/p{n}", "agent": " v{n}"}),
        ("hosts", 100_000, {"host": "h{n}.test"}),
        ("forms of one page", 1_000_000, {"url": "/{cases}"}),
        ("referrers in a state", 3_000_000, {"referrer": "https://example.org/{n}"}),
    ]
    for name, size, fields in cases:
        for lines in (size // args.shrink, 10 * size // args.shrink):
            log = args.work / f"{name}-{lines}.log"
            write(log, flood(lines, **fields))
            state.unlink(missing_ok=True)
            options: list[str | Path] = ["--state", state] if "state" in name else []
            cost = run(args.binary, "--max-memory", "256MiB", "-q", "-o", args.work / "report.json", *options, log)
            print(f"{name}, {lines:,} lines: {cost}", flush=True)


def main() -> None:
    cases = {"year": year, "known": known, "memory": memory, "floods": floods}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("case", choices=cases)
    parser.add_argument("work", type=Path)
    parser.add_argument("--lines", type=int, default=143_000, help="a day, for the year")
    parser.add_argument("--peer", help="another build, for the year")
    parser.add_argument("--shrink", type=int, default=1, help="makes the floods so many times smaller")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    cases[args.case](args)


if __name__ == "__main__":
    main()
