"""Generated lists whose records hold what misleads: a second amount or date, a badge, facts that shift or share a line.

Each maker takes a page's random source and style, and gives a function from a row's number to its HTML and cells.
"""

import random

from benchmarks.ranking.plain_pages import DATES, FACTS, MENU, MONTHS

CITIES = "Leeds,Austin,Lyon,Osaka,Perth,Denver,Porto,Tampa,Berlin,Toronto,Remote,New York,Bristol,Madrid"
LEVELS = "Senior,Junior,Lead,Data,Sales,Staff,Product,Field,Research,Support"
ROLES = "Engineer,Nurse,Director,Clerk,Analyst,Manager,Designer,Driver,Chef"
UTILITIES = "text-sm,text-lg,font-bold,mt-2,text-gray-500,px-3,small,mb-1"


def busy_cases(count):
    """In the corpus's shape, as `plain_cases` are."""
    return [_case(seed) for seed in range(count)]


def _case(seed):
    pick = random.Random(f"busy {seed}")
    kind, make = pick.choice([*MAKERS.items(), ("product", _product), ("job", _job)])
    record, url = make(pick, _Style(pick)), f"http://busy{seed}.test"
    shown, rows = zip(*map(record, range(pick.choice([6, 8, 10, 12, 20]))), strict=True)
    names = [name for place, name in enumerate(rows[0]) if place == 0 or pick.random() < 0.7]
    names = [name for name in names if any(row[name] for row in rows)]
    box = pick.choice([f'<div class="{kind}">{{}}</div>', '<div class="card">{}</div>', "<article>{}</article>"])
    cards, things = [card if card.startswith("<p>") else box.format(card) for card in shown], f"{kind}s"
    if seed % 15 == 1:
        cards = ["<h2>Our picks</h2><div>", *cards[2:5], f"</div><h2>All {things}</h2><div>", *cards, "</div>"]
    elif seed % 5 == 0:  # in two boxes, of which a goal may name one
        cut, word = pick.randint(3, len(cards) - 3), pick.choice(["", "", "Tier", "Level", "Group"])
        heads = [f"<h2>{word} {n} {things}</h2>" * bool(word) for n in (1, 2)]
        cards = [f"{heads[0]}<div>", *cards[:cut], f"</div>{heads[1]}<div>", *cards[cut:], "</div>"]
        if word and (number := pick.choice([0, 1, 2])):
            rows, things = rows[:cut] if number == 1 else rows[cut:], f"{word} {number} {things}"
    html = f"<html><title>Site</title><body><nav><ul>{MENU}</ul></nav><main>{''.join(cards)}</main></body></html>"
    cells = [{name: (row[name] or "").replace("URL", url) or None for name in names} for row in rows]
    goal = f"Get the {things}, with {', '.join(names)}" if seed % 5 == 0 or pick.random() < 0.5 else None
    absent = pick.sample(["isbn", "weight", "mileage", "director", "calories", "member_price"], 2)
    page = {"url": url, "html": html, "rows": cells}
    return {"id": f"busy-{seed}", "set": "busy", "pages": [page], "goal": goal, "columns": names, "absent": absent}


class _Style:
    """Wraps a value in an element whose class says what it holds, how it looks, or nothing."""

    def __init__(self, pick):
        self.pick, self.naming, self.forms = pick, pick.choice(["named", "looks", "bare"]), {}

    def __call__(self, name, value, tags="span p div"):
        if name not in self.forms:
            looks = " ".join(self.pick.sample(UTILITIES.split(","), 2))
            named = {"named": f' class="{name}"', "looks": f' class="{looks}"', "bare": ""}[self.naming]
            self.forms[name] = f"<{(tag := self.pick.choice(tags.split()))}{named}>{{}}</{tag}> "
        return self.forms[name].format(value) if value else ""

    def title(self, n, text):
        return self("title", f'<a href="/p/{n}">{text}</a>', "h2 h3 h4 div")


