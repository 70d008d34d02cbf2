#!/usr/bin/env python3
"""Measure `slugwatch watch` on Linux, with a state.

    watch.py target/release/slugwatch delay WORK    from the second visitor's 404s to the alert
    watch.py target/release/slugwatch idle WORK     its share of a core while nothing is logged
    watch.py target/release/slugwatch rate WORK     whether it keeps up with 50,000 lines a second
    watch.py target/release/slugwatch memory WORK   its memory, over 60 replayed days
    watch.py target/release/slugwatch kills WORK    whether each line counts once, if it is killed

WORK is a folder for logs and states, which later runs use again.
"""

import argparse
import gzip
import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nights import BROWSER, run, simulate

DAY = 86_400
RATE = 50_000
STAMP = re.compile(rb"\[\d\d/\w{3}/\d{4}:[^]]+\]")


class Watch:
    def __init__(self, binary: str, folder: Path) -> None:
        command = [binary, "watch", "--format", "json", "--state", str(folder / "state.db"), str(folder / "logs")]
        self.child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def has_started(self) -> bool:
        return any("watching" in line for line in self.child.stderr or [])

    def alert(self, kind: str) -> str:
        alerts = (json.loads(line) for line in self.child.stdout or [])
        return next(str(alert["summary"]) for alert in alerts if alert["kind"] == kind)

    def seconds(self) -> float:
        """Of processor time."""
        fields = Path(f"/proc/{self.child.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self) -> int:
        return int(Path(f"/proc/{self.child.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") // 10**6

    def wait_until_idle(self) -> None:
        before = -1.0
        while self.seconds() - before > 0.03:
            before = self.seconds()
            time.sleep(1.3)


@contextmanager
def watching(binary: str, folder: Path) -> Iterator[Watch]:
    watch = Watch(binary, folder)
    try:
        if not watch.has_started():
            sys.exit("watch did not start")
        yield watch
    finally:
        watch.child.terminate()
        watch.child.communicate()


def fresh(work: Path) -> Path:
    folder = work / "watched"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "logs").mkdir(parents=True)
    return folder


def append(folder: Path, text: bytes, name: str = "access.log") -> None:
    with (folder / "logs" / name).open("ab") as log:
        log.write(text)


def stamp(when: float) -> bytes:
    return time.strftime("[%d/%b/%Y:%H:%M:%S +0000]", time.gmtime(when)).encode()


def visit(when: float, client: int, page: int, status: int) -> bytes:
    address, request = f"198.18.{client // 250 % 250}.{1 + client % 250}", f"GET /handbook/part-{page} HTTP/1.1"
    return f'{address} - - {stamp(when).decode()} "{request}" {status} {900 + page} "-" "{BROWSER}"\n'.encode()


def quiet_days(folder: Path) -> None:
    now = time.time()
    append(folder, b"".join(visit(now - 3 * DAY + 20 * at, at, at % 80, 200) for at in range(3 * DAY // 20)))


def break_pages(folder: Path) -> None:
    append(folder, b"".join(visit(time.time(), client, page, 404) for client in (1, 2) for page in range(30)))


def days(work: Path, count: int) -> list[Path]:
    """Of 143,000 lines each, the oldest first."""
    return simulate(work / f"{count}-days", "--days", str(count), "--lines", str(count * 143_000))


def requests(binary: str, *inputs: str | Path) -> int:
    report = subprocess.run([binary, "-q", "--format", "json", *inputs], capture_output=True, check=True)
    return int(json.loads(report.stdout)["input"]["requests"])


def delay(binary: str, work: Path) -> None:
    folder = fresh(work)
    quiet_days(folder)
    with watching(binary, folder) as watch:
        break_pages(folder)
        start = time.monotonic()
        print(f"{watch.alert('not-found')}: after {time.monotonic() - start:.1f} s")


def idle(binary: str, work: Path) -> None:
    folder = fresh(work)
    for log in days(work, 60)[:28]:
        shutil.copy(log, folder / "logs")
    with watching(binary, folder) as watch:
        watch.wait_until_idle()
        before = watch.seconds()
        time.sleep(60)
        print(f"idle, with 28 logs: {(watch.seconds() - before) / 60:.2%} of a core")
        before = watch.seconds()
        for client in range(60):
            append(folder, visit(time.time(), client, 1, 200))
            time.sleep(1)
        print(f"with a line a second: {(watch.seconds() - before) / 60:.2%} of a core")


def rate(binary: str, work: Path) -> None:
    folder, seconds = fresh(work), 60
    lines = gzip.decompress(days(work, 60)[0].read_bytes()).splitlines(keepends=True)
    parts = [STAMP.sub(b"\0", b"".join(lines[at : at + RATE])) for at in (0, RATE)]
    quiet_days(folder)
    with watching(binary, folder) as watch:
        before, start = watch.seconds(), time.monotonic()
        for second in range(seconds):
            append(folder, parts[second % 2].replace(b"\0", stamp(time.time())))
            time.sleep(max(0, start + second + 1 - time.monotonic()))
        used, written = watch.seconds() - before, time.monotonic()
        break_pages(folder)
        watch.alert("not-found")
        print(f"{seconds * RATE / (written - start):,.0f} lines a second take {used / seconds:.0%} of a core")
        print(f"pages that broke right after them were told in {time.monotonic() - written:.1f} s")
    print(f"the report on the same lines takes {run(binary, '-q', folder / 'logs')[0] / seconds:.0%} of that minute")


def memory(binary: str, work: Path) -> None:
    folder = fresh(work)
    with watching(binary, folder) as watch:
        for day, log in enumerate(days(work, 60), 1):
            append(folder, gzip.decompress(log.read_bytes()), f"access.log-{day}")
            (folder / "logs" / f"access.log-{day - 7}").unlink(missing_ok=True)
            watch.wait_until_idle()
            if day % 5 == 0:
                print(f"day {day}: {watch.megabytes()} MB", flush=True)


def kills(binary: str, work: Path) -> None:
    folder, rng, rounds = fresh(work), random.Random(1), 40
    text = b"".join(gzip.decompress(log.read_bytes()) for log in days(work, 60)[:4])
    cuts = [0, *sorted(rng.sample(range(len(text)), 2 * rounds - 1)), len(text)]
    for turn in range(rounds):
        watch = Watch(binary, folder)
        for at in (2 * turn, 2 * turn + 1):
            append(folder, text[cuts[at] : cuts[at + 1]])
            time.sleep(rng.uniform(0, 1.5))
        watch.child.kill()
        watch.child.communicate()
    with watching(binary, folder):
        pass
    stored, logged = requests(binary, "--state", folder / "state.db"), requests(binary, folder / "logs")
    print(f"after {rounds} kills, the state has {stored:,} of {logged:,} requests")
    sys.exit(stored != logged)


def main() -> None:
    cases = {case.__name__: case for case in (delay, idle, rate, memory, kills)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("case", choices=cases)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    cases[args.case](args.binary, args.work)


if __name__ == "__main__":
    main()
