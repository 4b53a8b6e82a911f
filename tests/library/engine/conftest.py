import pytest

from library.engine.store import Library, open_library
from tests.library.articles import fill


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "library")


@pytest.fixture(scope="session")
def filled_dir(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filled")
    fill(open_library(folder))
    return folder


@pytest.fixture
def snapshot(filled_dir):
    return open_library(filled_dir).snapshot()
