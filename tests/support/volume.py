"""volume.py FOLDER MOUNT TRAIT...: shows FOLDER at MOUNT as a Mac's or a file server's volume would."""
import errno
import os
import sys
import unicodedata

from fusepy import FUSE, FuseOSError, Operations

folder, mount, *traits = sys.argv[1:]


def folded(name):
    return unicodedata.normalize("NFD", name).casefold()


def backing(path):
    found = folder
    for name in path.split("/")[1:]:
        if "apfs" in traits and os.path.isdir(found) and not os.path.lexists(f"{found}/{name}"):
            name = next((one for one in os.listdir(found) if folded(one) == folded(name)), name)
        found = f"{found}/{name}"
    return found


def figures(result, prefix, keys):
    return {prefix + key: getattr(result, prefix + key) for key in keys.split()}


class Volume(Operations):
    def __call__(self, operation, path, *args):
        return super().__call__(operation, path and backing(path), *args)

    chmod, mkdir, readlink, rmdir = os.chmod, os.mkdir, os.readlink, os.rmdir
    mknod, open, unlink, utimens = os.mknod, os.open, os.unlink, os.utime

    def getattr(self, path, fd=None):
        result = os.lstat(path) if fd is None else os.fstat(fd)
        return figures(result, "st_", "atime ctime gid ino mode mtime nlink size uid")

    def statfs(self, path):
        return figures(os.statvfs(path), "f_", "bavail bfree blocks bsize ffree files namemax")

    def readdir(self, path, fd):
        return [".", "..", *os.listdir(path)]

    def create(self, path, mode):
        return os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, mode)

    def read(self, path, size, offset, fd):
        return os.pread(fd, size, offset)

    def write(self, path, data, offset, fd):
        return os.pwrite(fd, data, offset)

    def truncate(self, path, size, fd=None):
        os.truncate(path, size)

    def release(self, path, fd):
        os.close(fd)

    def rename(self, path, target):
        os.rename(path, backing(target))

    def symlink(self, path, target):
        os.symlink(target, path)

    def link(self, path, source):
        for trait, code in ("no-links", errno.EPERM), ("smb", errno.ENOTSUP):
            if trait in traits:
                raise FuseOSError(code)
        os.link(backing(source), path, follow_symlinks=False)

    def fsync(self, path, only_data, fd):
        if "no-sync" in traits:
            raise FuseOSError(errno.ENOTSUP)


uncached = {"attr_timeout": 0, "entry_timeout": 0, "negative_timeout": 0}
FUSE(Volume(), mount, foreground=True, nothreads=True, use_ino=True, default_permissions=True, **uncached)
