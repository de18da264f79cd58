import pytest

from tests.support.cluster import Cluster, configure_radio


@pytest.fixture
def cluster(radio, postgres_url, broker_url):
    configure_radio(radio)
    with Cluster(radio, postgres_url, broker_url) as cluster:
        yield cluster
