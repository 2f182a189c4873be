import pytest

from tests.homes import opened


@pytest.fixture
def session(tmp_path):
    with opened(tmp_path) as session:
        yield session
