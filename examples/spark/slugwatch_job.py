"""Reads an archive of access logs into one slugwatch state, on a Spark cluster.

    spark-submit slugwatch_job.py --work /shared/tmp -o /shared/state.db /shared/logs

Files, not lines, are spread over the executors, which need the slugwatch binary and the same view
of the logs and of the work folder. Every attempt of a task writes a state under a new name, and
only the names that Spark accepts are merged, so a task that is retried never counts twice.
"""

import argparse
import shutil
import subprocess
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from pyspark import SparkContext

# Keeps a command line well within the system's limit.
MAX_FILES_PER_TASK = 200
# A shard must not prune by its own newest request.
KEEP_ALL_DAYS = "100000"


def shared(state: str, work: str) -> str:
    """Lets those read a state who may read the work folder. Executors may run as other users."""
    Path(state).chmod(Path(work).stat().st_mode & 0o644)
    return state


def read(command: list[str], work: str, paths: Iterable[str]) -> Iterator[str]:
    """Yields the state of these files, unless none of them is an access log."""
    files = list(paths)
    if not files:
        return
    state = f"{work}/{uuid.uuid4()}.db"
    options = ["--state", state, "--keep-days", KEEP_ALL_DAYS, "--format", "prometheus"]
    run = subprocess.run([*command, *options, *files], capture_output=True, text=True, check=False)
    if run.returncode == 0:
        yield shared(state, work)
    elif not only_error_logs(run.stderr, len(files)):
        raise RuntimeError(f"slugwatch exited with {run.returncode}: {run.stderr}")


def only_error_logs(message: str, count: int) -> bool:
    """Whether each file was found to be empty or an error log, which is no failure."""
    lines = message.splitlines()
    return sum(line.endswith((": an error log", ": it is empty")) for line in lines) == count


def merge(binary: str, work: str, one: str, other: str) -> str:
    """Fails if the two have read the same log, as `access.log.1` and its `.gz` are."""
    state = f"{work}/{uuid.uuid4()}.db"
    subprocess.run([binary, "merge", "-o", state, one, other], check=True)
    return shared(state, work)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="log files or folders")
    parser.add_argument("-o", "--output", required=True, help="the state to write")
    parser.add_argument("--work", required=True, type=Path, help="a folder that all can write to")
    parser.add_argument("--binary", default="slugwatch")
    parser.add_argument("--config", type=Path, help="a slugwatch config")
    args = parser.parse_args()

    found = (file for path in args.paths for file in (path.rglob("*") if path.is_dir() else [path]))
    files = sorted(str(file.absolute()) for file in found if not file.is_dir())
    command = [args.binary, *(["--config", str(args.config.absolute())] if args.config else [])]
    args.work.mkdir(parents=True, exist_ok=True)
    with (
        SparkContext(appName="slugwatch") as spark,
        tempfile.TemporaryDirectory(dir=args.work.absolute()) as work,
    ):
        # A temporary folder is its maker's alone.
        shutil.copymode(args.work, work)
        tasks = max(2 * spark.defaultParallelism, len(files) // MAX_FILES_PER_TASK + 1)
        states = spark.parallelize(files, tasks).mapPartitions(partial(read, command, work))
        merged = states.treeReduce(partial(merge, args.binary, work), depth=3)
        subprocess.run([args.binary, "merge", "-o", args.output, merged], check=True)


if __name__ == "__main__":
    main()
