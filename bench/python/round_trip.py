"""Times a 1080p NumPy frame to a PyTorch or CuPy result and back. Prints JSON.

docs/python.md describes the workloads and the ways.
"""

import argparse
import importlib
import json
import random
import statistics
import sys
import time
from typing import Any

import numpy
from ways import all_ways
from workloads import WORKLOADS, Workload

import zcbuf

SHAPE = (1080, 1920, 3)
FRAMES = 3
FEWEST_ROUNDS = 9
TIMED_FRAMES_A_TURN = 4


def race(device: zcbuf.Device, workload: Workload, seconds: float) -> list[dict[str, Any]]:
    """Each round gives every way a turn, in a new order. No way gets one frame twice in a row."""
    generator = numpy.random.default_rng(1)
    frames = [generator.integers(0, 256, SHAPE, numpy.uint8) for _ in range(FRAMES)]
    results = [workload.reference(frame) for frame in frames]
    ways = all_ways(device, workload, frames[0], results[0])
    frames_done = dict.fromkeys(ways, 0)
    times: dict[tuple[str, str], list[int]] = {
        (way, setting): [] for way in ways for setting in workload.settings
    }
    order = list(times)
    shuffler = random.Random(1)

    def run_frame(way: str, setting: str) -> int:
        frames_done[way] += 1
        index = frames_done[way] % FRAMES
        try:
            return ways[way].frame(workload.settings[setting], frames[index], results[index])
        except Exception as error:
            raise RuntimeError(f"{workload.name} failed by the way {way}") from error

    def run_round() -> None:
        shuffler.shuffle(order)
        for key in order:
            # Untimed, so that no timed frame follows another way's.
            run_frame(*key)
            times[key].extend(run_frame(*key) for _ in range(TIMED_FRAMES_A_TURN))

    run_round()
    for warming in times.values():
        warming.clear()
    deadline = time.monotonic() + seconds
    rounds = 0
    while rounds < FEWEST_ROUNDS or time.monotonic() < deadline:
        run_round()
        rounds += 1

    medians = {key: statistics.median(all) / 1000 for key, all in times.items()}
    best = {way: min((medians[way, each], each) for each in workload.settings) for way in ways}
    return [
        {
            "workload": workload.name,
            "way": way,
            "methods": ways[way].methods,
            "setting": setting,
            "rounds": rounds,
            "median_us": round(median, 1),
            "speed_over_pageable": round(best["pageable"][0] / median, 3),
            "speed_over_pinned": round(best["pinned"][0] / median, 3),
        }
        for way, (median, setting) in best.items()
    ]


def blocks_alone_us(device: zcbuf.Device, framework: str) -> float:
    """One GPU block over two shared buffers, with no work in it and no wait."""
    access = importlib.import_module(f"zcbuf.{framework}").access
    source, target = (device.empty(64, "uint8", policy="must-share") for _ in range(2))
    times = []
    for _ in range(1000):
        start = time.perf_counter_ns()
        with access(source.read(), target.overwrite()):
            pass
        times.append(time.perf_counter_ns() - start)
        with target.read():
            pass
    return statistics.median(times) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workload", choices=WORKLOADS, action="append", help="by default all")
    parser.add_argument("--seconds", type=float, default=5, help="for each workload")
    arguments = parser.parse_args()

    device = zcbuf.Device("cuda:0")
    rows: list[dict[str, Any]] = []
    frameworks = {}
    for name in arguments.workload or WORKLOADS:
        workload = WORKLOADS[name]()
        for row in race(device, workload, arguments.seconds):
            rows.append(row)
            print(*row.values(), sep="\t", file=sys.stderr)
        frameworks[workload.framework] = {
            "version": importlib.import_module(workload.framework).__version__,
            "empty_block_us": blocks_alone_us(device, workload.framework),
        }
    report = {"schema": 1, "device": device.info.name, "frameworks": frameworks, "results": rows}
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
