"""What walls say. Each pattern has a group for each kind of wall.

They are left for `re` to compile at their first use: that takes long, and most runs need only the first.
"""


def _kinds(**phrases: str) -> str:
    """Phrases are separated by semicolons."""
    groups = (f"(?P<{kind}>{'|'.join(map(str.strip, text.split(';')))})" for kind, text in phrases.items())
    return f"(?:{'|'.join(groups)})"


_FILLER = r"(?:(?:sorry|oops|whoops|uh.oh|please|we're|we are|we|this|the|an?|you|site|website|page|is|currently)\W+)*"
_STATUS = r"(?:(?:http|error)\W+)*(?:[45]\d\d\W+)?"

# Must match a whole title, or a whole part of one such as "Sign in | Shop".
HEADLINE = (
    "(?i)"
    + _FILLER
    + _STATUS
    + _kinds(
        challenge=r"""just a moment; one moment(?:, please)?; one more step; attention required; have been blocked;
            (?:access|request) (?:to this page has been )?(?:denied|blocked|rejected|restricted);
            are you (?:a )?(?:human|robot|bot); .{0,20}you(?: are|'re) (?:human|not a robot|not a bot).*;
            (?:human|bot|robot|browser|security) (?:check(?:point)?|verification|challenge); (?:re|h)?captcha;
            (?:\w+ )?security checkpoint; checking your browser.*;
            verification required; pardon our interruption; ddos.(?:guard|protection);
            un instant; un momento; einen moment; zugriff verweigert; accès refusé; acceso denegado""",
        age=r"""are you (?:over |at least |of legal ).*; are you (?:18|19|21)\b.*; age (?:check|gate|verification);
            (?:verify|confirm|enter) your (?:age|date of birth); bist du (?:schon |über )?1[68].*; altersprüfung""",
        consent=r"""before you continue.*; (?:value|care about|respect) your privacy; cookie consent;
            bevor (?:du|sie) .{0,30}(?:weitergeh|fortf)\w+; avant d'accéder à .*""",
        queue=r"""(?:are )?(?:now )?in (?:line|the queue|a queue); (?:virtual )?waiting room; queue-it""",
        login=r"""(?:authentication|authori[sz]ation) required; (?:your )?session (?:has )?(?:expired|timed out);
            (?:(?:member|user|customer|account|must) )?(?:log|sign)[ -]?(?:in|on)(?: required| page| (?:to|or) .+)?;
            members only; anmeld(?:en|ung); einloggen; se connecter; connexion; iniciar? sesión; accedi; entrar;
            inloggen; вход; войти; ログイン; 登录; 登入; 로그인""",
        error=r"""(?:(?:internal|server|application|database|unexpected|fatal|runtime|system|unknown) )*error;
            (?:unexpected )?error (?:[45]\d\d|(?:has )?occurred|establishing .*|page); 40[134]; 429; 50[0234];
            (?:page |file )?not found; (?:can ?not|can't|could not|couldn't) (?:be found|find .*); oops; whoops;
            (?:service )?(?:temporarily )?unavailable; temporarily (?:down|offline); bad gateway; gateway time-?out;
            forbidden; unauthori[sz]ed; too many requests; rate limit(?:ed| exceeded); try again later;
            something(?: has)? (?:went|gone) wrong; technical difficulties; maintenance mode;
            (?:(?:under|down for|scheduled|undergoing) )+maintenance;
            (?:we'll |will )?be (?:right back|back soon|back shortly); fehler; erreur; errore?; erro; ошибка; エラー;
            错误; (?:seite )?nicht gefunden; introuvable; non trouvée; página no encontrada; wartungsarbeiten""",
    )
    + r"\W*"
)
# What a wall tells its visitor. It counts only on a page that says almost nothing else.
PLEA = "(?i)" + (
    _kinds(
        challenge=r"""(?:verify|verifying|confirm|prove) (?:that )?you(?: are|'re) (?:a |not a )?(?:human|robot|bot);
            (?:checking|verifying) (?:your browser|if the site connection);
            enable (?:javascript|js) and (?:cookies|disable);
            unusual (?:traffic|activity) from your; complete the (?:security check|captcha); incident id""",
        login=r"""(?:please|you must|you need to) (?:be )?(?:log|sign)(?:ged|ed)? ?in to (?:continue|access|\w+ this);
            your session has expired""",
        error=r"""please try again (?:later|in a); something went wrong; internal server error;
            (?:site|service|server|page|we) (?:is |are )?temporarily unavailable;
            (?:down for|undergoing) (?:scheduled )?maintenance""",
    )
)
# A wall of some length apologises or gives a way on. An article about one explains.
APOLOGY = r"(?i)sorry|apolog|please|try again|go back|home ?page|looking for|your (?:request|browser)|ray id|traceback"
