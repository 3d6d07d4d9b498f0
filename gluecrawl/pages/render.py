"""Markdown and plain text. The tree is first put into the shapes that turbohtml's C renderers get right."""

from turbohtml import Element, Markdown, PlainText

from gluecrawl.pages.urls import absolute_url


def to_markdown(root: Element, base_url: str) -> str:
    root.rewrite_links(lambda href: absolute_url(href, base_url))
    return root.to_markdown(Markdown(inline=Markdown.Inline(sup="^")))


def to_text(root: Element) -> str:
    return root.to_text(PlainText())
