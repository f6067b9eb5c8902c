"""Words that say nothing of a subject.

The lists of spaCy and scikit-learn will not do for technical text: they stop fire, system, top, side and empty.
"""

AUXILIARIES = frozenset("am is are was were be been being has have had do does did".split())  # noqa: SIM905
STOP_WORDS = AUXILIARIES | frozenset(
    """
    a about above across after again against all almost along already also although always among an and another any
    around as at because before behind below between both but by can cannot could doing during each either else even
    ever every few for from further having he her here hers herself him himself his how however i if in into it its
    itself just many may me might more most much must my myself neither never no nor not now of off often on once only
    onto or other our ours ourselves out over own per quite rather same several shall she should since so some still
    such than that the their theirs them themselves then there therefore these they this those though through
    throughout thus to too toward towards under unless until up upon us very via we what when where whereas whether
    which while who whom whose why will with within without would yet you your yours yourself
    """.split()  # noqa: SIM905
)
