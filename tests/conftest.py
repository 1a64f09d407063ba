import os

import pytest

from support.project import Project
from support.world import World

outcomes = set()


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


@pytest.fixture
def project(world, request):
    project = Project(world)
    if request.node.get_closest_marker("no_shortcuts"):
        project.shortcuts = []
    return project


@pytest.fixture
def inflate():
    """Makes a file sparse and huge until the test ends.

    pytest keeps its folders, and whatever copies or archives them would read every byte.
    """
    paths = []

    def grow(path, size):
        paths.append(path)
        os.truncate(path, size)

    yield grow
    for path in paths:
        path.unlink()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("hardware"):
        report.outcome = "failed"
        report.longrepr = f"Only hardware tests may skip in CI: {report.longrepr}"
    if call.when == "call" or not report.passed:
        outcomes.add(report.outcome)
    return report


def pytest_sessionfinish(session):
    """Tells CTest when a whole file was skipped."""
    if outcomes == {"skipped"}:
        session.exitstatus = 77
