import pytest

from tests.review.support import TOKEN, client_of, opened, running_postgres


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as cluster:
        yield cluster


@pytest.fixture(autouse=True)
def admin_token(monkeypatch):
    monkeypatch.setenv("GUARD_ADMIN_TOKEN", TOKEN)


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path}/guard.db"


@pytest.fixture(params=["sqlite", "postgres"])
def url(request, sqlite_url):
    return sqlite_url if request.param == "sqlite" else request.getfixturevalue("postgres").new_database()


@pytest.fixture
async def store(url, monkeypatch):
    monkeypatch.setattr("guard.review.store._CATCH_UP_S", 60)  # reads see every write, however busy the machine is
    async with opened(url, keep_passed=1) as store:
        yield store


@pytest.fixture
async def client(store):
    async with client_of(store) as client:
        yield client
