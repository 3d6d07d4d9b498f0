import json

from gluecrawl.exports.write import Pages, Table


def table(rows, name="shop", **types):
    names = list(rows[0]) if rows else list(types)
    return Table(name, [(column, types.get(column, "text")) for column in names], map(json.dumps, rows))


def page(url, text="Hello", content="markdown", **extra):
    record = {"url": url, "depth": 0, "status": 200, "contentType": "text/html"}
    if content != "urls":
        record[content] = text
    return record | {"metadata": {"title": "T", "description": None, "language": "en"}, "links": [url]} | extra


def pages(records, content="markdown"):
    return Pages(content, len(records), True, map(json.dumps, records))
