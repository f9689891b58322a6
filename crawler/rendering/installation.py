"""Finding the user's own Chromium or Chrome. No browser is ever downloaded."""

import os
import shutil
from importlib.util import find_spec

from dataset.common.errors import InputError

_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
)


def find_browser(named: str = "") -> str:
    """The browser's path. ``InputError`` says what is missing, and how to install it."""
    if not find_spec("playwright"):
        raise InputError(
            "Rendering needs the render extra: run `pip install '.[render]'` in the linkroles "
            "folder, or `make install`."
        )
    for name in (named,) if named else map(os.path.expandvars, _NAMES):
        if path := shutil.which(name):
            return path
    if named:
        raise InputError(f"browser names {named}, which is not a program.")
    raise InputError(
        "Rendering needs Chromium or Chrome: install one, as by `sudo apt install chromium`, or "
        "name yours with --browser FILE."
    )
