import pytest

from tests.evaluate.workspace import Workspace


@pytest.fixture
def work(tmp_path, upstream):
    return Workspace(tmp_path, upstream)
