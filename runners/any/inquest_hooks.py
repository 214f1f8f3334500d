"""What each runner's hook.py builds on. They run in copies of this namespace, where sitecustomize has set SCRATCH.

src/roll_call/records.rs has the format of what they write.
"""

import os
import sys

MARK = ".inquest-roll-"
OUTSIDE_ANY_TEST = "(outside any test)"
# Tests may mock these.
write_bytes, process_id = os.write, os.getpid


def safely(work):
    """A fault of ours must not change the run."""

    def guarded(*values, **named):
        try:
            return work(*values, **named)
        except Exception:
            return None

    return guarded


def hide_from_tests():
    """A runner that the tests start must not answer the roll call. Returns the variables as they were."""
    import re

    before = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "NODE_OPTIONS") if MARK in os.environ.get(name, "")}
    for name, value in before.items():
        if name == "NODE_OPTIONS":
            os.environ[name] = re.sub(r' ?--require "[^"]*\.inquest-roll-[^"]*"', "", value)
        else:
            os.environ[name] = os.pathsep.join(folder for folder in value.split(os.pathsep) if MARK not in folder)
        if not os.environ[name]:
            del os.environ[name]
    return before


class Records:
    """One call of a runner. While `current` is set, another runner is one that a test started."""

    current = None

    def __init__(self):
        Records.current = self
        self.process = process_id()
        self.variables = hide_from_tests()
        self.file = self.claim()
        self.write("began")
        self.real_exit = os._exit
        os._exit = self.exit

    @safely
    def claim(self):
        for number in range(sys.maxsize):
            try:
                return os.open(os.path.join(SCRATCH, "records", str(number)), os.O_WRONLY | os.O_CREAT | os.O_EXCL)
            except FileExistsError:
                continue

    @safely
    def write(self, kind, suite="", name="", message=""):
        if self.file is None or process_id() != self.process:
            return
        fields = [kind, suite, name, "", message[:4000] if kind == "failed" else ""]
        line = "\t".join(field.replace("\t", " ").replace("\r", " ").replace("\n", "\x1f") for field in fields)
        write_bytes(self.file, line.encode("utf-8", "replace") + b"\n")

    def exit(self, status):
        if status == 0:
            self.write("ended")
        self.real_exit(status)

    @safely
    def end(self):
        self.write("ended")
        Records.current = None
        os._exit = self.real_exit
        os.environ.update(self.variables)
        file, self.file = self.file, None
        os.close(file)


class Finder:
    """Runs a runner's hook.py when one of its modules is first imported, and lets it change that module."""

    RUNNERS = {
        "_pytest.config": "pytest",
        "unittest": "unittest",
        "django.test.runner": "unittest",
        "tox.execute.request": "tox",
    }

    def __init__(self):
        self.hooks = {}

    @safely
    def find_spec(self, name, path=None, target=None):
        if name not in self.RUNNERS:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs))
        loader, execute = spec.loader, spec.loader.exec_module

        def execute_and_change(module):
            del loader.exec_module
            execute(module)
            self.change(module)

        # Any other loader may be shared by many modules.
        if type(loader).__name__ in ("SourceFileLoader", "SourcelessFileLoader"):
            loader.exec_module = execute_and_change
        return spec

    @safely
    def change(self, module):
        runner = self.RUNNERS[module.__name__]
        if runner not in self.hooks:
            self.hooks[runner] = dict(globals())
            with open(os.path.join(SCRATCH, runner, "hook.py"), "rb") as source:
                exec(compile(source.read(), "<inquest>", "exec"), self.hooks[runner])
        self.hooks[runner]["change"](module)


# A shim takes itself off PATH, and the scripts that this process runs need it again.
if os.environ.get("PATH") and MARK not in os.environ["PATH"]:
    os.environ["PATH"] = os.path.join(SCRATCH, "bin") + os.pathsep + os.environ["PATH"]
sys.meta_path.insert(0, Finder())
