"""Does to a parsed page what a browser would before anyone sees it, where that needs no script to be run."""

import re
from base64 import b64decode
from contextlib import suppress

from turbohtml import Comment, Document, Element, Node, Text

from gluecrawl.pages.text import inline_text

# React streams a late part in a hidden element, and a call names it and its place. $RS has the part first.
_REACT_CALL = re.compile(r"""\$R([CRS])\(\s*["']([^"']+)["']\s*,\s*["']([^"']+)["']""")
_SHADOW = "template[shadowrootmode], template[shadowroot]"
_ICONS = '[class*="material-icons"], [class*="material-symbols"]'
_CLOUDFLARE = "/cdn-cgi/l/email-protection"
_MASKS = f'[data-cfemail], a[href*="{_CLOUDFLARE}#"], joomla-hidden-mail'


def assemble(document: Document) -> Document:
    if document.select_one(f"template, {_MASKS}, {_ICONS}, [role=columnheader]"):  # most pages have none of it
        _place_streamed_parts(document)
        for template in reversed(document.select(_SHADOW)):  # inner ones first
            _flatten_shadow_root(template)
        _unmask_cloudflare(document)
        _unmask_joomla(document)
        _silence_icons(document)
        _label_grid_cells(document)
    return document


def _place_streamed_parts(document: Document) -> None:
    moves = []  # the ids of a part and of its place, and whether a fallback stands there
    for order in document.select("script:not([src]), template[data-sid]"):
        if order.tag == "template":  # the same call, for pages that allow no inline scripts
            boundary = order.attr("data-bid")
            moves.append((order.attr("data-sid"), boundary or order.attr("data-pid"), bool(boundary)))
        for kind, first, second in _REACT_CALL.findall(order.text):
            moves.append((first, second, False) if kind == "S" else (second, first, True))
    named = {element.attr("id"): element for element in document.select("[id]")} if moves else {}
    for part_id, place_id, has_fallback in moves:
        part, place = named.pop(part_id, None), named.pop(place_id, None)
        if part is None or place is None or place.parent is None or part in place.ancestors:
            continue
        # Rows and cells travel in a hidden table of their own.
        carrier = part.closest("table[hidden]") if part.tag != "div" else None
        for node in _fallback(place) if has_fallback else ():
            node.extract()
        place.replace_with(*part.children)
        (carrier or part).extract()


def _fallback(place: Element) -> list[Node]:
    """What is shown until the part arrives: all up to the comment that ends this boundary."""
    nodes: list[Node] = []
    depth = 0
    for node in place.next_siblings:
        if type(node) is Comment:
            depth += (node.data in ("$", "$?", "$!", "$~", "&")) - (node.data in ("/$", "/&"))
            if depth < 0:
                return nodes
        nodes.append(node)
    return []


def _flatten_shadow_root(template: Element) -> None:
    """The host gets the shadow tree as its content, with each of its own children in the slot that shows it."""
    host = template.parent
    if type(host) is not Element:
        return
    template.extract()
    slotted: dict[str, list[Node]] = {}
    for child in list(host.children):
        slotted.setdefault((child.attr("slot") or "") if type(child) is Element else "", []).append(child.extract())
    host.extend(list(template[0].children) if len(template) else ())
    host.remove("style")
    for slot in host.select("slot"):
        if nodes := slotted.pop(slot.attr("name") or "", None):
            slot.clear()
            slot.extend(nodes)
        # A slot that is itself passed on to an inner host has been placed by now, as those come first.
        slot.unwrap()
    unshown = (node for nodes in slotted.values() for node in nodes)
    host.extend([node for node in unshown if type(node) is Element and node.tag in ("script", "meta")])


def _silence_icons(document: Document) -> None:
    """A font draws a word such as "sell" as a picture. Where it is all that a cell says, the word is the value."""
    for icon in document.select(_ICONS):
        word, parent = icon.text.strip(), icon.parent
        if len(icon) == 1 and re.fullmatch(r"[a-z\d_]+", word) and parent:
            others = (node for node in parent.children if type(node) in (Text, Element) and node.text.strip())
            if any(type(node) is Text or not node.matches(_ICONS) for node in others):
                icon.add_class(f"icon-{word}").clear()


def _label_grid_cells(document: Document) -> None:
    """A screen reader says each cell of a table made of <div>s with its column's header. Here that is its label."""
    for grid in document.select(":is([role=table], [role=grid], [role=treegrid]):not(table)"):
        headers: dict[str, str] = {}
        for row in grid.select("[role=row]"):
            cells = row.select("[role=columnheader], [role=rowheader], [role=cell], [role=gridcell]")
            for number, cell in enumerate(cells, 1):
                column = cell.attr("aria-colindex") or str(number)
                if cell.attr("role") == "columnheader":
                    headers[column] = inline_text(cell)
                elif headers.get(column) and (cell.attr("aria-colindex") or len(cells) == len(headers)):
                    cell.attrs.setdefault("data-label", headers[column])


def _unmask_cloudflare(document: Document) -> None:
    for mask in document.select("[data-cfemail]"):
        with suppress(ValueError):
            mask.replace_with(Text(_from_cloudflare(mask.attr("data-cfemail") or "")))
    for link in document.select(f'a[href*="{_CLOUDFLARE}#"]'):
        link.normalize()
        with suppress(ValueError):
            link.attrs["href"] = "mailto:" + _from_cloudflare((link.attr("href") or "").partition("#")[2])


def _from_cloudflare(digits: str) -> str:
    key, *masked = bytes.fromhex(digits)
    return bytes(byte ^ key for byte in masked).decode()


def _unmask_joomla(document: Document) -> None:
    for mask in document.select("joomla-hidden-mail"):
        with suppress(ValueError):
            name, host, text = (b64decode(mask.attr(part) or "").decode() for part in ("first", "last", "text"))
            is_link = mask.attr("is-link") == "1"
            shown = Element("a", {"href": f"mailto:{name}@{host}"}) if is_link else Element("span")
            shown.set_inner_html(text)
            mask.replace_with(shown)
