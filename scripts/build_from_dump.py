"""Run `primal build` on a dump that may first have to be downloaded. The readers themselves never use the network.

python scripts/build_from_dump.py ADDRESS_OR_PATH DOWNLOAD_FOLDER -o KB [other options of primal build]
"""

import string
import sys
from hashlib import blake2b
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import Request, urlopen

from kb_builder.cli.app import main as primal
from kb_builder.cli.console import console_progress
from spacy_primal._files.outputs import replacing_file

_MEGABYTE = 2**20


def local_copy(dump: str, folder: Path) -> Path:
    """A path as it is. An address is downloaded into the folder, unless an earlier run has done that."""
    address = urlsplit(dump)
    if address.scheme not in ("http", "https"):
        return Path(dump).expanduser()
    path = folder / f"{blake2b(dump.encode(), digest_size=4).hexdigest()}-{Path(address.path).name}"
    if path.exists():
        print(f"Using {path}; delete it to download the dump again.", file=sys.stderr)
        return path
    # Wikimedia's servers turn away Python's default user agent.
    request = Request(quote(dump, safe=string.punctuation), headers={"User-Agent": "spacy-primal (dump download)"})
    with urlopen(request, timeout=60) as response, replacing_file(path) as draft, draft.open("wb") as file:
        size = int(response.headers.get("Content-Length", 0))
        with console_progress() as progress:
            chunks = iter(lambda: response.read(_MEGABYTE), b"")
            file.writelines(progress.track(chunks, "Downloading megabytes", -(-size // _MEGABYTE) or None))
        if file.tell() < size:
            raise OSError(f"the connection closed after {file.tell():,} of {size:,} bytes")
    return path


def main(arguments: list[str]) -> None:
    if len(arguments) < 2:
        sys.exit(__doc__)
    dump, folder, *options = arguments
    try:
        path = local_copy(dump, Path(folder))
    except (OSError, HTTPException, ValueError) as error:
        sys.exit(f"Error: could not download {dump}: {error}.\nCheck the address, or give the path of a copy.")
    primal(["build", str(path), *options])


if __name__ == "__main__":
    main(sys.argv[1:])
