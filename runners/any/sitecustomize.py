"""Loaded into every Python process of a run, down to the first test runner. It gives way to the real sitecustomize."""

import os
import sys


def _start():
    folder = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if ".inquest-roll-" not in entry]
    if sys.version_info >= (3, 6):
        try:
            with open(os.path.join(folder, "inquest_hooks.py"), "rb") as source:
                # Coverage passes over code whose file has such a name.
                code = compile(source.read(), "<inquest>", "exec")
            exec(code, {"__name__": "inquest", "SCRATCH": os.path.dirname(folder)})
        except Exception:
            pass  # A fault of ours must not change the run.

    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if "sitecustomize" not in str(error):
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


_start()
