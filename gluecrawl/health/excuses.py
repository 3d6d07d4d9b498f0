"""What sites say where a record rightly has no value, or has been withdrawn."""

import re

_NO_VALUE = (
    r"sold\b|out of stock|not in stock|discontinued|coming soon|(?:on|upon) (?:request|application)|\bpoa\b|\btb[acd]\b"
    r"|(?:call|ask|contact us|enquire|inquire) for|negotiable|competitive|not (?:yet )?(?:rated|reviewed|disclosed)"
    r"|no (?:ratings?|reviews?)|ausverkauft|vergriffen|auf anfrage|épuisé|rupture de stock|sur demande|agotado"
    r"|a consultar|esgotado|sob consulta|esaurito|su richiesta|uitverkocht|op aanvraag|нет в наличии|по запросу"
    r"|売り切れ|在庫切れ|售罄|품절"
)
_WITHDRAWN = (
    r"no longer (?:available|active|open|listed|exists?|accept|for sale|online|on the market)"
    r"|\b(?:is|was|are|has|have)(?: now| already| been)* (?:closed|expired|ended|filled|removed|deleted|withdrawn"
    r"|archived|cancell?ed|discontinued|taken down)\b|\b(?:job|vacancy|position|listing|offer|ad|auction|applications"
    r"|product|item|page|post) (?:closed|expired|ended|filled|removed|not found)\b"
    r"|nicht mehr (?:verfügbar|aktiv|online)|n'est plus disponible|a expiré|ya no está disponible|ha caducado"
    r"|não está mais disponível|non è più disponibile|niet meer beschikbaar|больше не доступ|снято с публикации"
    r"|掲載(?:が|は)?終了|已下架"
)
_OF_THE_VISITOR = r"session|login|subscription|trial|token"


def excuses_in(text: str) -> set[str]:
    text = text.lower().replace("’", "'")
    return set(re.findall(f"{_NO_VALUE}|{_WITHDRAWN}", text))


def says_withdrawn(text: str) -> bool:
    text = text.lower().replace("’", "'")
    found = re.finditer(_WITHDRAWN, text)
    return any(not re.search(_OF_THE_VISITOR, text[max(match.start() - 16, 0) : match.start()]) for match in found)
