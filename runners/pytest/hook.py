"""Gives the outermost pytest a plugin that records each test. See any/inquest_hooks.py."""

TESTS_FAILED, INTERRUPTED, NO_TESTS = 1, 2, 5
LAST_RUN_KEYS = ("cache/lastfailed", "cache/nodeids", "cache/stepwise")


def change(module):
    prepare = module._prepareconfig

    def prepare_with_plugin(*values, **named):
        if Records.current:
            return prepare(*values, **named)
        records = Records()
        try:
            config = prepare(*values, **named)
        except BaseException as error:
            # A conftest.py that does not import, or a mistake in the settings.
            if isinstance(error, Exception):
                records.write("not_loaded", os.getcwd())
            records.end()
            raise
        config.add_cleanup(records.end)
        add_plugin(config, records)
        return config

    module._prepareconfig = prepare_with_plugin


@safely
def add_plugin(config, records):
    config.pluginmanager.register(Plugin(config, records), "inquest-roll-call")


def message_of(report):
    crash = getattr(report.longrepr, "reprcrash", None)
    return crash.message if crash else str(report.longrepr)


class Plugin:
    """pluggy goes by the names of a hook's parameters, so each hook hands on to a guarded method."""

    def __init__(self, config, records):
        self.config, self.records = config, records
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.files = {}
        # For each test that is under way, its own result and message, and its subtests.
        self.rows = {}
        self.finished_count = 0
        self.has_collection_error = False
        self.would_have_stopped = not config.option.continue_on_collection_errors
        config.option.continue_on_collection_errors = True
        # The user's last run must not choose the tests of ours.
        for option in ("lf", "stepwise", "stepwise_skip", "testmon"):
            if getattr(config.option, option, False):
                setattr(config.option, option, False)

    def pytest_sessionstart(self):
        self.keep_last_run()

    def pytest_itemcollected(self, item):
        self.note_file(item)

    def pytest_collectreport(self, report):
        self.note_collection(report)

    def pytest_runtest_logreport(self, report):
        self.note(report)

    def pytest_sessionfinish(self, session):
        self.finish(session)

    @safely
    def keep_last_run(self):
        """`pytest --lf` must go on from the user's run."""
        store = self.config.cache.set
        self.config.cache.set = lambda key, value: None if key in LAST_RUN_KEYS else store(key, value)

    @safely
    def note_file(self, item):
        self.files[item.nodeid] = str(getattr(item, "path", None) or item.fspath)

    def file_of(self, nodeid):
        return self.files.get(nodeid) or os.path.join(self.root, nodeid.partition("::")[0])

    @safely
    def note_collection(self, report):
        if report.failed:
            self.has_collection_error = True
            self.records.write("not_loaded", self.file_of(report.nodeid))

    @safely
    def note(self, report):
        if report.outcome not in ("passed", "failed", "skipped"):
            # A plugin will try the test again.
            self.rows.pop(report.nodeid, None)
            return
        own, subtests = self.rows.setdefault(report.nodeid, ([None, ""], []))
        result = [report.outcome, message_of(report) if report.failed else ""]
        is_subtest = type(report).__name__.lower() == "subtestreport"
        if is_subtest:
            parts = [report.context.msg] + ["{}={}".format(*pair) for pair in sorted(report.context.kwargs.items())]
            subtests.append(["[" + ", ".join(str(part) for part in parts if part is not None) + "]"] + result)
        is_own_result = not is_subtest and (report.when == "call" or report.skipped)
        if own[0] != "failed" and (report.failed or is_own_result):
            own[:] = result
        # xdist reports a worker's crash with no phase.
        if report.when not in ("setup", "call"):
            self.write(report.nodeid)

    def write(self, nodeid):
        own, subtests = self.rows.pop(nodeid)
        if own[0] is None:
            return
        self.finished_count += 1
        name = nodeid.partition("::")[2] or os.path.basename(nodeid)
        for suffix, result, message in [[""] + own] + subtests:
            self.records.write(result, self.file_of(nodeid), name + suffix, message)

    @safely
    def finish(self, session):
        has_left_tests = self.finished_count < session.testscollected
        has_given_up = session.exitstatus not in (TESTS_FAILED, NO_TESTS)
        was_cut_in_collection = session.shouldfail and self.has_collection_error
        if session.exitstatus != 0 and (has_left_tests or has_given_up or was_cut_in_collection):
            self.records.write("stopped_early")
        # The status is the one that pytest gives when it does not go on. xdist always goes on.
        is_distributed = self.config.pluginmanager.has_plugin("dsession")
        if self.has_collection_error and self.would_have_stopped and not is_distributed and not session.shouldfail:
            session.exitstatus = INTERRUPTED
