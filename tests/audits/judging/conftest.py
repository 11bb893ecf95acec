import pytest
from support.judged_audits import judge


@pytest.fixture
def provider(provider):
    provider.respond = judge
    return provider
