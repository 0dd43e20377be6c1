"""A pool of worker processes, in which one that dies costs at most the document that killed it.

A worker is a plain child process, which exchanges pickles with its parent through its standard
streams. The usual pools are all built on multiprocessing, which may not start a process from a
Dask worker, because that is a daemon. Most of them also import the caller's script in each worker.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from patternner.errors import PatternnerError

if TYPE_CHECKING:
    from concurrent.futures import Future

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
    """Processes that each hold a job, such as an open book, on which functions can be called."""

    def __init__(self, make: Callable[[], Job], count: int, scratch: str | None = None) -> None:
        """Start `count` workers, which each `make` their job at once. With a count of 0, the job
        is made and used in this process.

        Workers are killed when the pool closes, so their temporary files go in a folder that the
        pool removes. It is made in `scratch`.
        """
        self._local_job = None if count else make()
        self._workers = list[_Worker]()
        if count:  # a run in one process starts sooner without these
            from concurrent.futures import ThreadPoolExecutor
            from tempfile import TemporaryDirectory

            self._threads = ThreadPoolExecutor(count)
            self._scratch = TemporaryDirectory(prefix="patternner-", dir=scratch)
            pickled_make = pickle.dumps(make, pickle.HIGHEST_PROTOCOL)
            self._workers += (_Worker(pickled_make, self._scratch.name) for _ in range(count))
        self._idle = SimpleQueue[_Worker]()
        for worker in self._workers:
            self._idle.put(worker)

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """`function(job, *arguments)` in the next free worker. Any thread may call this."""
        if not self._workers:
            return function(self._local_job, *arguments)
        worker = self._idle.get()
        try:
            return worker.call(function, *arguments)
        finally:
            self._idle.put(worker)

    def agree(self, describe: Callable[[Job], Result]) -> Result:
        """Make all workers hold the same job, and describe it. Call this before any work.

        Jobs can differ if their files change while they are made. A worker whose job has another
        description than the first one's gets a copy of that, and so does any that starts again.
        """
        if not self._workers:
            return self.call(describe)
        description, pickled_job = self.call(_describe_and_pickle, describe)
        pickled_make = pickle.dumps(partial(pickle.loads, pickled_job))
        for worker in self._workers:
            worker.pickled_make = pickled_make
            with suppress(Exception):  # it may have met files that were half changed
                if worker.call(describe) == description:
                    continue
            worker.stop()
        return description

    def in_order(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """`map`, for work that uses `call`. It reads only as far ahead as keeps all busy."""
        if not self._workers:
            yield from map(work, items)
            return
        waiting: deque[Future[Result]] = deque()
        for item in items:
            waiting.append(self._threads.submit(work, item))
            while len(waiting) > 2 * len(self._workers) or (waiting and waiting[0].done()):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        if self._workers:
            self._threads.shutdown(cancel_futures=True)
            self._scratch.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _describe_and_pickle(job: Job, describe: Callable[[Job], Result]) -> tuple[Result, bytes]:
    return describe(job), pickle.dumps(job)


def isolate_failures(
    work: Callable[[Sequence[Item]], Iterable[Result]],
    items: Sequence[Item],
    fault: type[Exception],
    give_up: Callable[[Item, Exception], Result],
) -> list[Result]:
    """The results of `work` on a batch. If it raises `fault`, the halves are tried apart, down to
    single items. For an item that still fails, the result is that of `give_up`."""
    with suppress(fault):
        return list(work(items)) if items else []
    if len(items) == 1:
        try:  # once more, since one death may be bad luck
            return list(work(items))
        except fault as error:
            return [give_up(items[0], error)]
    halves = items[: len(items) // 2], items[len(items) // 2 :]
    return [result for half in halves for result in isolate_failures(work, half, fault, give_up)]


class _Worker:
    """One process. After its death, the next call starts it again."""

    _process: subprocess.Popen
    _has_job: bool

    def __init__(self, pickled_make: bytes, scratch: str) -> None:
        self.pickled_make, self._scratch = pickled_make, scratch
        self._is_closed, self._lock = False, threading.Lock()
        self._start()

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        for _ in range(2):
            with suppress(WorkerDied):
                self._wait_for_job()
                break
        else:
            raise PatternnerError(
                "a worker process died as it started. Use fewer --jobs if memory is short."
            )
        self._send((function, arguments))
        return self._receive()

    def stop(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:
            pass  # which closes its pipes and waits for it

    def close(self) -> None:
        """Stop for good, though another thread may be in the middle of a call."""
        with self._lock:
            self._is_closed = True
        self.stop()

    def _wait_for_job(self) -> None:
        with self._lock:
            if self._is_closed:
                raise PatternnerError("the workers were stopped.")
            if self._process.returncode is not None:
                self._start()
        if not self._has_job:
            self._receive()
            self._has_job = True

    def _start(self) -> None:
        self._has_job = False
        paths = {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": self._scratch}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _SERVE],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Each worker is meant for one core, and idle BLAS threads spin on the others.
            env={"OMP_NUM_THREADS": "1", **os.environ, **paths},
        )
        self._send(self.pickled_make)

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
            self.stop()
            raise WorkerDied from None
        if error:
            if not self._has_job:
                self.stop()
            raise error
        return result


def serve() -> None:
    """A worker's main function: make the job, and then answer calls until the parent is gone."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that a stray print is not taken for an answer
    gc.set_threshold(200_000)  # books and batches are many small objects with no cycles
    job = None

    def make_job(pickled_make: bytes) -> None:
        nonlocal job
        job = pickle.loads(pickled_make)()

    def answer(function: Callable[..., object], *arguments: object) -> None:
        try:
            data = pickle.dumps((function(*arguments), None), pickle.HIGHEST_PROTOCOL)
        except Exception as error:
            data = pickle.dumps((None, error))
        answers.write(data)
        answers.flush()

    with suppress(EOFError, OSError, pickle.UnpicklingError):  # the parent's end closes the pipes
        answer(make_job, pickle.load(sys.stdin.buffer))
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            answer(function, job, *arguments)
    os._exit(0)
