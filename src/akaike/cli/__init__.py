"""The `akaike` command. Each subcommand is imported only when it is asked for."""

import argparse
import io
import sys
from pathlib import Path

from akaike.errors import AkaikeError


def main(argv: list[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # cron may give a locale without the user's letters, and joins both streams in one file.
        sys.stdout.reconfigure(errors="replace", line_buffering=True)
    try:
        return _dispatch(arguments)
    except AkaikeError as error:
        print(error, file=sys.stderr)
    except OSError as error:
        from akaike.workflow.jobs.process import describe_os_error

        print(describe_os_error(error), file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1


def _dispatch(arguments: argparse.Namespace) -> int:
    if arguments.command == "init":
        from akaike.cli.init import init

        return init(arguments.folder, arguments.data)
    if arguments.command == "schema":
        from akaike.cli.schema import schema

        return schema()
    if arguments.command == "check":
        from akaike.cli.check import check

        return check(arguments.config)

    from akaike.cli.run import run

    return run(arguments.config, arguments.flags)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"akaike {version('akaike')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="akaike", description="Model selection and multimodel inference, from a field table to a report."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, text: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.")

    init = command("init", "write a commented config and example data to start from")
    init.add_argument("folder", metavar="DIR", type=Path, nargs="?", default=Path(), help="default: here")
    init.add_argument("--data", metavar="FILE", type=Path, help="write a config for this table instead")
    check = command("check", "show how the config and the data are read, and fit nothing")
    check.add_argument("config", metavar="CONFIG", type=Path)
    run = command("run", "bring every dataset's tables and reports up to date, in results/")
    run.add_argument("config", metavar="CONFIG", type=Path)
    flags = run.add_argument("flags", nargs=argparse.REMAINDER, help="for Snakemake, such as --cores 2 or -n")
    flags.required = False
    command("schema", "print the JSON Schema of the config, for editors")
    return parser
