import shutil

import pytest
from released.models import respond
from released.reading import WHOLE_SETS


@pytest.fixture(params=WHOLE_SETS, ids=lambda folder: folder.name)
def samples(request, eba, tmp_path):
    """Fills the working folder with a copy, and gives the frozen folder."""
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    return request.param


@pytest.fixture
def models(provider):
    provider.respond = respond
    return provider
