"""From the flags of `akaike run` to Snakemake's command."""

import argparse
import os
import re
import sys
from functools import cached_property
from pathlib import Path

from akaike.errors import AkaikeError
from akaike.locations import WORKFLOW

# With these, Snakemake answers a question or tidies up, and runs no job.
_QUERY = re.compile(
    r"-[pqrFfkt]*[nhvlSD][pqrFfkt]*|--(dry-?run|help|version|lint|(d3)?dag|rulegraph|filegraph|list.*"
    r"|(detailed-)?summary|delete-.*-output|unlock|cleanup-.*|conda-c.*-envs.*|report|print-compilation)(=.*)?"
)


class Flags:
    def __init__(self, flags: list[str]) -> None:
        parser = argparse.ArgumentParser("akaike run", add_help=False, allow_abbrev=False)
        parser.add_argument("--cores", "-c", nargs="?", const="all")
        parser.add_argument("--directory", "-d", type=Path)
        parser.add_argument("--profile", action="append", default=[])
        parser.add_argument("--config", "-C", nargs="*", action="extend", default=[])
        own, self._others = parser.parse_known_args(flags)
        _refuse_ignored(self._others, own.config)
        self._others += ["--config", *own.config] if own.config else []
        self._cores: str | None = own.cores
        self._profiles = [_profile(name) for name in own.profile]  # before the working folder changes
        self.directory: Path | None = own.directory

    @property
    def is_query(self) -> bool:
        return any(map(_QUERY.fullmatch, self._others))

    @property
    def may_force_work(self) -> bool:
        return bool(self._others)

    @cached_property
    def cores(self) -> int:
        """Snakemake itself judges a `--cores` that is no count."""
        from akaike.parallel import available_cores

        return (int(self._cores) if self._cores and self._cores.isdecimal() else 0) or available_cores()

    def command(self) -> list[str]:
        is_plain = not (self._others or self._profiles or os.environ.get("SNAKEMAKE_PROFILE"))
        if is_plain and self._cores in (None, "all", str(self.cores)):
            return [sys.executable, "-P", "-u", "-m", "akaike.workflow.local", str(self.cores)]
        command = [
            sys.executable,
            "-P",
            "-m",
            "snakemake",
            *self._others,
            f"--snakefile={WORKFLOW / 'Snakefile'}",
        ]
        if not any(flag.startswith("--workflow-profile") for flag in self._others):
            command.append(f"--workflow-profile={WORKFLOW / 'profiles' / 'default'}")
        command += [f"--profile={profile}" for profile in self._profiles]
        has_limit = self._profiles or any(flag.startswith(("-j", "--jobs")) for flag in self._others)
        if self._cores or not has_limit:
            command.append(f"--cores={self.cores if self._cores in (None, 'all') else self._cores}")
        return command


def _profile(name: str) -> str:
    found = next((path for path in (Path(name), WORKFLOW / "profiles" / name) if path.exists()), None)
    return str(found.absolute()) if found else name


def _refuse_ignored(flags: list[str], config: list[str]) -> None:
    """Snakemake would accept these, and they would change nothing."""
    for flag in flags:
        if flag.startswith("--configf"):
            raise AkaikeError(
                "`akaike run` reads one config, the file named after `run`. Remove --configfile."
            )
        if flag == "-s" or flag.startswith("--snakef"):
            raise AkaikeError("`akaike run` runs its own Snakefile. To run another, call `snakemake` itself.")
    for key in (entry.partition("=")[0] for entry in config):
        if key != "shards":
            raise AkaikeError(
                f"--config sets only `shards`, as in --config shards=8, and not `{key}`. "
                "A dataset's settings go in the config file."
            )
