"""A row for each review on each product's page."""

import re
from contextlib import closing

import pytest

from gluecrawl.store import configs, jobs
from gluecrawl.store.database import connect
from tests.mapper.mock_model import Reading, configured_mock
from tests.support.offline import OfflineJob
from tests.support.site import Reply, html

GOAL = "Name, reviewer and score of each review"
NAMES = [f"{kind} {thing}" for thing in ("Mug", "Jug", "Bowl") for kind in ("Red", "Blue", "Tall", "Wide")]
PEOPLE = ["Ana Ruiz", "Ben Okafor", "Chen Wei", "Dora Lim", "Eli Stone", "Faye Moor", "Gus Hart", "Ida Berg"]
COUNTS = [2, 0, 3, 1, 7, 3, 0, 2, 1, 8, 3, 2]  # a page holds three, and six products make a page


class Shop:
    """`way` leads to a product's further reviews: its "pager", a link to "all", or "nothing"."""

    def __init__(self, way="pager", counts=COUNTS, card="review", author="author"):
        self.way, self.counts, self.card, self.author, self.broken = way, counts, card, author, ()

    @property
    def rows(self):
        return [
            {"name": name, "reviewer": PEOPLE[(product + number) % 8], "score": (product * number) % 5 + 1}
            for product, name in enumerate(NAMES)
            for number in range(self.counts[product])
        ]

    def __call__(self, target):
        page = int(target.partition("page=")[2] or 1)
        if target in self.broken:
            return Reply(status=500)
        if match := re.match(r"/p/(\d+)(/reviews)?", target):
            return self._product(int(match[1]), page, bool(match[2]))
        cards = "".join(
            f'<li class="product"><h3><a href="/p/{n}">{NAMES[n]}</a></h3><p class="price">${n + 3}.50</p>'
            f'<p class="rating">4.{n % 10} out of 5</p></li>'
            for n in range(6 * page - 6, min(6 * page, 12))
        )
        return html(f"<ul>{cards}</ul>" + '<a rel="next" href="/?page=2">Next</a>' * (page == 1)) if cards else None

    def _product(self, product, page, whole):
        count = self.counts[product]
        reviews = "".join(
            f'<div class="{self.card}"><span class="{self.author}">{PEOPLE[(product + n) % 8]}</span> '
            f'<span class="score">{(product * n) % 5 + 1}</span><p>It came in {n + 2} days, well packed.</p></div>'
            for n in (range(count) if whole else range(3 * page - 3, min(3 * page, count)))
        )
        ways = {
            "pager": f'<a rel="next" href="/p/{product}?page={page + 1}">Next</a>',
            "all": f'<a href="/p/{product}/reviews">See all reviews</a>',
        }
        onward = ways.get(self.way, "") * (count > 3 * page and not whole)
        latest = '<div class="review"><span class="author">Zed Last</span> <span class="score">1</span></div>'
        neighbour = f'<a class="next" href="/p/{(product + 1) % 12}">Next</a>'
        return html(
            f"<main><h1>{NAMES[product]}</h1><p>{count} reviews</p><section><h2>Reviews</h2><div>{reviews}</div>"
            f"{onward}</section>{neighbour}</main><aside><h2>Latest</h2>{latest * 2}</aside>",
            NAMES[product],
        )


@pytest.fixture
def db():
    with closing(connect(None)) as database:
        yield database


@pytest.mark.parametrize("way", ["pager", "all"])
@pytest.mark.parametrize("counts", [COUNTS, [2, 0, 3, 1, 2, 3, *COUNTS[6:]]], ids=["sampled", "unseen"])
def test_each_review_is_a_row(db, way, counts):
    job, shop = OfflineJob(db, goal=GOAL), Shop(way, counts)
    run = job.run(shop)
    assert (run.verdict, run.error, job.rows) == ("ok", None, shop.rows)
    assert configs.in_use(db, jobs.get(db, job.job.id)).doubts == []


@pytest.mark.parametrize(("way", "message"), [("pager", "/p/9?page=2"), ("nothing", "says that it has 7, but 3")])
def test_reviews_that_are_not_reached_make_the_run_partial(db, way, message):
    job, shop = OfflineJob(db, goal=GOAL), Shop(way)
    shop.broken = ["/p/9?page=2"]
    run = job.run(shop)
    assert run.verdict == "partial" and message in run.error


@pytest.mark.parametrize("change", [{"card": "opinion"}, {"author": "who"}], ids=["rows", "column"])
def test_changed_reviews_are_healed(db, change):
    job, shop = OfflineJob(db, goal=GOAL), Shop(**change)
    job.run(Shop())
    run = job.run(shop)
    assert (run.verdict, run.error, job.rows) == ("ok", None, shop.rows)


def test_the_parent_need_give_no_column(db):
    job, shop = OfflineJob(db, goal="reviewer and score of each review of each product"), Shop()
    job.run(shop)
    assert job.rows == [{"reviewer": row["reviewer"], "score": row["score"]} for row in shop.rows]


def test_a_goal_for_the_products_still_gives_products(db):
    job = OfflineJob(db, goal="name and price of each product")
    job.run(Shop())
    assert len(job.rows) == 12 and not any(target.startswith("/p/") for target in job.asked)


def test_a_model_leads_on_the_detail_pages(db, monkeypatch):
    def reply(prompt):
        values = {"reviewer": "Chen Wei", "score": "1"} if "each review" in prompt else {"name": "Red Mug"}
        return Reading(model, values, {"score": "number"})(prompt)

    with configured_mock(monkeypatch) as model:
        model.replies = [reply]
        job, shop = OfflineJob(db, goal=GOAL), Shop()
        run = job.run(shop)
    assert job.rows == shop.rows and not any("built-in" in note for note in run.notes)
    assert any("It came in" in prompt for prompt in model.prompts)


def test_from_the_command_line(cli, site):
    shop = Shop()
    site.pages["*"] = lambda seen: shop(seen.target) or Reply(status=404)
    cli("scrape", site.url(), GOAL, "--name", "job", "--where", "score = 5", "-o", "o.jsonl")
    assert cli.rows("o.jsonl") == [row for row in shop.rows if row["score"] == 5]
    assert re.search(r"reviewer +text +child", cli("show", "job").stdout)
