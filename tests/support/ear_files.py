"""Prints a made-up CSV file in the layout of one of EAR's releases.

Every node draws 360 W for 1,000 s, which is 0.1 kWh, at 50 GB/s. Node N, counted from 1, does N times
--gflops. Loops come every 10 s. With --gpus, GPU 0 is 80% busy at 300 W and the others idle at 50 W.
"""

import argparse
import sys

Columns = list[tuple[str, str]]
COUNTERS = [f"{precision}OPS_{width}" for precision in ("SP", "DP") for width in ("SINGLE", "128", "256", "512")]
OLD_NAMES = {
    "STEPID": "STEP_ID", "USERID": "USER_ID", "JOBNAME": "APP_ID", "AVG_CPUFREQ_KHZ": "AVG.CPUFREQ",
    "AVG_IMCFREQ_KHZ": "AVG.IMCFREQ", "DEF_FREQ_KHZ": "DEF.FREQ", "TIME_SEC": "TIME", "ITER_TIME_SEC": "TIME",
    "MEM_GBS": "GBS", "PERC_MPI": "P.MPI", "DC_NODE_POWER_W": "DC-NODE-POWER", "DRAM_POWER_W": "DRAM-POWER",
    "PCK_POWER_W": "PCK-POWER", "LOOPID": "FIRST_EVENT", "LOOP_NEST_LEVEL": "LEVEL", "LOOP_SIZE": "SIZE",
}  # fmt: skip


def filler(names: list[str], value: str = "7") -> Columns:
    return [(name, value) for name in names]


def gpu_columns(options: argparse.Namespace, release: float) -> Columns:
    columns: Columns = []
    for gpu in range(2 if release < 4.2 else 8):
        present, busy = gpu < options.gpus, gpu == 0 and options.gpus > 0
        power = f"{(300 if busy else 50) * present:f}"
        values = [power, f"{1410000 * present}", f"{1593000 * present}", f"{80 * busy}", f"{30 * busy}"]
        if release >= 4.2:
            parts = ["POWER_W", "FREQ_KHZ", "MEM_FREQ_KHZ", "UTIL_PERC", "MEM_UTIL_PERC", "GFLOPS", "TEMP", "MEMTEMP"]
            names = [f"GPU{gpu}_{part}" for part in parts[: 5 if release < 5 else 6 if release < 5.1 else 8]]
            values += [f"{9000 * busy:f}", f"{40 * present}", "0"]
        elif options.kind == "apps":
            names = [f"GPU{gpu + 1}_{part}" for part in ("POWER", "FREQ", "MEM_FREQ", "UTIL", "MEM_UTIL")]
        else:
            names = [f"G{part}{gpu}" for part in ("POWER", "FREQ", "MEMFREQ", "UTIL", "MEMUTIL")]
        columns += list(zip(names, values, strict=False))
    return columns


def signature(options: argparse.Namespace, release: float) -> Columns:
    loops, on = options.kind == "loops", not options.off
    timed = on or release < 5.2
    gflops = "GFLOPS" if loops else "CPU_GFLOPS" if release >= 5.2 else "CPU-GFLOPS"
    columns = [("AVG_CPUFREQ_KHZ", "2400000"), ("AVG_IMCFREQ_KHZ", "1600000"), ("DEF_FREQ_KHZ", "2400000")]
    columns += [("ITER_TIME_SEC", "1.009202") if loops else ("TIME_SEC", f"{options.seconds * timed:f}")]
    columns += [("CPI", f"{0.5 * on:f}"), ("TPI", "0.217565"), ("MEM_GBS", f"{50 * on:f}"), ("IO_MBS", "0.000000")]
    columns += [("PERC_MPI", "0.000000"), ("DC_NODE_POWER_W", f"{360 * timed:f}"), ("DRAM_POWER_W", "20.000000")]
    columns += [("PCK_POWER_W", "250.000000"), *filler(["CYCLES", "INSTRUCTIONS"], "1555353771762")]
    columns += filler([f"STALLS_{n}" for n in range(3 * (release >= 6))])
    columns += [(gflops, "{gflops}"), *filler(["CPU_UTIL"] * (release >= 5.2), "9600")]
    columns += filler(["L1_MISSES", "L2_MISSES", "L3_MISSES"], "79235163870")
    columns += filler([f"CACHE_{n}" for n in range(17 * (release >= 6))]) + filler(COUNTERS, "645790")
    for socket in range(4 * (release >= 5.1)):
        columns += filler([f"TEMP{socket}"] + [f"CPU_POWER{socket}", f"DRAM_POWER{socket}"] * (release >= 6), "41")
    return columns + gpu_columns(options, release)


def layout(options: argparse.Namespace) -> Columns:
    release: float = options.release
    job, _, step = options.id.partition(".")
    ids = [("JOBID", job), ("STEPID", step or "0"), *filler(["APPID"] * (release >= 5), "3574")]
    node = [("NODENAME", "{node}")]
    if options.kind == "loops":
        columns = ids + node + signature(options, release) + filler(["LOOPID", "LOOP_NEST_LEVEL", "LOOP_SIZE"], "1")
        columns += [("TIMESTAMP", "{time}") if release >= 4.2 else ("ITERATIONS", "41")]
        columns += [("ELAPSED", "0"), ("DATE", "08-08-2025 09:03:56")] * (release >= 4.3)
    else:
        columns = (ids + node if release >= 5.2 else node + ids) + [("USERID", "ana"), ("JOBNAME", options.name)]
        columns += [("POLICY", " " if options.off else "monitoring"), *signature(options, release)]
        managed = [("NODEMGR_DC_NODE_POWER_W", f"{360 * options.off:f}"), ("NODEMGR_TIME_SEC", f"{1000 * options.off}")]
        columns += managed * (release >= 5.2)
    if release >= 4.1:
        return columns
    old = OLD_NAMES | ({"JOBID": "JID"} if options.kind == "loops" else {"JOBID": "JOB_ID", "NODENAME": "NODE_ID"})
    return [(old.get(name, name.replace("OPS_", "_")), value) for name, value in columns]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["apps", "loops"])
    parser.add_argument("release", type=float)
    parser.add_argument("id", help="JOB[.STEP]")
    for option, fallback in {"nodes": 1, "samples": 11, "gflops": 100, "gpus": 0, "seconds": 1000}.items():
        parser.add_argument(f"--{option}", type=int, default=fallback)
    parser.add_argument("--spike", type=int, help="the sample at which the first node does 50 times as much")
    parser.add_argument("--host", default="cn")
    parser.add_argument("--name", default="solver")
    parser.add_argument("--off", action="store_true", help="as without EAR's library")
    options = parser.parse_args()

    names, values = zip(*layout(options), strict=True)
    row = ";".join(values) + "\n"
    print(";".join(names))
    for sample in range(options.samples if options.kind == "loops" else 1):
        for node in range(1, options.nodes + 1):
            gflops = options.gflops * node * (not options.off) * (50 if (sample, node) == (options.spike, 1) else 1)
            sys.stdout.write(
                row.format(node=f"{options.host}{node}", gflops=f"{gflops:f}", time=1754636636 + 10 * sample)
            )


main()
