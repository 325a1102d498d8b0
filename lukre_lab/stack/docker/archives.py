"""Files as the engine takes them: in a tar archive, the same bytes for the same files."""

import io
import tarfile
from collections.abc import Mapping
from pathlib import Path

LEFT_OUT = ("__pycache__", ".git", ".venv", ".env")


def archive(files: Mapping[str, Path | bytes | None], owner: int = 0, writable: bool = False) -> bytes:
    """Each name holds a file, a whole folder, these bytes, or with None an empty folder."""

    def plain(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
        name = entry.name.rpartition("/")[2]
        if name in LEFT_OUT or name.startswith(".env."):
            return None
        entry.uid = entry.gid = owner
        entry.uname = entry.gname = ""
        entry.mtime = 0
        entry.mode = (0o755 if entry.isdir() or entry.mode & 0o100 else 0o644) | (0o022 if writable else 0)
        return entry

    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, source in files.items():
            if isinstance(source, Path):
                tar.add(source.resolve(), name, filter=plain)
            else:
                entry = tarfile.TarInfo(name)
                entry.type, entry.mode = (tarfile.DIRTYPE, 0o755) if source is None else (tarfile.REGTYPE, 0o644)
                entry.size = len(source or b"")
                tar.addfile(entry, io.BytesIO(source or b""))
    return packed.getvalue()
