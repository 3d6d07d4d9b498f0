"""Pages that answer 200 but stand in place of the content: challenges, logins and errors.

A wall both announces itself and has little else to say. A manual's page about errors does only the first.
"""

import re

from turbohtml import Document, Element

from gluecrawl.pages.text import inline_text
from gluecrawl.pages.visible import own_content

CHALLENGE, LOGIN, ERROR = "a challenge page", "a login page", "an error page"

# Each of these must be a whole title, or a whole part of one such as "Sign in | Shop".
_HEADLINES = re.compile(
    r"(?:(?:sorry|oops|whoops|uh.oh|please|we're|we are|this|the|an?|you|site|website|page|is|has been|currently)\W+)*"
    r"(?:(?P<challenge>"
    r"just a moment|one moment(?:, please)?|one more step|attention required|(?:access|request) (?:to this page has been )?"
    r"(?:denied|blocked|rejected|restricted)|(?:have been )?blocked|are you (?:a )?(?:human|robot|bot)|"
    r"(?:human|bot|robot|browser|security) (?:check(?:point)?|verification|challenge)|(?:re|h)?captcha(?: \w+)?|"
    r"checking your browser.*|verif\w+ (?:that )?you(?: are|'re) .*|verification required|pardon our interruption|"
    r"making sure you're not a bot|ddos.\w+|un instant|un momento|einen moment|zugriff verweigert|accès refusé"
    r")|(?P<login>"
    r"(?:(?:member|user|customer|account|must|need to) )?(?:log|sign)[ -]?(?:in|on)(?: (?:required|page|to .{1,40}|or .{1,25}))?|"
    r"(?:authentication|authori[sz]ation) required|(?:your )?session (?:has )?(?:expired|timed out)|members only|"
    r"anmeld(?:en|ung)|einloggen|(?:se )?connecter|connexion|inicia?r? sesión|accedi|entrar|inloggen|вход|войти|"
    r"ログイン|登录|登入|로그인"
    r")|(?P<error>"
    r"(?:(?:http|error)\W+)*(?:[45]\d\d\W*)?(?:"
    r"(?:(?:internal|server|application|database|unexpected|fatal|runtime|system|unknown) )*error(?: [45]\d\d)?"
    r"(?: (?:has )?occurred| establishing .*| page)?|(?:page |file )?not found|(?:can ?not|can't|could not) be found|"
    r"(?:service )?(?:temporarily )?(?:unavailable|down|offline)|bad gateway|gateway time-?out|forbidden|unauthori[sz]ed|"
    r"too many requests|rate limit(?:ed| exceeded)|something(?: has)? (?:went|gone) wrong|try again later|"
    r"(?:(?:under|down for|scheduled|undergoing) )+maintenance|maintenance mode|(?:we'll |we will )?be (?:right back|back soon|back shortly)|"
    r"technical difficulties|40[134]|429|50[0234]|oops|whoops|"
    r"fehler|erreur|errore|erro|ошибка|エラー|错误|(?:seite )?nicht gefunden|(?:page )?(?:introuvable|non trouvée)|"
    r"página no encontrada|wartungsarbeiten"
    r")))\W*",
    re.I,
)
# What a wall says to its visitor, on a page that says almost nothing else.
_PLEAS = re.compile(
    r"(?P<challenge>(?:verify|confirm|prove|verifying) (?:that )?you(?: are|'re) (?:a |not a )?(?:human|robot|bot)|"
    r"checking (?:your browser|if the site connection)|enable (?:javascript|js) and (?:cookies|disable)|"
    r"unusual (?:traffic|activity) from your|complete the (?:security check|captcha)|incident id)"
    r"|(?P<login>(?:please|you must|you need to) (?:be )?(?:log|sign)(?:ged|ed)? ?in to (?:continue|view|see|access) ?(?!price)|"
    r"your session has expired)"
    r"|(?P<error>please try again (?:later|in a)|something went wrong|(?:is|are|service) temporarily unavailable|"
    r"(?:down for|undergoing) (?:scheduled )?maintenance|internal server error)",
    re.I,
)
_KINDS = {"challenge": CHALLENGE, "login": LOGIN, "error": ERROR}
_TITLE_PARTS = re.compile(r"\s[-|–—·•»/]\s|[:!|]\s|\.\s(?<!\d\.\s)")
_LONGEST_HEADLINE = 80
_LONGEST_WALL = 700  # characters of the page's own text
_LONGEST_PLEA = 250
_LONGEST_BESIDE_FORM = 60
_FEW_BLOCKS = 6


def find_wall(document: Document, title: str) -> str | None:
    heading = document.select_one("h1") or document.select_one("h2")
    announced = _announced(title) or (heading and _announced(heading.text))
    password = document.select_one('input[type="password" i]')
    if not announced and not password and _has_many_blocks(document):
        return None
    content = own_content(document)
    text = inline_text(content).replace("’", "'")
    if len(text) > _LONGEST_WALL * (2 if password else 1) or _teaches(content):
        return None
    if announced:
        return announced if announced != LOGIN or password or _is_bare(content, text) else None
    if password and _is_all_form(content, text):
        return LOGIN
    plea = _PLEAS.search(text) if _is_bare(content, text) else None
    return _KINDS[plea.lastgroup or ""] if plea else None


def _announced(headline: str) -> str | None:
    for part in _TITLE_PARTS.split(" ".join(headline.replace("’", "'").split())):
        if len(part) <= _LONGEST_HEADLINE and (match := _HEADLINES.fullmatch(part)):
            return _KINDS[match.lastgroup or ""]
    return None


def _has_many_blocks(document: Document) -> bool:
    """The quick way out for ordinary pages."""
    return len(document.find_all(["p", "td", "dt", "pre", "h3"], limit=_FEW_BLOCKS)) == _FEW_BLOCKS


def _teaches(content: Element) -> bool:
    """Code samples mark a manual's page. A stack trace has no <code> in prose."""
    return content.select_one("p code, pre code, dt code") is not None and "ray id" not in content.text.lower()


def _is_bare(content: Element, text: str) -> bool:
    return len(text) <= _LONGEST_PLEA and len(content.select("li, tr, article")) < 3


def _is_all_form(content: Element, text: str) -> bool:
    form = content.select_one('form:has(input[type="password" i])')
    return form is not None and len(text) - len(inline_text(form)) <= _LONGEST_BESIDE_FORM
