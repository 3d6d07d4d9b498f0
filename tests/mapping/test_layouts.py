import jmespath
import parsel
import pytest

from gluecrawl import MappingError, Page, map_pages
from gluecrawl.extraction.config import dump_config, load_config
from gluecrawl.extraction.selectors import is_xpath
from tests.mapping.shapes_of_pages import LAYOUTS


@pytest.mark.parametrize("name", LAYOUTS)
def test_layout_gives_its_rows_from_a_saved_config(name):
    layout = LAYOUTS[name]
    config = load_config(dump_config(map_pages([layout.page], columns=list(layout.columns))))
    assert config.rows(layout.page) == layout.rows