def _some(pick, *options):
    return {option for option in options if pick.random() < 0.3}


def _one(pick, text):
    return pick.choice(text.split(","))


def _fact(pick, key, n):
    return FACTS[key].forms[0](pick, n)


def _product(pick, style):
    has = _some(pick, "sale", "save", "shipping", "unit", "monthly", "stars", "sticker", "badge", "picture")
    money, is_first = pick.choice(["${:.2f}", "£{:.2f}", "€{:.2f}"]).format, pick.random() < 0.5
    struck, is_boxed = pick.choice(["s", "del"]), pick.random() < 0.6
    full, empty = pick.choice([("fa fa-star", "fa fa-star-o"), ("fas fa-star", "far fa-star"), ("star on", "star")])
    votes = pick.choice(["({})", "{} reviews"])

    def record(n):
        name, price, is_odd = _fact(pick, "title", n), pick.randint(500, 40000) / 100, n % 3 == 1
        old = money(price * 1.25) if is_odd and "sale" in has else None
        others = f"<{struck}>{old}</{struck}> " * bool(old)
        others += style("saving", f"Save {money(price / 4)}", "span") * (is_odd and "save" in has)
        others += style("shipping", f"+{money(pick.randint(2, 9))} shipping", "span small") * ("shipping" in has)
        others += style("unit", f"{money(price * 2)}/kg", "span small") * ("unit" in has)
        others += style("finance", f"{money(price / 12)} per month", "span p") * ("monthly" in has)
        own = style("price", money(price), "span b strong")
        amounts = others + own if is_first else own + others
        stars, count = pick.randint(1, 5), str(pick.randint(1, 900))
        icons = "".join(f'<i class="{full if place < stars else empty}"></i>' for place in range(5))
        html = '<img src="/sale.png" alt="Sale">' * (is_odd and "sticker" in has)
        html += f'<img src="/i/{n}.jpg" alt="">' * (is_pictured := not has.isdisjoint({"sticker", "picture"}))
        html += style("badge", "New", "span") * (n % 4 == 2 and "badge" in has) + style.title(n, name)
        html += f'<div class="rating">{icons} <span>{votes.format(count)}</span></div>' * ("stars" in has)
        cells = {"name": name, "price": money(price), "old_price": old, "url": f"URL/p/{n}"}
        cells |= {"rating": str(stars), "review_count": count} if "stars" in has else {}
        cells |= {"image": f"URL/i/{n}.jpg"} if is_pictured else {}
        return html + (f"<div>{amounts}</div>" if is_boxed else amounts), cells

    return record


def _job(pick, style):
    has, layout = _some(pick, "pay", "pay", "range", "closes", "featured"), pick.choice(["line", "line", "chips", "at"])
    mark, day, has_day = pick.choice([" · ", " • ", " | "]), pick.choice(DATES), pick.random() < 0.5
    order, is_range_asked = pick.sample(["location", "job_type"], 2), pick.random() < 0.4

    def record(n):
        title, company, low = (
            f"{_one(pick, LEVELS)} {_one(pick, ROLES)}",
            _fact(pick, "company", n),
            pick.randint(30, 90),
        )
        cells = {"title": title, "company": company, "location": _one(pick, CITIES)}
        cells["job_type"] = _one(pick, "Full-time,Full-time,Part-time,Contract")
        facts, ends = [cells[key] for key in order], [f"${low},000", f"${low + 15},000"]
        if has & {"pay", "range"}:
            ends = ends if n % 4 != 2 else [None, None]
            facts += [pay] if (pay := ends[0] and " - ".join(ends[: 1 + ("range" in has)])) else []
            is_split = is_range_asked and "range" in has
            cells |= {"min_salary": ends[0], "max_salary": ends[1]} if is_split else {"salary": pay}
        if layout == "line":
            html = style.title(n, title) + style("meta", mark.join([company, *facts]), "p div")
        else:
            chips = "".join(f"<li>{fact}</li>" for fact in ["Featured"] * ("featured" in has and n % 3 == 1) + facts)
            head = style.title(n, f"{title} at {company}" if layout == "at" else title)
            html = f"{head}{style('company', company, 'p div') * (layout != 'at')}<ul>{chips}</ul>"
        if has_day:
            cells |= {"date": day(pick, n)} | ({"deadline": day(pick, n)} if "closes" in has else {})
            html += style("closes", f"Closes {cells['deadline']}") if "closes" in has else ""
            html += style("posted", f"Posted {cells['date']}")
        return html, cells

    return record


