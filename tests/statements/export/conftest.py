import itertools

import pytest
from exported import Bucket

numbers = itertools.count()


@pytest.fixture
def bucket(server):
    """A bucket on the shared server that nothing has written to."""
    return Bucket(server, f"export-{next(numbers)}")
