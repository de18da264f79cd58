import pytest

from tests.support.cluster import Cluster, configure_radio
from tests.support.raar import Raar


@pytest.fixture
def cluster(radio, postgres_url, broker_url):
    configure_radio(radio)
    with Cluster(radio, postgres_url, broker_url) as cluster:
        yield cluster


@pytest.fixture
def raar(radio):
    return Raar(radio)
