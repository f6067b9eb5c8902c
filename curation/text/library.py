"""spaCy, which a command imports without PyTorch to save a second. Import this before any other part of it."""

from importlib.metadata import entry_points

from curation import host

__all__ = ["STOP_WORDS", "Doc", "Language", "spacy", "use_ops"]

# Only a host program can need it, or a plug-in's components, as those of en_core_web_trf do.
_UNUSED = ["torch"] if host.owned.is_set() and not entry_points(group="spacy_factories") else []

with host.without(*_UNUSED):
    import spacy
    from spacy.lang.en.stop_words import STOP_WORDS
    from spacy.language import Language
    from spacy.tokens import Doc
    from thinc.api import use_ops
