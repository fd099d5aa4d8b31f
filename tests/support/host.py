"""A throw-away copy of this machine, with Debian's mail servers in it and only a loopback network.

Inside `private_host`, the calling thread and all that it starts may add users, write to /etc and
listen on port 25, so the shipped recipes run unchanged. The machine itself sees none of it.
"""

import contextlib
import ctypes
import os
from pathlib import Path

from .needs import need
from .programs import IS_ROOT, SOURCE, run

SERVERS = Path(os.environ.get("HAMSIFT_SERVERS", SOURCE / "build/servers")).resolve()
HOSTNAME = "mx.example.org"

NAMESPACES = {"mnt": 0x20000, "uts": 0x4000000, "net": 0x40000000}
CLONE_FS = 0x200

# What this machine may hold of its own mail, settings and running services.
HIDDEN = ("run", "srv", "var/log", "var/mail", "var/spool", "var/lib/postfix", "var/lib/dovecot",
          "var/lib/hamsift", "etc/postfix", "etc/dovecot", "etc/mail", "etc/hamsift",
          "usr/local/bin", "usr/local/sbin")

libc = ctypes.CDLL(None, use_errno=True)


def check(result):
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def mount(*arguments):
    run("mount", "--no-mtab", *arguments)


@contextlib.contextmanager
def new_namespaces():
    """Also restores the root and the working folder."""
    paths = [f"/proc/thread-self/ns/{name}" for name in NAMESPACES] + ["/", "."]
    *namespaces, root, cwd = descriptors = [os.open(path, os.O_RDONLY) for path in paths]
    with contextlib.ExitStack() as opened:
        for descriptor in descriptors:
            opened.callback(os.close, descriptor)
        need(libc.unshare(sum(NAMESPACES.values())) == 0,
             "needs to make namespaces, which a container allows only when privileged")
        try:
            # This fails inside a chroot, where a new mount may show outside until it is undone.
            run("mount", "--make-rprivate", "/", status=None)
            yield
        finally:
            check(libc.unshare(CLONE_FS))
            for descriptor in namespaces:
                check(libc.setns(descriptor, 0))
            os.fchdir(root)
            os.chroot(".")
            os.fchdir(cwd)


def build_root(folder, with_servers):
    """Makes folder/root: this machine, with every change to the system kept in memory."""
    root = folder / "root"
    root.mkdir()
    mount("--rbind", "--make-rprivate", "/", root)
    for name in ("etc", "usr", "var"):
        lower = f"{SERVERS}/root/usr:/usr" if name == "usr" and with_servers else f"/{name}"
        upper, work = folder / f"{name}.upper", folder / f"{name}.work"
        upper.mkdir()
        work.mkdir()
        mount("-t", "overlay", "-o", f"lowerdir={lower},upperdir={upper},workdir={work}", "overlay",
              root / name)
    for name in HIDDEN:
        if (root / name).is_dir():
            mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", root / name)
    return root


@contextlib.contextmanager
def private_host(folder, with_servers=True):
    """`folder` is made, as a mount point. Without servers, their packages are in SERVERS/debs."""
    need(IS_ROOT, "needs root, to run real mail servers")
    need((SERVERS / "root").is_dir(), "needs the mail servers: run tests/fetch-servers")
    folder.mkdir()
    with contextlib.ExitStack() as host:
        host.callback(run, "umount", "--lazy", folder, status=None)
        host.enter_context(new_namespaces())
        mount("-t", "tmpfs", "--make-private", "tmpfs", folder)
        os.chroot(build_root(folder, with_servers))
        os.chdir("/")
        run("ip", "link", "set", "lo", "up")
        run("hostname", HOSTNAME)
        write("/etc/hosts", f"127.0.0.1 localhost\n127.0.1.1 {HOSTNAME}\n")
        write("/etc/mailname", HOSTNAME + "\n")
        write("/etc/resolv.conf", "nameserver 127.0.0.1\n")
        yield


def write(path, text, mode=0o644):
    """Replaces a file, or a link, and makes its folder."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(text)
    path.chmod(mode)


def add_users(*logins):
    """Each gets a group of the same name and a home in /srv."""
    lines = "".join(f"u {login} - - /srv/{login}\n" for login in logins)
    run("systemd-sysusers", "-", stdin=lines.encode())
    for login in logins:
        run("install", "-d", "-o", login, "-g", login, f"/srv/{login}")
