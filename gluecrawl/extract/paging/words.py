"""What pagers say, in many languages."""

import re

_NEXT = (
    "next|forward|nächste[rs]?|naechste|weiter|vor|vorwärts|suivante?s?|suiv|siguientes?|sig|próxim[oa]s?|proxim[oa]s?|"
    "seguinte|avançar|successiv[aoie]|succ|avanti|prossim[ao]|seguente|volgende|verder|nästa|næste|neste|seuraava|"
    "następn[aey]|dalej|další|ďalšia|ďalej|nasledujúca|následující|következő|tovább|următoarea|urmatoarea|următor|"
    "înainte|inainte|sljedeća|sledeća|slijedeća|naslednja|naprej|dalje|järgmine|nākamā|kitas|toliau|següent|hurrengoa|"
    "sonraki|ileri|i̇leri|berikutnya|selanjutnya|seterusnya|lanjut|tiếp|tiếp theo|kế tiếp|sau|susunod|"
    "следующ[а-я]+|след|далее|дальше|впер[её]д|наступн[а-я]+|далі|следваща|напред|следећа|επόμεν[α-ω]+|"
    "التالي|التالى|التالية|بعدی|بعدي|بعد|اگلا|הבא|अगला|अगले|आगे|পরবর্তী|পরের|அடுத்து|ถัดไป|หน้าถัดไป|ต่อไป|"
    "შემდეგი|հաջորդ|"
    "下一?[页頁]|后一?页|後一?頁|次|次へ|次へ進む|次の?ページへ?|次の#件へ?(?:を表示)?|다음|다음 ?페이지"
)
_OLDER = "older|earlier|ältere|plus anciens?|anciens|antiguas|antigas|meno recenti|oudere|äldre|starsze|starší|старые"
_PAGE = (
    "pages?|seite|página|pagina|strona|strana|stránka|sida|side|sivu|oldal|sayfa|halaman|trang|страница|стр|сторінка|"
    "σελίδα|الصفحة|صفحة|صفحه|עמוד|הדף|पृष्ठ|পাতা|หน้า|ページ|페이지|第|页|頁"
)
_ROWS = (
    "results?|products?|items?|posts|entries|articles|stories|jobs|listings|records|topics|threads|news|reviews|"
    "ergebnisse|produkte|artikel|beiträge|einträge|résultats|produits|resultados|productos|produtos|entradas|"
    "risultati|prodotti|articoli|resultaten|producten|berichten|inlägg|wpisy|записи|товары|товаров"
)
_GLUE = "go|to|the|of|zur|la|à|a|ir|aller|alla|vai|на|к|#"
_MORE = (
    "(?:load|show|view|see) more|more|mehr(?: \\w+)? (?:laden|anzeigen)|weitere(?: \\w+)? (?:laden|anzeigen)|"
    "(?:voir|afficher|charger) plus(?: de)?|(?:ver|cargar|mostrar) más|(?:ver|carregar|mostrar) mais|"
    "(?:carica|mostra) altri|meer (?:laden|tonen)|(?:laad|toon) meer|(?:visa|ladda) fler|(?:pokaż|załaduj) więcej|"
    "(?:показать|загрузить) (?:ещ[её]|больше)|daha fazla(?: göster| yükle)?|もっと見る|さらに表示|加载更多|"
    "載入更多|더 ?보기|xem thêm"
)


def _phrase(core: str) -> re.Pattern[str]:
    """`core` with nothing beside it but words for pages and rows: "next page", and not "next day delivery"."""
    extra = f"(?:{_PAGE}|{_ROWS}|{_GLUE})"
    return re.compile(f"(?:{extra} ){{0,4}}(?:{core})(?: {extra}| (?:{core})){{0,4}}")


NEXT = _phrase(_NEXT)
OLDER = _phrase(_OLDER)
MORE = _phrase(_MORE)
# Unlike a bare "show more", which also unfolds a description or a filter, these can only mean more rows.
MORE_ROWS = re.compile(f"load|laden|laad|ladda|charger|cargar|carregar|carica|załaduj|загрузить|加载|載入|(?:{_ROWS})$")
PAGE_WORD = re.compile(f"(?<![^\\W\\d])(?:{_PAGE})(?![^\\W\\d])|[页頁]|ページ")
BACK_OR_END = re.compile(
    r"\b(?:prev|previous|back|newer|first|last|end|zurück|vorherige|erste|letzte|ende|précédente?|derni[eè]re?|fin|"
    r"anterior|[uú]ltim[oa]|precedente|vorige|laatste|poprzednia|ostatnia|önceki|son|назад|предыдущая|последняя|"
    r"конец)\b"
    r"|上一?[页頁]|[末尾][页頁]|前へ|最後|이전|마지막|السابق|الأخيرة|قبلی|آخرین"
)
ARROW = re.compile(
    r"[>›→⟩〉❯▶►▸⇒➔➜➡⟶＞⇨»≫]|->|-->|=>|>>|››|chevron_right|navigate_next|arrow_forward|keyboard_arrow_right"
)
DOUBLE_ARROWS = ("»", "≫", ">>", "››")

# These are matched against class names, ids and file names, split into lower-case words.
NEXT_NAME = re.compile(r"next(?! ?(?:js|gen|day|month|year|week))|\b(?:nxt|forward|fwd|suivant|weiter)\b")
MORE_NAME = re.compile(r"load ?more|infinite")
RIGHT_NAME = re.compile(r"(?:arrow|chevron|angle|caret) ?right|right ?(?:arrow|chevron)")
BACK_NAME = re.compile(r"\b(?:prev|previous|last|first)\b")
PAGER_NAME = re.compile(r"pagin|pager|paging|page ?(?:nav|num|link|list|bar|item|sel|control)|\bpages\b|\bpagi?\b")
NOT_PAGER_NAME = re.compile(r"carousel|slide|swiper|slick|\bowl\b|gallery|lightbox|calendar|datepicker|rating|wizard")
# In an address: it narrows the listing.
FACET = re.compile(r"facet|filter|rating|stars?\b|rooms?\b|beds?\b|baths?\b|(?<!page)(?<!page_)size")
CURRENT_NAME = re.compile(r"current|active|selected|\b(?:cur|curr|on|now|sel|this|here|act)\b")

_SYMBOLS = re.compile(r"[!-/:-@\[-`{-~«»‹›←-⇿─-➿⟨-⟿〈〉＜＞…·•≫\ue000-\uf8ff]")


def words_of(label: str) -> str:
    """A label's words alone, in lower case, with # for each number."""
    return " ".join(re.sub(r"\d+", "#", _SYMBOLS.sub(" ", label.lower())).split())
