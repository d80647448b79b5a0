"""The record of what a directory of copies has received.

The manifest has an entry for each file:

- `given`: the `hash_user_content` of every version that the directory has received;
- `latest`: the digest of the last version's bytes;
- `base`: for a notebook, the last version's snapshot. Version 1 of the manifest has none;
- `is_own`: present if the file is an edition's own, which the package must not replace.

`released.json` is the manifest of a directory from 257c857, which wrote none. For an entry without
`base`, it is inferred from `released-snapshots.json`: the lessons of 257c857 and 788125c, with and
without solutions.
"""

import json
from pathlib import Path
from typing import Any

MANIFEST_NAME = ".learning-slowdown.json"
MANIFEST_VERSION = 2

type Manifest = dict[str, Any]
type ManifestEntry = dict[str, Any]


def has_manifest(directory: Path) -> bool:
    return (directory / MANIFEST_NAME).exists()


def read_manifest(directory: Path) -> Manifest:
    """Return the manifest in the current version. Version 1 differs only by having no `base`."""
    path = directory / MANIFEST_NAME
    if not path.exists():
        path = Path(__file__).with_name("released.json")
    try:
        manifest = json.loads(path.read_bytes())
        if manifest["version"] <= MANIFEST_VERSION:
            solutions, files = manifest["solutions"], manifest["files"]
            return {"version": MANIFEST_VERSION, "solutions": solutions, "files": files}
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is corrupt. Delete it; your work is not in it.") from error
    raise ValueError(f"a newer learning-slowdown wrote {path}. Upgrade this one.")
