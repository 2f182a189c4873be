"""Starts one process a device on this machine.

Lightning's own launcher runs the command line again in each process, which repeats a whole sweep.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from multiprocessing.queues import SimpleQueue

import torch
from lightning.fabric.plugins.environments.lightning import find_free_network_port
from torch.multiprocessing.spawn import ProcessException, start_processes

from dartlit.errors import DartlitError


def launch(work: Callable[[], None], processes: int) -> None:
    """Returns when all have finished. If one fails, or this process is stopped, all are ended."""
    environment = {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(find_free_network_port()),
        "WORLD_SIZE": str(processes),
        "LOCAL_WORLD_SIZE": str(processes),
    }
    if sys.platform == "linux":
        environment["GLOO_SOCKET_IFNAME"] = "lo"
    threads = max(1, torch.get_num_threads() // processes)
    errors: SimpleQueue[DartlitError] = multiprocessing.get_context("spawn").SimpleQueue()
    ranks = start_processes(_run_rank, (work, environment, threads, errors), processes, join=False)
    try:
        while not ranks.join():
            pass
    except ProcessException as failure:
        if not errors.empty():
            raise errors.get() from failure
        raise DartlitError(f"a training process failed: {failure}") from failure
    finally:
        for process in ranks.processes:
            process.kill()
            process.join()


def _run_rank(
    rank: int,
    work: Callable[[], None],
    environment: dict[str, str],
    threads: int,
    errors: "SimpleQueue[DartlitError]",
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    os.environ.update(environment, RANK=str(rank), LOCAL_RANK=str(rank))
    torch.set_num_threads(threads)
    try:
        work()
    except DartlitError as error:
        errors.put(error)
        sys.exit(1)


def _exit_with_parent() -> None:
    """An orphan would go on writing into a folder that is being resumed."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
