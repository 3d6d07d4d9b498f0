"""What is proposed, whichever chooser then picks among it."""

import os
import subprocess
import sys
from pathlib import Path

from gluecrawl import Page
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.propose import propose_listings, propose_single
from tests.mapper.shapes_of_pages import LAYOUTS, NAMES, PRICES, each, page


def card(i):
    return (
        f'<div class="card"><h3><a href="/p/{i}">{NAMES[i % 6]} {i}</a></h3><p class="price">{PRICES[i % 6]}</p></div>'
    )


def lists_of(one):
    return propose_listings([Outline(one)])


def print_proposals():
    for layout in LAYOUTS.values():
        for records in [*lists_of(layout.page), propose_single([Outline(layout.page)])]:
            print(records.selector, records.section, records.quality, records.traits)
            for field in records.fields:
                print(field.locator, field.plural, field.values, field.labels, field.hints, field.traits, field.cost)


def test_proposals_are_the_same_in_every_process():
    command = [sys.executable, "-c", "from tests.mapper.test_proposals import print_proposals; print_proposals()"]
    root = Path(__file__).parents[2]
    first, second = (
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}, cwd=root).splitlines()
        for seed in ("1", "2")
    )
    assert len(first) > 500
    assert first == second


def test_a_very_long_list_is_proposed_from_a_sample_and_counted_whole():
    outline = Outline(page(f"<div class=list>{each(card, range(8000))}</div>"))
    records = propose_listings([outline])[0]
    assert records.count == 8000
    assert len(outline.kids) < 8000 * 4 / 3


def test_a_list_in_noscript_is_proposed_unless_scripts_have_run():
    html = f"<div id=app></div><noscript><div class=list>{each(card, range(30))}</div></noscript>"
    assert lists_of(page(html))[0].count == 30
    assert not lists_of(Page("http://shop.test/", html, rendered=True))
