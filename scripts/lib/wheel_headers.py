"""Usage: wheel_headers.py INDEX NAME==VERSION FOLDER

Takes the C headers out of a wheel that is too large to download, by asking the server for parts of it.
"""

from __future__ import annotations

import html
import io
import re
import sys
import urllib.parse
import urllib.request
import zipfile
from pathlib import Path, PurePosixPath

PATIENCE_SECONDS = 30


class RemoteFile(io.BytesIO):
    """As much of a file as zipfile needs."""

    def __init__(self, url: str) -> None:
        super().__init__()
        self.url = url
        self.position = 0
        self.size = self.part(0, 1)[1]

    def part(self, start: int, end: int) -> tuple[bytes, int]:
        """Those bytes, and the size of the whole."""
        request = urllib.request.Request(self.url, headers={"Range": f"bytes={start}-{end - 1}"})
        with urllib.request.urlopen(request, timeout=PATIENCE_SECONDS) as answer:
            if "Content-Range" not in answer.headers:
                raise OSError("the server gives only whole files")
            return answer.read(), int(answer.headers["Content-Range"].rpartition("/")[2])

    def tell(self) -> int:
        return self.position

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        self.position = offset + (0, self.position, self.size)[whence]
        return self.position

    def read(self, size: int | None = -1, /) -> bytes:
        end = self.size if size is None or size < 0 else min(self.size, self.position + size)
        contents = self.part(self.position, end)[0] if end > self.position else b""
        self.position += len(contents)
        return contents


def wheel_url(index: str, package: str) -> str:
    name, version = package.split("==")
    page = f"{index.rstrip('/')}/{name}/"
    with urllib.request.urlopen(page, timeout=PATIENCE_SECONDS) as answer:
        links: list[str] = re.findall(r'href="([^"#]*)', answer.read().decode())
    for link in links:
        if f"-{version}-" in link and "linux" in link and "x86_64" in link:  # every machine has the same headers
            return urllib.parse.urljoin(page, html.unescape(link))
    raise OSError(f"the index has no {package}")


def main(index: str, package: str, folder: str) -> None:
    with zipfile.ZipFile(RemoteFile(wheel_url(index, package))) as wheel:
        headers = {PurePosixPath(name).name: wheel.read(name) for name in wheel.namelist() if name.endswith(".h")}
    for name, contents in headers.items():
        (Path(folder) / name).write_bytes(contents)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (OSError, ValueError, zipfile.BadZipFile) as error:
        sys.exit(f"launchlab: {error}")
