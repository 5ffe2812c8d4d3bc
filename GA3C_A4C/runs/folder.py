"""A run's folder: its settings, and its lock."""

import json
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path

import filelock

from GA3C_A4C import __version__, hardware
from GA3C_A4C.Config import Config
from GA3C_A4C.errors import UsageError, describe
from GA3C_A4C.runs.files import write_json
from GA3C_A4C.settings.types import AUTO

FORMAT_VERSION = 1
PACKAGES = ("tensorflow", "keras", "numpy", "gymnasium", "ale-py", "opencv-python-headless")
OUTPUTS = ("checkpoints", "episodes.csv", "metrics.csv", "actions.csv", "results.txt", "summary.json")


class RunFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        self._config_path = self.path / "config.json"

    def holds_run(self) -> bool:
        return self._config_path.exists()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Makes the folder and holds it, until this process ends at the latest. Leaves nothing if no run was begun."""
        made = [folder for folder in (self.path, *self.path.parents) if not folder.exists()]
        lock = filelock.FileLock(self.path / ".lock")
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise UsageError(f"a run is still alive in {self.path}") from None
        except OSError as error:
            raise UsageError(f"cannot write to RUN_DIR={self.path}: {error.strerror}") from None
        try:
            if not self.holds_run() and (taken := [name for name in OUTPUTS if (self.path / name).exists()]):
                raise UsageError(f"{self.path} holds {taken[0]} but no config.json: choose another RUN_DIR")
            yield
        finally:
            if not self.holds_run():
                with suppress(OSError):
                    Path(lock.lock_file).unlink()
                    for folder in made:
                        folder.rmdir()
            lock.release()

    def read_config(self) -> Config:
        """The stored settings, with AUTO again for those that were chosen for the machine."""
        if not self.holds_run():
            raise UsageError(f"{self.path} is not a run folder: it has no config.json")
        try:
            stored = json.loads(self._config_path.read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise UsageError("it was written by a newer release; upgrade to open it")
            settings = {name: stored[name] for name in Config.model_fields}
            return Config.of(settings | dict.fromkeys(stored["automatic"], AUTO))
        except (OSError, ValueError, LookupError, TypeError, UsageError) as error:
            raise UsageError(f"cannot read {self._config_path}: {describe(error)}") from None

    def write_config(self, config: Config, automatic: Iterable[str]) -> None:
        versions = {"ga3c-a4c": __version__}
        for package in PACKAGES:
            with suppress(metadata.PackageNotFoundError):  # such as tensorflow-cpu in place of tensorflow
                versions[package] = metadata.version(package)
        about = {"versions": versions, "commit": _commit(), "machine": hardware.machine()}
        write_json(
            self._config_path,
            {"format_version": FORMAT_VERSION, **dict(config), "automatic": sorted(automatic), **about},
        )


def _commit() -> str | None:
    """The checkout's commit. None for an installed package."""
    root = Path(__file__).parents[2]
    with suppress(OSError, subprocess.CalledProcessError):
        if (root / ".git").exists():
            command = ["git", "describe", "--always", "--dirty", "--abbrev=12"]
            return subprocess.run(command, cwd=root, capture_output=True, text=True, check=True).stdout.strip()
    return None
