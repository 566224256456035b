import pytest

from guard.core.engine import Outcome
from guard.review import traffic
from guard.review.filters import Filters
from tests.review.support import CASE, verdict


@pytest.mark.anyio
async def test_a_check_that_failed_on_a_replaced_answer_is_not_counted_as_replacing_it(store):
    first = verdict().model_copy(update={"reasons": ["confidence", "harm:failed"]})
    store.submit(verdict("pass", 0.9), [CASE], original=Outcome(first, CASE))
    counted = await store.read(lambda archive: traffic.count(archive, Filters()))
    assert counted.ranked("check") == [("confidence", {"replaced": 1})]
