"""Exclamations that burst with any shock, and so name none."""

# As `words.normalise` spells them.
_SWEARING = frozenset(
    """
    ass bitch bloody crap damn fuck fucked fuckin fucking goddamn hell holy jesus omfg omg shit wow wtf
    carajo chingada cono hostia joder mierda puta verga caralho merda porra bordel merde putain cazzo
    scheisse verdammt godver godverdomme kanker kut kurwa anjing anjir бля блять пиздец сука 卧槽 我靠
    """.split()  # noqa: SIM905
)


def is_swearing(word: str) -> bool:
    return word in _SWEARING
