"""A model is asked only where the heal without it is refused, and its answer meets the same refusals."""

import pytest

from gluecrawl import MappingError
from gluecrawl.columns import Wanted, parse_columns
from gluecrawl.mapper.heal import heal
from gluecrawl.mapper.live.site import map_site
from gluecrawl.mapper.model.client import named_model
from tests.mapper.mock_model import Reading, configured_mock
from tests.support.healing import SavedSite, items
from tests.support.listings import name_of, price_of

ITEM = '<li class="item"><h3>{name}</h3><p class="price">£{price:.2f}</p></li>'
TILE = '<div class="a"><h3>{name}</h3><p class="b">£{price:.2f}</p></div>'
KNOWN, NEW = range(1, 9), range(20, 28)
TWO_LISTS = f"<div>{items(TILE, range(30, 40))}</div><ul>{items(ITEM.replace('item', 'c'), NEW)}</ul>"


@pytest.fixture
def model(monkeypatch):
    with configured_mock(monkeypatch) as server:
        yield server


def healed_rows(after):
    old, new = (SavedSite({"": f"<h1>Kitchen</h1>{body}"}) for body in (f"<ul>{items(ITEM, KNOWN)}</ul>", after))
    config = map_site(old.start, Wanted(columns=parse_columns("name,price:number")), old)
    healed = heal(config, config.rows(old.start), new.start, new, ["price"], model=named_model())
    return healed.config.rows(new.start)


def rows(numbers):
    return [{"name": name_of(n), "price": price_of(n)} for n in numbers]


def test_the_model_is_not_asked_where_the_known_rows_settle_it(model):
    assert healed_rows(f"<div>{items(TILE, KNOWN)}</div>") == rows(KNOWN)
    assert not model.requests


def test_the_model_tells_which_of_two_lists_is_the_listing(model):
    model.replies = [Reading(model, {"name": name_of(20), "price": f"£{price_of(20):.2f}"})]
    assert healed_rows(TWO_LISTS) == rows(NEW)
    assert name_of(1) in model.prompts[0]
    assert "price (number)" in model.prompts[0]


def test_the_models_answer_is_refused_if_it_reads_an_old_price(model):
    gone = ITEM.replace('<p class="price">£{price:.2f}</p>', "<del>£{price:.2f}</del><p>Ask us</p>")
    model.replies = [Reading(model, {"name": name_of(1), "price": f"£{price_of(1):.2f}"})]
    with pytest.raises(MappingError, match=r"The model did no better: .*'price'"):
        healed_rows(f"<ul>{items(gone, KNOWN)}</ul>")


def test_a_model_that_fails_is_named_beside_the_refusal(model):
    model.replies = [500]
    with pytest.raises(MappingError, match=r"could be the listing.*openai/mock"):
        healed_rows(TWO_LISTS)
