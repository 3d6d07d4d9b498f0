"""Random shops with random faults on random pages: a run has exactly the right rows, or it is not ok."""

import random

import pytest

from tests.support.faulty import DESIGNS, DETAIL_FAULTS, PAGE_FAULTS, Shop, changing, shuffling
from tests.support.offline import OfflineJob
from tests.support.stored import db_fixture  # noqa: F401

SEEDS = range(120)
# On a last page these leave just what a shorter listing would show. Only a stated total tells the two apart.
NEED_A_SEQUEL = {"few rows", "a row rebuilt", "teaser in unknown words"}


def random_shop(rng):
    size, pages = rng.choice([6, 8, 10, 15]), rng.randint(3, 7)
    short_by = rng.choice([0, 0, 1, size - 5])
    always_next = rng.random() < 0.2
    return Shop(
        count=size * pages - short_by,
        size=size,
        design=rng.choice(list(DESIGNS)),
        total=rng.random() < 0.4,
        details=rng.random() < 0.2,
        past_end="empty" if always_next else rng.choice(["404", "empty", "last", "first"]),
        always_next=always_next,
        pinned=rng.random() < 0.15,
    )


def add_fault(shop, rng):
    page, kind = rng.randint(2, shop.pages), rng.random()
    if kind < 0.08:
        return shuffling(shop, rng) and "random order"
    if kind < 0.16:
        return changing(shop, page, lambda numbers: numbers.insert(1, 500)) and "a row added"
    if kind < 0.24 and shop.total:
        return changing(shop, page, lambda numbers: numbers.pop(1)) and "a row removed"
    if shop.details and kind < 0.7:
        name = rng.choice(list(DETAIL_FAULTS))
        shop.faults[f"item {rng.choice(shop.numbers)}"] = DETAIL_FAULTS[name][0]
        return f"detail: {name}"
    name = rng.choice(list(PAGE_FAULTS))
    page = min(page, shop.pages - (name in NEED_A_SEQUEL))
    if name in ("pager gone", "teaser in unknown words") and shop.past_end == "last":
        shop.past_end = "404"  # its last page, which has no link back, would pass for suggestions at any address
    if name == "says it is empty" and shop.past_end == "empty":  # it would be like any page past the end
        page = min(page, shop.pages - 1)
    for at in range(
        page, page + 1 if name in (*NEED_A_SEQUEL, "says it is empty") or rng.random() < 0.7 else shop.pages + 1
    ):
        shop.faults[at] = PAGE_FAULTS[name][0]
    return f"{name} on {list(shop.faults)}"


def in_order(rows):
    return sorted(rows, key=lambda row: row["name"])


def check(db, seed, make_job=lambda db, shop: OfflineJob(db, shop.config)):
    rng = random.Random(seed)
    shop = random_shop(rng)
    clean = make_job(db, shop)
    for _ in range(2):
        run = clean.run(shop)
        assert (run.verdict, run.error, clean.rows) == ("ok", None, shop.rows()), shop
        shop.numbers = [n + rng.choice([0, 200]) for n in shop.numbers]
    job, before = clean if rng.random() < 0.5 else make_job(db, shop), shop.rows()
    fault = add_fault(shop, rng)
    if job.run(shop).verdict == "ok":
        assert in_order(job.rows) in (in_order(before), in_order(shop.rows())), (fault, job is clean, shop)


@pytest.mark.parametrize("part", range(4))
def test_a_run_is_right_or_not_ok_and_a_faultless_one_is_ok(db, part):
    for seed in SEEDS[part::4]:
        check(db, seed)
