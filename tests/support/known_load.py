"""Uses a known amount of memory and CPU time, and prints the kernel's count of the latter.

Usage: known_load.py SHARED_MIB WORKERS OWN_MIB CPU_SECONDS SHORT_CHILDREN [GATE]

Forked workers share the first amount and have the second each. They hold it for a second, or until
the file GATE exists. One of them is orphaned, and the short children end between any two samples.
"""

import os
import resource
import sys
import time
from collections.abc import Callable


def burn(seconds: float) -> None:
    while time.process_time() < seconds:
        pass


def fork(work: Callable[[], object]) -> int:
    pid = os.fork()
    if pid == 0:
        work()
        os._exit(0)
    return pid


def main() -> None:
    shared_mib, workers, own_mib = map(int, sys.argv[1:4])
    seconds, children, gate = float(sys.argv[4]), int(sys.argv[5]), sys.argv[6:]
    shared = b"x" * (shared_mib << 20)
    spent, spend = os.pipe()

    def hold() -> None:
        own = b"y" * (own_mib << 20)
        burn(seconds / 2 / workers)
        print("holding", file=sys.stderr, flush=True)
        time.sleep(0 if gate else 1)
        while gate and not os.path.exists(gate[0]):
            time.sleep(0.05)
        del own

    def hold_as_orphan() -> None:
        hold()
        os.write(spend, str(time.process_time()).encode())

    held = [fork(hold) for _ in range(workers - 1)] + [fork(lambda: fork(hold_as_orphan))]
    os.close(spend)
    for _ in range(children):
        os.waitpid(fork(lambda: burn(seconds / 2 / children)), 0)
    for pid in held:
        os.waitpid(pid, 0)
    orphan_s = float(os.read(spent, 100))
    del shared
    reaped = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(orphan_s + time.process_time() + reaped.ru_utime + reaped.ru_stime, flush=True)
    os._exit(0)


main()
