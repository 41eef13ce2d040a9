import os
import sys

from akaike.report import pango


def test_homebrews_pango_is_found_on_apple_silicon_and_shown_to_the_renderer(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setenv("DYLD_FALLBACK_LIBRARY_PATH", "/mine")
    monkeypatch.setattr(pango, "_loads", lambda path: False)
    assert not pango.has_pango.__wrapped__()
    monkeypatch.setattr(pango, "_loads", lambda path: path.parent.as_posix() == "/opt/homebrew/lib")
    assert pango.has_pango.__wrapped__()
    assert os.environ["DYLD_FALLBACK_LIBRARY_PATH"] == "/opt/homebrew/lib:/mine"
