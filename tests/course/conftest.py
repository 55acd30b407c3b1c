import pytest

from tests.course.school import School


@pytest.fixture
def school(house):
    return School(house)
