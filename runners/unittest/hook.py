"""Records what the outermost suite of unittest tells its result, whichever runner made that. See any/inquest_hooks.py."""

RESULTS = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}
# The records that `unittest.main` began, until a suite takes them.
waiting = []


def change(module):
    if module.__name__ == "unittest":
        watch_program(module.TestProgram)
        watch_suite(module.TestSuite)
    else:
        watch_suite(module.ParallelTestSuite)


def watch_program(program):
    """Loading the tests is part of the run, since it can fail or end the process."""
    construct = program.__init__

    def construct_and_record(*values, **named):
        if Records.current:
            return construct(*values, **named)
        records = Records()
        waiting.append(records)
        try:
            return construct(*values, **named)
        except Exception:
            if waiting:
                records.write("not_loaded", os.getcwd())
            raise
        finally:
            del waiting[:]
            records.end()

    program.__init__ = construct_and_record


def watch_suite(suite_class):
    run = suite_class.run

    def run_and_record(suite, result, *values, **named):
        if Records.current and not waiting:
            return run(suite, result, *values, **named)
        is_ours = not waiting
        records = Records() if is_ours else waiting.pop()
        listener = safely(Listener)(records, suite, result)
        try:
            return run(suite, result, *values, **named)
        except BaseException:
            records.write("stopped_early")
            raise
        finally:
            if listener:
                listener.finish(result)
            if is_ours:
                records.end()

    suite_class.run = run_and_record


def tests_in(suite):
    for test in suite:
        if hasattr(test, "__iter__"):
            yield from tests_in(test)
        elif test is not None:
            yield test


def file_of_module(name):
    file = getattr(sys.modules.get(name), "__file__", None)
    if file:
        return os.path.abspath(file)
    stems = (os.path.join(folder or ".", *name.split(".")) for folder in sys.path)
    paths = (path for stem in stems for path in (stem + ".py", stem))
    return os.path.abspath(next(filter(os.path.exists, paths), "."))


def place_of(test):
    """A test's file and name."""
    doctest = getattr(test, "_dt_test", None)
    if doctest:
        return os.path.abspath(doctest.filename or "."), doctest.name
    kind = type(test)
    if not test.id().startswith(kind.__module__ + "."):
        return os.getcwd(), test.id()
    return file_of_module(kind.__module__), test.id()[len(kind.__module__) + 1 :].replace(".", "::", 1)


def message_of(detail):
    return "{}: {}".format(detail[0].__name__, detail[1]) if isinstance(detail, tuple) else ""


class Listener:
    def __init__(self, records, suite, result):
        self.records = records
        # A suite lets go of its tests as they run.
        self.places = {test.id(): place_of(test) for test in tests_in(suite)}
        self.unreported = set(self.places)
        self.own, self.subtests = None, []
        for method, outcome in RESULTS.items():
            self.listen(result, method, lambda test, detail=None, outcome=outcome: self.note(outcome, test, detail))
        self.listen(result, "addSubTest", lambda _, test, error: self.note("failed" if error else "passed", test, error))
        self.listen(result, "stopTest", self.write)

    def listen(self, result, method, listener):
        original = getattr(result, method, None)

        def listen_and_call(*values, **named):
            safely(listener)(*values, *named.values())
            return original(*values, **named)

        if original:
            setattr(result, method, listen_and_call)

    def note(self, outcome, test, detail):
        row = (outcome, message_of(detail))
        kind = type(test).__name__
        if kind == "_ErrorHolder":
            return self.note_fixture(test.description, *row)
        if kind == "_SubTest":
            parts = [test._message] if isinstance(test._message, str) else []
            parts += ["{}={!r}".format(*pair) for pair in sorted(test.params.items())]
            self.subtests.append(("[" + ", ".join(parts) + "]",) + row)
            if outcome != "failed":
                return
        if self.own is None or self.own[0] != "failed":
            self.own = row

    def note_fixture(self, description, outcome, message):
        """`setUpClass (tests.test_cart.TestCart)` failed or skipped, and with it the tests that had no turn."""
        owner = description.partition("(")[2].rstrip(")")
        ids = [id for id in self.places if id.startswith(owner + ".")]
        left = [id for id in ids if id in self.unreported] if description.startswith("setUp") else []
        for id in left:
            self.unreported.discard(id)
            self.records.write(outcome, *self.places[id], message)
        if outcome == "failed" and not left:
            file = self.places[ids[0]][0] if ids else os.getcwd()
            self.records.write(outcome, file, description + " " + OUTSIDE_ANY_TEST, message)

    def write(self, test):
        # A test whose subtests only passed or were skipped may get no result of its own.
        (outcome, message), subtests = self.own or ("passed" if self.subtests else None, ""), self.subtests
        self.own, self.subtests = None, []
        self.unreported.discard(test.id())
        if type(test).__module__ == "unittest.loader":
            # It stands for a module that did not import, or that skipped itself.
            if outcome == "failed":
                self.records.write("not_loaded", file_of_module(test._testMethodName))
        elif outcome:
            file, name = self.places.get(test.id()) or place_of(test)
            for suffix, result, text in [("", outcome, message)] + subtests:
                self.records.write(result, file, name + suffix, text)

    @safely
    def finish(self, result):
        if self.unreported and not result.wasSuccessful():
            self.records.write("stopped_early")