def _branch(pick, style):
    bold, is_split, is_boxed = pick.choice(["b", "strong"]), pick.random() < 0.5, pick.random() < 0.5
    who, has_zip = pick.choice(["company", "person", "title"]), pick.random() < 0.5

    def record(n):
        name, phone, city = _fact(pick, who, n), _fact(pick, "phone", n), _one(pick, CITIES.replace("Remote,", ""))
        street = f"{pick.randint(1, 900)} {_one(pick, 'Mill,High,Park,Elm')} {_one(pick, 'Street,Road,Avenue')}"
        state, code = _one(pick, "TX,CO,FL,NY,OR"), str(pick.randint(10000, 99999))
        lines = f"{street}<br>{f'{city}, {state} {code}' if has_zip else city}<br>{phone}"
        html = f"<h3>{name}</h3><p>{lines}</p>" if is_boxed else f"<p><{bold}>{name}</{bold}><br>{lines}</p>"
        cells = {"name": name, "phone": phone} | ({"street": street, "city": city} if is_split else {})
        return html, cells | ({"state": state, "zip": code} if is_split and has_zip else {})

    return record


def _member(pick, style):
    job = pick.choice(["title", "title", "job_title", "position", "role"])

    def record(n):
        name, role, email = (
            _fact(pick, "person", n),
            f"{_one(pick, LEVELS)} {_one(pick, ROLES)}",
            _fact(pick, "email", n),
        )
        html = style("name", name, "h3 h4 strong") + style("role", role) + f'<a href="mailto:{email}">Email</a>'
        return html, {"name": name, job: role, "email": email}

    return record


def _event(pick, style):
    order = pick.choice(["month day year", "day month year", "day month", "month day"]).split()

    def record(n):
        parts = {"day": str(pick.randint(1, 28)), "month": pick.choice(MONTHS.split())[:3], "year": "2026"}
        title, venue = _fact(pick, "title", n), _fact(pick, "venue", n)
        tile = style("calendar", "".join(style(part, parts[part], "span div") for part in order), "div")
        cells = {"title": title, "date": " ".join(parts[part] for part in order), "venue": venue}
        return tile + style.title(n, title) + style("venue", venue), cells

    return record


def _track(pick, style):
    form = pick.choice(["{0} by {1}", "{1} – {0}", "{1} - {0}", '<a href="/p">{0}</a> by {1}', "<i>{0}</i> — {1}"])
    who = pick.choice(["artist", "author"]) if "by" in form else "artist"

    def record(n):
        title, maker = _fact(pick, "title", n), _fact(pick, "person", n)
        return form.format(title, maker), {who: maker, "title": title}

    return record


def _course(pick, style):
    day, is_timed, dash = pick.choice(DATES), pick.random() < 0.5, pick.choice([" - ", " – ", " to "])

    def record(n):
        title, hour, first = _fact(pick, "title", n), pick.randint(10, 19), day(pick, n)
        ends = (f"{hour}:00", f"{hour + 2}:30") if is_timed else (first, day(pick, n))
        names = ("start_time", "end_time") if is_timed else ("start_date", "end_date")
        html = style.title(n, title) + style("when", f"{first}, " * is_timed + dash.join(ends))
        return html, {"title": title} | dict(zip(names, ends, strict=True))

    return record


MAKERS = {
    "track": _track,
    "course": _course,
    "product": _product,
    "job": _job,
    "office": _branch,
    "member": _member,
    "event": _event,
}
