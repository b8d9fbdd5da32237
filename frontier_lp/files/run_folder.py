"""A command's folder holds one run. Only files that we wrote, still as we wrote them, may go."""

import json
import os
import re
from collections.abc import Collection, Mapping, Sequence
from hashlib import file_digest, sha256
from pathlib import Path

from frontier_lp.errors import DataError
from frontier_lp.files.folder import in_use, locked, require_writable, swap
from frontier_lp.wording.text import option

MANIFEST, _VERSION = ".frontier-lp.json", 1

# Version 0.1.0 wrote no manifest. These are its files' names, and how each file begins.
_FIRST_RELEASE = {
    r"units\.csv": rb".*,(verdict|efficiency)\b.*\r\n",
    r"review\.csv": rb".*,rank,flagged,reason\r\n",
    r"profile\.csv": rb"(group,)?tau,likelihood,",
    r"groups\.csv": rb".*,n_units,tau,",
    r"peers\.csv": rb".*,peer,weight\r\n",
    r"changes\.csv": rb"removed,unit,before,",
    r"data_cloud\.csv": rb"n_deleted,ratio,",
    r"rounds_(influential|super_efficient)\.csv": rb"round,n_units,",
    r"coefficients\.csv": rb"parameter,estimate,",
    r"tests\.csv": rb"hypothesis,statistic,",
    r"(methods|rank_correlation|best_tenth|worst_tenth)\.csv": rb"method,.*\r\n",
    r"(slacks|targets|multipliers|disagreement|without_gross|within_frontier)\.csv": rb".*,.*\r\n",
    r"((frontier|slice)(_\d+)?|profile|influence|errors|efficiency|skew"
    r"|(s?dea\w*|\w+_normal)_and_\w+)\.png": rb"(?s)\x89PNG.*Matplotlib",
    r"results\.json": rb'\{\n "summary": ',
    r"results\.xlsx": rb"(?s)PK.{10}\x3f\x00",  # XlsxWriter dates its parts 31 January 1980
    r"report\.html": rb"<!doctype html>",
}
_FIRST_RELEASE_REPORT = b"<dt>Command</dt><dd>frontier-lp "
_WRITING_TIME = 60  # seconds; a file changed longer than this after the report has been edited


def require_room(folder: Path, names: Collection[str], sources: Sequence[Path]) -> None:
    """Raise now what writing `names` would raise after the fit."""
    require_writable(folder)
    if folder.is_dir():
        # Under the lock, or another run's files could be taken for the user's.
        with locked(folder):
            _replaceable(folder, _recorded(folder), names, sources)


def write_run(folder: Path, files: Mapping[str, bytes], sources: Sequence[Path]) -> list[str]:
    """Put `files` in place of the folder's earlier run. Return the names of any of its that stay.

    Those are the run's `sources`, and files that the user has edited since.
    """
    digests = {name: sha256(content).hexdigest() for name, content in files.items()}
    with locked(folder):
        recorded = _recorded(folder)
        old = _replaceable(folder, recorded, files, sources)
        staying = {name: digest for name, digest in recorded.items() if name not in old}
        manifest = json.dumps({"version": _VERSION, "files": staying | digests}, indent=1)
        # The manifest is the last out and the first in, so that it covers whatever is there.
        old += [MANIFEST] if (folder / MANIFEST).exists() else []
        swap(folder, old, {MANIFEST: manifest.encode(), **files})
    return list(staying)


def _replaceable(
    folder: Path, recorded: Mapping[str, str], names: Collection[str], sources: Sequence[Path]
) -> list[str]:
    """The earlier run's files that may go. Raise if any other file has one of the `names`."""
    elsewhere = f"choose another {option('out')}"

    def is_source(path: Path) -> bool:
        return path.exists() and any(each.exists() and path.samefile(each) for each in sources)

    old = [
        name
        for name, digest in recorded.items()
        if not is_source(folder / name) and _digest(folder / name) == digest
    ]
    for path in (folder / name for name in names if name not in old):
        if is_source(path):
            raise DataError(
                f"The results would replace the input, {path}. Copy it, or {elsewhere}."
            )
        if os.path.lexists(path):
            why = "has been edited" if path.name in recorded else "is not from an earlier run"
            raise DataError(
                f"The results would replace {path}, which {why}. Move or rename it, or {elsewhere}."
            )
    for name in old:
        try:
            (folder / name).open("r+b").close()  # Windows refuses this while Excel has it open
        except OSError as error:
            raise in_use(folder / name, error) from error
    return old


def _recorded(folder: Path) -> dict[str, str]:
    """The SHA-256, when it was written, of each file of the earlier run that is still there."""
    present = [
        path for path in sorted(folder.iterdir()) if path.is_file() and not path.is_symlink()
    ]
    if not (folder / MANIFEST).exists():
        return {path.name: _digest(path) for path in _from_first_release(folder, present)}
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["version"] == _VERSION:
            digests = dict(manifest["files"])
            return {path.name: digests[path.name] for path in present if path.name in digests}
    except ValueError, LookupError, TypeError:
        pass
    raise DataError(
        f"{folder / MANIFEST} is damaged or from a later version, so the earlier results cannot be "
        f"told from your own files. Empty the folder, or choose another {option('out')}."
    )


def _from_first_release(folder: Path, present: list[Path]) -> list[Path]:
    report = folder / "report.html"
    if report not in present or _FIRST_RELEASE_REPORT not in report.read_bytes():
        return []
    latest = report.stat().st_mtime + _WRITING_TIME
    return [
        path
        for path in present
        for name, opening in _FIRST_RELEASE.items()
        if re.fullmatch(name, path.name)
        and path.stat().st_mtime <= latest
        and re.match(opening, path.read_bytes())
    ]


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise in_use(path, error) from error
