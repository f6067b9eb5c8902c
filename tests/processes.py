import subprocess
import sys
import time
from contextlib import suppress

import psutil


class Termtide:
    """The real command, as a process."""

    def __init__(self, folder, arguments, log):
        self.log = log
        program = [sys.executable, "-c", "from api.cli.main import main; main()"]
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [*program, "--workspace", folder, *arguments], stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )

    @property
    def output(self):
        return self.log.read_text()

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def child(self, program):
        [child] = [child for child in self.children() if program in " ".join(child.cmdline())]
        return child

    def until(self, condition, seconds=240, pause=0.1, *, may_end=False):
        deadline = time.monotonic() + seconds
        while True:
            ended = not may_end and self.process.poll() is not None
            if found := condition():
                return found
            assert not ended, self.output
            assert time.monotonic() < deadline, self.output
            time.sleep(pause)

    def says(self, text):
        self.until(lambda: text in self.output)

    def exit_code(self):
        return self.process.wait(120)

    def survivors(self, stop):
        children = self.children()
        assert children
        self.process.send_signal(stop)
        self.exit_code()
        deadline = time.monotonic() + 10
        while (alive := [child for child in children if runs(child)]) and time.monotonic() < deadline:
            time.sleep(0.1)
        return alive


def runs(process):
    # In a container, nothing may reap an orphan.
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
