"""spaCy, imported without PyTorch, which would take a second. Import this before any other part of it."""

from importlib.metadata import entry_points

from curation.importing import without

__all__ = ["STOP_WORDS", "Doc", "Language", "spacy", "use_ops"]

# Only a plug-in's components can need it, as those of en_core_web_trf do.
with without(*([] if entry_points(group="spacy_factories") else ["torch"])):
    import spacy
    from spacy.lang.en.stop_words import STOP_WORDS
    from spacy.language import Language
    from spacy.tokens import Doc
    from thinc.api import use_ops
