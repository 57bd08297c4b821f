"""The traced script: script.py FOLDER SCENE. ctypes lets go of the GIL for each call."""

import ctypes
import sys
import threading

built, scene = sys.argv[1:]
agent = ctypes.CDLL(built + "/librecord_agent.so")


def line():
    return sys._getframe(1).f_lineno


def define(source, file):
    names = {"agent": agent}
    exec(compile(source, file, "exec"), names)  # noqa: S102
    return names["call"]


installed = define(
    "def call(line): list(map(lambda _: agent.agent_copy(line), [0]))",
    "/venv/site-packages/torch/cuda.py",
)


def frames():
    yield agent.agent_copy(line())


def work():
    for _ in range(300):
        agent.agent_copy(line())
        installed(line())
        next(frames())


def threads():
    workers = [threading.Thread(target=work) for _ in range(3)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()


def libraries():
    ctypes.CDLL(built + "/libopencv_core.so.406").framework_relay(60, line())
    ctypes.CDLL(built + "/first.so").first_relay(0, 0)


def only_installed():
    worker = threading.Thread(target=installed, args=(1,))
    worker.start()
    worker.join()


def names():
    for file in "\n%s\xe9.py", "\u20ac\udcff.py", "\U0001f600.py", "x" * 5000:
        define("def call(): agent.agent_copy(1)", file)()


def many_places():
    define("def call():\n" + " agent.agent_copy(1)\n" * 5000, "long.py")()


globals()[scene]()
