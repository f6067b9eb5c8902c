"""Network namespaces that stand for machines. They have no names, so none outlives the test, and no way out."""

import os
import subprocess
from contextlib import contextmanager


@contextmanager
def _returning():
    origin = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
    try:
        yield
    finally:
        os.setns(origin, os.CLONE_NEWNET)
        os.close(origin)


class Namespace:
    def __init__(self, address):
        self.address = address
        with _returning():
            os.unshare(os.CLONE_NEWNET)
            self._descriptor = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
        self.ip("link set lo up")

    def close(self):
        os.close(self._descriptor)

    @contextmanager
    def entered(self):
        """Moves this thread in. The sockets, threads and processes that it makes meanwhile stay there."""
        with _returning():
            os.setns(self._descriptor, os.CLONE_NEWNET)
            yield

    def ip(self, command, descriptors=()):
        with self.entered():
            subprocess.run(["ip", *command.split()], check=True, pass_fds=descriptors)

    def join(self, other):
        """Links the two by a veth pair, whose ends are both called `cable`."""
        peer = f"peer name cable netns /proc/self/fd/{other._descriptor}"
        self.ip(f"link add name cable type veth {peer}", [other._descriptor])
        for end in (self, other):
            end.ip(f"address add {end.address}/30 dev cable")
            end.ip("link set cable up")
