"""Code blocks and formulas, freed from the markup that highlighters and typesetters wrap them in."""

import re
from itertools import islice

from turbohtml import Element, Text

_LANGUAGE = re.compile(r"(?:^|\s)(?:lang(?:uage)?-|highlight-(?:source-)?|brush:\s*|sourceCode\s+)([\w+#-]+)")
_NO_LANGUAGE = ("default", "none", "text", "plaintext", "undefined", "sourcecode")
LINE_NUMBERS = ".linenos, .lineno, .linenodiv, .line-numbers-rows, .hljs-ln-numbers, .rouge-gutter, td.gutter"


def tidy_code_block(block: Element) -> None:
    if block.find():
        block.remove(f"button, {LINE_NUMBERS}")
        for sample in block.select(":scope > code[class*=lang] + code[class*=lang]"):  # a tab shows one at a time
            sample.insert_before(Text("\n\n"))
    if language := _language(block):
        block.strip_tags("code")
        block.attrs["class"] = f"language-{language}"


def _language(block: Element) -> str | None:
    """Highlighters name it on the <code>, on the <pre>, or on a wrapper or two around it."""
    for element in (block.find("code"), block, *islice(block.ancestors, 2)):
        if type(element) is Element:
            named = _LANGUAGE.search(element.attr("class") or "")
            language = element.attr("data-language") or element.attr("data-lang") or (named and named[1])
            if language and language.lower() not in _NO_LANGUAGE and not language.count(" "):
                return language
    return None


def tidy_math(formula: Element) -> None:
    """The TeX source where the page has it. Otherwise the symbols, with powers and fractions kept apart."""
    source = formula.select_one('annotation[encoding*="tex" i]')
    if tex := (source.text if source else formula.attr("alttext") or "").strip():
        if typeset := formula.closest(".katex"):  # holds the formula a second time, as styled spans
            formula = typeset
        formula.replace_with(Element("code", children=[Text(tex)]))
        return
    formula.remove("annotation")
    for selector, mark in (("msup", "^"), ("msub", "_"), ("mfrac", "/")):
        for second in formula.select(f"{selector} > :nth-child(2)"):
            for part in second.parent.select(":scope > mrow") if second.parent else ():
                part.insert(0, Text("("))
                part.append(Text(")"))
            second.insert_before(Text(mark))
