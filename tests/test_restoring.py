"""Going back to an earlier config takes along what names its columns."""

from contextlib import closing

from gluecrawl.extract.config import Column, Config, dump_config
from gluecrawl.jobs.job import describe
from gluecrawl.store import configs, jobs
from gluecrawl.store.database import connect


def test_the_key_and_the_goals_filter_follow_a_rename_that_is_undone():
    goal = "name and price of each product under £20"
    with closing(connect(None)) as db:
        job = jobs.create(db, *describe("scrape", ["https://shop.example/"], goal, None, {"key": "item"}, "local"))
        for reason, name, price in (("mapped", "name", "price"), ("corrected", "item", "cost")):
            columns = [Column(name, "text", selector="h3"), Column(price, "number", selector="b")]
            configs.save(db, job, dump_config(Config(row_selector="li", columns=columns)), reason)
        jobs.update(db, job, goal_filter='"cost" < 20')
        configs.restore(db, job, 1)
        restored = jobs.get(db, job.id)
    assert restored.options.key == ("name",)
    assert "price" in restored.goal_filter and "cost" not in restored.goal_filter
