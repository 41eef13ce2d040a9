"""Finds Pango, which the PDF needs, without the cost of importing the renderer."""

import ctypes
import os
import shutil
import sys
from functools import cache
from pathlib import Path

HOMEBREW_FOLDERS = ("/opt/homebrew/lib", "/usr/local/lib")  # on Apple Silicon, and on Intel
_WINDOWS_FOLDERS = r"C:\msys64\ucrt64\bin;C:\msys64\mingw64\bin;C:\Program Files\GTK3-Runtime Win64\bin"
_FILE_NAMES = {
    "darwin": ("libpangoft2-1.0.dylib",),
    "win32": ("libpangoft2-1.0-0.dll", "pangoft2-1.0-0.dll"),
}
_INSTALLERS = {
    "apt-get": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "dnf": "sudo dnf install pango",
    "pacman": "sudo pacman -S pango",
    "apk": "sudo apk add pango",
    "brew": "brew install pango",
}


@cache
def has_pango() -> bool:
    """On macOS it also adds Pango's folder to the path that WeasyPrint searches, as its manual advises."""
    for folder in ("", *_unsearched_folders()):
        if any(
            _loads(Path(folder, name)) for name in _FILE_NAMES.get(sys.platform, ("libpangoft2-1.0.so.0",))
        ):
            if folder and sys.platform == "darwin":
                searched = os.environ.get("DYLD_FALLBACK_LIBRARY_PATH", "/usr/local/lib:/usr/lib")
                os.environ["DYLD_FALLBACK_LIBRARY_PATH"] = f"{folder}:{searched}"
            return True
    return False


def missing_pango_notice() -> str:
    lines = (line for manager, line in _INSTALLERS.items() if shutil.which(manager))
    line = next(lines, "conda install -c conda-forge pango")
    return f"The PDF was not written, because the Pango library is missing. To install it, run: {line}"


def _unsearched_folders() -> list[str]:
    on_windows = os.environ.get("WEASYPRINT_DLL_DIRECTORIES", _WINDOWS_FOLDERS).split(";")
    return {"darwin": list(HOMEBREW_FOLDERS), "win32": on_windows}.get(sys.platform, [])


def _loads(library: Path) -> bool:
    try:
        ctypes.CDLL(str(library))
    except OSError:
        return False
    return True
