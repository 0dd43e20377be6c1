"""Work in several processes, in order, so that a worker that dies costs one document.

A worker is a plain child process that is spoken to through its standard streams. Unlike one from
multiprocessing, it does not import the caller's script, and a Dask worker may start it.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any, Generic, Self, TypeVar

from patternner.errors import PatternnerError

Job = TypeVar("Job")
Item = TypeVar("Item")
Result = TypeVar("Result")

# Ctrl-C reaches the whole process group, and it is for the parent to answer.
_SERVE = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "from patternner.workers import serve; serve()"
)


class WorkerDied(PatternnerError):
    def __str__(self) -> str:
        return (
            "the process that worked on it died. "
            "If it is very long, split it, or use fewer --jobs to leave it more memory."
        )


class Pool(Generic[Job]):
    """Processes that each `make` a job once, and start on that at once. With a `count` of 0, the
    job is made and used in this process."""

    def __init__(self, make: Callable[[], Job], count: int, scratch: str | None = None) -> None:
        """Workers are killed when they are dismissed, so their temporary files go in a folder
        that the pool removes. It is made in `scratch`."""
        self._job = None if count else make()
        self._workers = list[_Worker]()
        if count:
            self._scratch = TemporaryDirectory(prefix="patternner-", dir=scratch)
            order = pickle.dumps(make, pickle.HIGHEST_PROTOCOL)
            self._workers += (_Worker(order, self._scratch.name) for _ in range(count))
        self._idle = SimpleQueue[_Worker]()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(count or 1)

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """`function(job, *arguments)` in the next free worker. Any thread may call this."""
        if not self._workers:
            return function(self._job, *arguments)
        worker = self._idle.get()
        try:
            return worker.call(function, arguments)
        finally:
            self._idle.put(worker)

    def pin(self, identify: Callable[[Job], str]) -> None:
        """From now on, every worker has the job that one of them has now. One that has made
        another, or that is started again, gets a copy."""
        if self._workers:
            identity, order = self.call(_with_copy, identify)
            for worker in self._workers:
                worker.pin(order, identify, identity)

    def in_order(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """`map`, for work that uses `call`. It reads only as far ahead as keeps all busy."""
        if not self._workers:
            yield from map(work, items)
            return
        waiting = deque[Future[Result]]()
        for item in items:
            waiting.append(self._threads.submit(work, item))
            while len(waiting) > 2 * len(self._workers) or (waiting and waiting[0].done()):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()

    def close(self) -> None:
        for worker in self._workers:
            worker.dismiss()
        self._threads.shutdown(cancel_futures=True)
        if self._workers:
            self._scratch.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _with_copy(job: Job, identify: Callable[[Job], str]) -> tuple[str, bytes]:
    return identify(job), pickle.dumps(partial(pickle.loads, pickle.dumps(job)))


def salvaged(
    work: Callable[[Sequence[Item]], Iterable[Result]],
    items: Sequence[Item],
    fault: type[Exception],
    give_up: Callable[[Item, Exception], Result],
) -> list[Result]:
    """The results of `work`. After a `fault`, the halves are tried apart, down to single items."""
    with suppress(fault):
        return list(work(items)) if items else []
    if len(items) == 1:
        try:  # once more, since one death may be bad luck
            return list(work(items))
        except fault as error:
            return [give_up(items[0], error)]
    halves = items[: len(items) // 2], items[len(items) // 2 :]
    return [result for half in halves for result in salvaged(work, half, fault, give_up)]


def left_out(name: str, error: Exception) -> str:
    is_plain = isinstance(error, PatternnerError)
    return f"document {name!r} was left out: {error if is_plain else repr(error)}"


class _Worker:
    """One process, which is started again when it is needed after its death."""

    _process: subprocess.Popen
    _is_ready: bool

    def __init__(self, order: bytes, scratch: str) -> None:
        self._order, self._is_dismissed, self._lock = order, False, threading.Lock()
        self._scratch = scratch
        self._expected: tuple[Callable[[Any], str], str] | None = None
        self._start()

    def pin(self, order: bytes, identify: Callable[[Any], str], identity: str) -> None:
        self._order, self._expected = order, (identify, identity)

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        if self._expected:
            (identify, identity), self._expected, found = self._expected, None, None
            with suppress(Exception):  # it may have met files that were half changed
                found = self.call(identify, ())
            if found != identity:
                self._stop()
        try:
            self._get_ready()
        except WorkerDied:
            try:
                self._get_ready()
            except WorkerDied:
                raise PatternnerError(
                    "a worker process died as it started. Use fewer --jobs if memory is short."
                ) from None
        self._send((function, arguments))
        return self._receive()

    def _get_ready(self) -> None:
        with self._lock:
            if self._is_dismissed:
                raise PatternnerError("the workers were stopped.")
            if self._process.returncode is not None:
                self._start()
        if not self._is_ready:
            self._receive()
            self._is_ready = True

    def _start(self) -> None:
        self._is_ready = False
        paths = {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": self._scratch}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _SERVE],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Each worker is meant for one core, and idle BLAS threads spin on the others.
            env={"OMP_NUM_THREADS": "1", **os.environ, **paths},
        )
        self._send(self._order)

    def _send(self, message: object) -> None:
        assert self._process.stdin
        with suppress(OSError):  # a death shows when the answer is read
            self._process.stdin.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
            self._process.stdin.flush()

    def _receive(self) -> Any:
        assert self._process.stdout
        try:
            result, error = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            self._stop()
            raise WorkerDied from None
        if error:
            if not self._is_ready:
                self._stop()
            raise error
        return result

    def _stop(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:
            pass  # which closes its pipes and waits for it

    def dismiss(self) -> None:
        with self._lock:
            self._is_dismissed = True
        self._stop()


def serve() -> None:
    """A worker's life. It ends when its parent does, since that closes the pipes."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that a stray print is not taken for an answer
    gc.set_threshold(200_000)  # books and batches are many small objects with no cycles
    jobs = []

    def answer(work: Callable[..., object], *arguments: object) -> None:
        try:
            data = pickle.dumps((work(*arguments), None), pickle.HIGHEST_PROTOCOL)
        except Exception as error:
            data = pickle.dumps((None, error))
        answers.write(data)
        answers.flush()

    with suppress(EOFError, OSError, pickle.UnpicklingError):
        answer(lambda order: jobs.append(pickle.loads(order)()), pickle.load(sys.stdin.buffer))
        while jobs:
            function, arguments = pickle.load(sys.stdin.buffer)
            answer(function, jobs[0], *arguments)
    os._exit(0)
