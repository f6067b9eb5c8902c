"""Prompts for the summaries and answers that a model writes."""

import re

from curation.gists.extracting import Sentences, embed
from curation.pretrained.generating import Generator, load_generator
from curation.text.capitals import without_shouting

_LONGEST_SUMMARY, _LONGEST_ANSWER = 100, 48
_NO_ANSWER = "unanswerable"
# The last full stop, where one is followed by a sentence that the limit cut short.
_WHOLE_SENTENCES = re.compile(r".*[.!?](?=\s+[A-Z]|$)")


def written_summary(text: str, model: str, encoder: str) -> str:
    generator = load_generator(model)
    instruction = "Summarize this report in one or two sentences: " if generator.takes_instructions else ""
    prompt = _prompt(generator, instruction, text, "", encoder)
    [written] = generator.write([prompt], _LONGEST_SUMMARY)
    return whole[0] if (whole := _WHOLE_SENTENCES.match(written)) else written


def written_answer(question: str, text: str, model: str, encoder: str) -> str:
    generator = load_generator(model)
    instruction = (
        f'Answer the question from the report. If the report does not say, answer "{_NO_ANSWER}".\n\n'
        f"Question: {question}\n\nReport: "
    )
    prompt = _prompt(generator, instruction, text, question, encoder)
    [written] = generator.write([prompt], _LONGEST_ANSWER)
    return "" if written.strip('".').lower() == _NO_ANSWER else written


def _prompt(generator: Generator, instruction: str, text: str, question: str, encoder: str) -> str:
    """A text that is too long keeps its best sentences, wherever they stand, and not just its opening."""
    text, room = without_shouting(text), generator.room - generator.size(instruction)
    if generator.size(text) <= room:
        return instruction + text
    parts, chosen = Sentences.of(text, encoder), list[int]()
    for at in parts.best_first(parts.centre + 2 * embed([question], encoder)[0] if question else parts.centre):
        room -= generator.size(parts.texts[at]) + 1
        if room < 0 and chosen:
            break
        chosen.append(at)
    return instruction + parts.joined(chosen)
