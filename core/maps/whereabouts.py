"""The parts of a text that can give away a home: street addresses and the places of check-ins."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

import numpy as np

from ..progress import SILENT, Progress
from ..tweets import Tweets
from .plane import FEWEST_AUTHORS, author_numbers

ADDRESS, PLACE = "[address]", "[place]"

# Check-ins of one name are at one place within about half a kilometre: everybody has a "Home".
_VENUE_DEGREES = 0.005

# A number before one of these is an amount or a time, and no house.
_UNITS = (
    r"mins?|minut\w+|h|hrs?|hours?|uur|uhr|days?|dagen|weeks?|months?|years?|jaar|am|pm|km|miles?|m|meters?"
    r"|blocks?|feet|ft|inch\w*|people|cars?|times?|keer|euros?"
)
_LINKING_WORDS = r"a|an|and|are|at|by|down|for|from|in|is|my|near|of|off|on|or|our|the|this|to|up|was|with"
_NUMBER = r"(?<![\w#$€£@:/])(?<!\d[.,])\d{1,6}(?:-\d{1,4})?[a-zA-Z]?"
_NUMBER_AFTER = (
    r"(?i:\bn[or°º]?\.?:? ?|#|д\.? ?|дом )?\d{1,5}(?:[-/]\d{1,4})?(?:-?[a-zA-Zа-я]{1,2})?"
    rf"(?![\w%]|[:.,]\d|(?i: ?(?:{_UNITS})\b))(?:,? \d{{4}} ?[A-Z]{{2}}\b)?"
)
_WORD = rf"(?!(?i:{_UNITS}|{_LINKING_WORDS})\b)[^\W_][\w'’.-]{{0,30}}"
_NAME = r"[^\W\d_a-zа-я][\w'’.-]{0,30}"
_PARTICLES = r"(?:(?:de|del|della|des|di|do|dos|da|du|el|la|las|le|les|los|van|der|den) |[dl]['’])"
_COMPASS = r"(?:[NSEW]|[NS][EW]|North|South|East|West)\b\.?"
_STREET_AFTER = (
    r"st|street|ave?|avenue|rd|road|blvd|boulevard|ln|pkwy|parkway|hwy|fwy|crescent|terrace|ct|dr|trl|trce|cv"
)
# These are everyday words too, and count only after a capitalised name, or a number that reads as a house's.
_EVERYDAY_STREET_AFTER = (
    r"drive|lane|way|place|pl|court|close|circle|cir|square|trail|highway|gardens|row|mews|grove|loop|cove"
)
_STREET_ENDING = (
    r"straat|laan|weg|plein|gracht|kade|singel|dijk|dreef|steeg|plantsoen|stra(?:ss|ß)e|str\.?|gasse|platz"
    r"|allee|gatan|vägen|gata|veien|vej|gade|katu|utca|sokak|sokağı|sok\.|sk\.|caddesi|cad\.|cd\."
    r"|улиц[аеы]|проспекте?|переул(?:ок|ке)|шоссе"
)
_EVERYDAY_STREET_ENDING = r"hof|pad|baan|markt|wal|lei|damm|ufer|tie"
_STREET_BEFORE = (
    r"rue|avenue|boulevard|bd|chemin|impasse|allée|quai|calle|c/|carrer|carrera|cra|avenida|avda|av|paseo"
    r"|passeig|plaza|plaça|rua|travessa|estrada|praça|viale|corso|piazza|jalan|jl|ulica|ul"
    r"|улиц[аеы]|ул|проспекте?|вулиц[яі]|вул|οδ[όο][ςύ]?|רחוב"
)
_FLAT = r"(?i:apt|apartment|unit|suite|flat|apto|кв)\b\.? ?#?(?:\d\w{0,4}|[A-Za-z]\d{0,4})\b"
_NO_YEAR = r"(?!(?:19|20)\d\d\b)"
_ADDRESS_FORMS = (
    # 12 Elm Street, 350 W 5th Ave, 25000 W 8 Mile Rd, 1633 Broadway
    rf"{_NUMBER},? (?:(?:{_COMPASS} )?\d\d? (?i:mile) (?i:rd|road)"
    rf"|(?:{_WORD} ){{1,4}}(?i:{_STREET_AFTER})"
    rf"|(?:(?:{_NAME}|\d+(?:st|nd|rd|th)) ){{1,3}}(?i:{_EVERYDAY_STREET_AFTER})"
    rf"|{_COMPASS} (?:{_NAME}|\d+(?:st|nd|rd|th))|Broadway)\b",
    # 1428 elm drive, at 12 oak lane
    rf"(?:(?<=\b[Aa]t )|{_NO_YEAR}(?=\d{{3}})){_NUMBER} (?:{_WORD} ){{1,2}}(?i:{_EVERYDAY_STREET_AFTER})\b",
    # Calls for rescue often leave "Street" out. A flat or a ZIP code follows, or "at" goes before.
    rf"{_NUMBER}(?: {_WORD}){{1,4}}?(?=,? {_FLAT})",
    rf"(?=\d{{3}}){_NUMBER}(?: {_WORD}){{1,4}}?"
    rf"(?=(?:,(?: {_WORD}){{1,3}})?(?:,? (?:[A-Z]{{2}}|{_NAME}))?,? \d{{5}}(?<!000)\b)",
    rf"(?:(?<=\b[Aa]t )|(?<=\bon )|(?<=[Aa]ddress is )|(?<=[Aa]ddress: )){_NO_YEAR}\d{{3,5}}"
    rf"(?: (?=[A-Z][a-z]){_WORD}){{1,3}}",
    # #1428ElmStreet
    rf"#?(?<!\w)\d{{1,6}}(?:[A-Z][a-z]+){{1,3}}(?=[A-Z])(?i:{_STREET_AFTER}|drive|lane)\b",
    # 12 rue de la Paix
    rf"{_NUMBER}(?: bis| ter)?,? (?i:{_STREET_BEFORE})\.? {_PARTICLES}*{_WORD}(?: {_NAME}){{0,2}}",
    # Calle de Alcalá 42, Via Roma, 5; "via" in lower case names a tweet's source
    rf"\b(?:(?i:{_STREET_BEFORE})\.? {_PARTICLES}*{_WORD}|(?:Via|Alameda|(?<!\S)R\.) {_PARTICLES}*{_NAME})"
    rf"(?: {_PARTICLES}*{_NAME}){{0,3}},? (?:# )?{_NUMBER_AFTER}",
    # Kerkstraat 12a, Berliner Straße 5
    rf"\b(?:{_NAME} {_PARTICLES}*(?i:{_STREET_ENDING})"
    rf"|(?!(?i:onderweg|snelweg))[\w-]{{2,40}}(?i:{_STREET_ENDING})"
    rf"|{_NAME}(?:{_EVERYDAY_STREET_ENDING}))(?:,| :)? ?{_NUMBER_AFTER}",
    # Chinese, Japanese, Korean and Arabic
    r"[一-鿿]{1,6}[路街道巷弄] ?\d{1,5} ?[号號]",
    r"[一-鿿]{0,6}(?:\d{1,2})?丁目 ?\d{1,3}(?:[-−－ー番]\d{1,4}号?){0,2}",
    r"(?<=[区市町村])[一-鿿ァ-ヶ]{1,6}\d{1,4}(?:(?:[-−－ー]\d{1,4}){1,3}|番地\d{0,3})",
    r"[가-힣]{2,8}(?:(?:대로|로\d{0,3}길|길) ?\d{1,4}(?:-\d{1,3})?|동 ?\d{1,4}-\d{1,3})(?!\w)",
    r"(?<=[가-힣][구시군] )[가-힣]{2,8}로 ?\d{1,4}(?:-\d{1,3})?(?!\w)",
    r"\d{1,5} (?:شارع|ش\.?) \w+|شارع(?: \w+){1,3}?،? (?:رقم|عمارة|منزل|بناية) \d{1,5}",
    # British, Canadian, Dutch, American, Brazilian and Japanese postcodes, which hold a few houses each
    r"\b(?:[A-Z]{1,2}\d[A-Z\d]? \d(?!AM|PM)[ABD-HJLNP-UW-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d)\b",
    rf"\b{_NO_YEAR}[1-9]\d{{3}} ?(?!AM|PM|FM|[NSEW]B)[A-Z]{{2}}(?: \d{{1,4}}\b|(?= [A-Z][a-z]))",
    r"(?:(?<=\b[A-Z]{2} )|(?<=CEP )|(?<=CEP: ))\d{5}-\d{3,4}\b|〒 ?\d{3}[-−－]?\d{4}",
)
_ADDRESSES = re.compile(rf"(?:{'|'.join(_ADDRESS_FORMS)})(?:\.?,? {_FLAT})?")
_has_digit = re.compile(r"\d").search

# As Foursquare, Swarm, Instagram, Path and Yelp write them. The one group that matches is the place.
_END = r"(?= w/ | \[pic\]|:? https?://|$)"
_LINK_FOLLOWS = r"(?=.{1,200} https?://)"
_OPENINGS = ("Estoy en ", "Estou em ", "Je suis à ", "Ich bin bei ", "Ik ben bij ", "Sono a ")
_CAPTIONS = ("foto en ", "foto em ", "video en ", "vídeo em ", "… en ", "… em ", "場所: ")
_CHECK_INS = re.compile(
    "|".join(
        (
            rf"(?:^|(?<=: ))I['’]m at (?:{_LINK_FOLLOWS}|(?![a-z]))(.{{1,200}}?){_END}",
            rf"\((?:@|at) ((?:[^()]|\([^()]*\)){{1,200}}?)(?=\)|{_END})",
            rf"(?<!\S)(?:@|[—–] at) (?!.* @ )(?:{_LINK_FOLLOWS}|(?![a-z\d]))(.{{1,200}}?){_END}",
            rf"(?:the mayor of|[Cc]hecked[ -]in at) (?![a-z])(.{{1,200}}?)(?= on @|{_END})",
            rf"(?:^(?:{'|'.join(_OPENINGS)})|{'|'.join(_CAPTIONS)})(?![a-z]){_LINK_FOLLOWS}(.{{1,200}}?){_END}",
            rf"📍:? ?(?!https?:)(\w.{{0,200}}?)(?= ?[#@|!?]|{_END})",
        )
    )
)
_CHECK_IN_SIGNS = (
    "@ ",
    "m at ",
    "(at ",
    "— at ",
    "– at ",
    "mayor of ",
    "in at ",
    "📍",
    *_OPENINGS,
    *_CAPTIONS,
)
_may_check_in = re.compile("|".join(map(re.escape, _CHECK_IN_SIGNS))).search


def without_whereabouts(text: str, public: Collection[str] = ()) -> str:
    """One line of text without its addresses, and without the places of check-ins that are not `public`.

    >>> without_whereabouts("Party at 12 Elm St! (@ Ann's Den in Novi, MI)")
    'Party at [address]! (@ [place])'
    """
    for start, end in reversed(_check_ins(text)):
        if text[start:end].casefold() not in public:
            text = text[:start] + PLACE + text[end:]
    return _ADDRESSES.sub(ADDRESS, text) if _has_digit(text) else text


def public_places(tweets: Tweets, texts: Iterable[str], progress: Progress = SILENT) -> set[str]:
    """Of the places at which `texts` check in, those where several authors of `tweets` do."""
    wanted = {place for text in texts for place in _places(text)}
    if not wanted or tweets.text is None:
        return set()
    visits: defaultdict[tuple[str, bytes], list[int]] = defaultdict(list)
    spots = np.nan_to_num(np.column_stack([tweets.lon, tweets.lat]) // _VENUE_DEGREES)
    for rows in progress.chunks(len(tweets)):
        for row, text in enumerate(tweets.text[rows], rows.start):
            if _may_check_in(text):
                for place in wanted.intersection(_places(text)):
                    visits[place, spots[row].tobytes()].append(row)
    public = set()
    for (place, _), visitors in visits.items():
        author = author_numbers(tweets.take(np.array(visitors)))
        if author is not None and author.max() + 1 >= FEWEST_AUTHORS:
            public.add(place)
    return public


def _places(text: str) -> list[str]:
    text = " ".join(text.split())
    return [text[start:end].casefold() for start, end in _check_ins(text)]


def _check_ins(text: str) -> list[tuple[int, int]]:
    if not _may_check_in(text):
        return []
    return [match.span(match.lastindex or 0) for match in _CHECK_INS.finditer(text)]
