"""A real scheduler and real workers, on loopback."""

import hashlib
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

import patternner
from tests.examples import contents

distributed = pytest.importorskip("distributed")
pytest.importorskip("pyarrow")

LOOPBACK = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
SHARDS = "annotate shards --model book --grammar rules/main.rules --map loc=place"
# A worker that loads this stops for good in the middle of its first shard.
STALL = """
import pathlib, time
from patternner.runs.stream import AnnotationRun

def stall(*_):
    pathlib.Path("stalled").touch()
    time.sleep(600)

AnnotationRun.require_documents = stall
"""


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@pytest.fixture
def dask(tmp_path):
    """Start a dask command in a folder of its own, which has no book."""
    (tmp_path / "machine").mkdir()
    root = Path(patternner.__file__).parent.parent
    search_path = os.pathsep.join([str(root), *filter(None, [os.getenv("PYTHONPATH")])])
    with ExitStack() as stack:

        def start(command):
            environment = os.environ | {"PYTHONPATH": search_path, "DASK_TEMPORARY_DIRECTORY": "."}
            arguments = [sys.executable, "-m", "dask", *f"{command} {LOOPBACK}".split()]
            process = subprocess.Popen(arguments, cwd=tmp_path / "machine", env=environment)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


def start_scheduler(dask):
    dask("scheduler --port 0 --scheduler-file scheduler.json")
    file = Path("machine/scheduler.json")
    wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
    return json.loads(file.read_text())["address"]


@pytest.fixture
def shards(run, write):
    write('include "../more/times.rules"', "rules/main.rules")
    write('<time> "Soon" </time>', "more/times.rules")
    for shard in "abc":
        records = [{"text": f"Soon, Mia Dunn flew to Bern. {shard}", "n": n} for n in range(5)]
        write("\n".join(map(json.dumps, records)) + "\n{" * (shard == "b"), f"shards/{shard}.jsonl")
    run("convert shards/a.jsonl --to parquet --out shards/deep/d.parquet")
    return {"a": "a.jsonl", "b": "b.jsonl", "c": "c.jsonl", "deep/d": "deep/d.parquet"}


def test_a_cluster_survives_a_killed_worker_and_resumes(run, shards, dask):
    expected = {
        name: run(SHARDS.replace("shards", f"shards/{file}")).out for name, file in shards.items()
    }
    Path("machine/stall.py").write_text(STALL)
    address = start_scheduler(dask)
    worker = f"worker {address} --nthreads 1 --no-nanny"
    doomed = dask(f"{worker} --preload stall.py")

    def kill_and_replace():
        wait_for(Path("machine/stalled").exists)
        for folder in ("book", "more"):  # so a late worker has them only from the scheduler
            shutil.move(folder, f"{folder}-away")
        dask(worker)
        doomed.kill()

    killer = threading.Thread(target=kill_and_replace)
    killer.start()
    command = f"{SHARDS} --scheduler {address} --out out"
    ran = run(command)
    killer.join()
    for folder in ("book", "more"):
        shutil.move(f"{folder}-away", folder)
    assert (ran.status, ran.err.count("b.jsonl:6:")) == (1, 1)
    assert "20 done, 0 skipped, 1 failed" in ran.err
    assert {name: Path(f"out/{name}.jsonl").read_text() for name in shards} == expected
    assert all(kind in expected["a"] for kind in ('"time"', '"place"', '"pers"'))
    assert not list(Path("out").rglob("*.tmp"))

    assert "Add --resume" in run(command).err
    assert "because --to changed" in run(f"{command} --resume --to parquet").err
    whole, untouched = contents(Path("out")), Path("out/b.jsonl").stat().st_ino
    Path("out/c.jsonl").unlink()
    resumed = run(f"{command} --resume")
    assert "after 3 of 4 shards" in resumed.err and "b.jsonl:6" in resumed.err
    first, second = map(json.loads, Path("out/_patternner.runs").read_text().splitlines())
    assert first["sha256"] == second["sha256"] and len(first["sha256"]) == 4
    Path("out/_patternner.runs").write_text(json.dumps(first) + "\n")
    assert (contents(Path("out")), Path("out/b.jsonl").stat().st_ino) == (whole, untouched)

    run(f"{SHARDS} --scheduler {address} --out tables --to parquet")
    assert list(patternner.read("tables")) == list(patternner.read("out"))
    assert not list(Path("machine").rglob("*.rules"))


def test_a_cluster_needs_no_shared_disk(run, shards, dask, bucket):
    expected = {
        f"{name}.jsonl": run(SHARDS.replace("shards", f"shards/{file}")).out.encode()
        for name, file in shards.items()
    }
    bucket.put("shards")
    shutil.rmtree("shards")
    address = start_scheduler(dask)
    dask(f"worker {address} --nthreads 2 --no-nanny")
    command = SHARDS.replace("shards", f"{bucket}/shards")
    command += f" --scheduler {address} --out {bucket}/out"
    ran = run(command)
    assert ran.status == 1 and f"{bucket}/shards/b.jsonl:6:" in ran.err
    assert expected.items() <= bucket.contents("out").items()

    assert "Add --resume" in run(command).err
    bucket.delete("out/c.jsonl")
    resumed = run(f"{command} --resume")
    assert "after 3 of 4 shards" in resumed.err and "20 done, 0 skipped, 1 failed" in resumed.err
    written = bucket.contents("out")
    assert expected.items() <= written.items()
    checksums = {name: hashlib.sha256(data).hexdigest() for name, data in expected.items()}
    records = map(json.loads, written["_patternner.runs"].splitlines())
    assert [record["sha256"] for record in records] == [checksums] * 2

    run(command.replace("/out", "/tables") + " --to parquet")
    assert list(patternner.read(f"{bucket}/tables")) == list(patternner.read(f"{bucket}/out"))
    bucket.write("shards/a.jsonl", bucket.contents("shards")["a.jsonl"].replace(b"Mia", b"Ida"))
    assert "because the input changed" in run(f"{command} --resume").err


def test_a_scheduler_that_does_not_answer_is_named(run):
    import dask

    with socket.socket() as silent, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        silent.bind(("127.0.0.1", 0))  # and does not listen
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        ran = run(f"annotate new.txt --model book --scheduler {address} --out out")
    assert ran.status == 2 and f"no Dask scheduler answers at {address}" in ran.err
    assert not Path("out").exists()
