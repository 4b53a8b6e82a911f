"""The installation's secret key, made on first use and kept in the data folder."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile


def read_secret(data_dir: Path) -> str:
    path = data_dir / "secret-key"
    if not path.exists():
        with NamedTemporaryFile("w", dir=data_dir) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            # A link never replaces a file, so processes that start together agree on one key.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()
