"""Generating summaries and answers with a language model."""

from curation.pretrained.generating import Generator, load_generator
from curation.summaries.extracting import Sentences
from curation.text.encoding import load_encoder
from curation.text.sentences import sentences

_LONGEST_SUMMARY, _LONGEST_ANSWER = 140, 64
_NO_ANSWER = "unanswerable"


def written_summary(text: str, model: str, encoder: str) -> str:
    """Return the summary that a language model writes of a text."""
    generator = load_generator(model)
    instruction = "Summarize this report in one or two sentences: " if generator.takes_instructions else ""
    prompt = _prompt(generator, instruction, text, "", encoder)
    [written] = generator.write([prompt], _LONGEST_SUMMARY)
    return _whole(written)


def written_answer(question: str, text: str, model: str, encoder: str) -> str:
    """Return a language model's answer to a question about a text, or "" if it finds none there."""
    generator = load_generator(model)
    instruction = (
        f'Answer the question from the report. If the report does not say, answer "{_NO_ANSWER}".\n\n'
        f"Question: {question}\n\nReport: "
    )
    prompt = _prompt(generator, instruction, text, question, encoder)
    [written] = generator.write([prompt], _LONGEST_ANSWER)
    return "" if written.strip('".').lower() == _NO_ANSWER else _whole(written)


def _prompt(generator: Generator, instruction: str, text: str, question: str, encoder: str) -> str:
    """Return the instruction and the text, cut to fit the model.

    A text that is too long keeps its best sentences, wherever they stand, and not just its opening.
    """
    room = generator.room - generator.size(instruction)
    if generator.size(text) <= room:
        return instruction + text
    parts, chosen = Sentences.of(text, encoder), list[int]()
    aim = parts.centre + 2 * load_encoder(encoder).queries([question])[0] if question else parts.centre
    for at in parts.best_first(aim):
        room -= generator.size(parts.texts[at]) + 1
        if room < 0 and chosen:
            break
        chosen.append(at)
    return instruction + parts.joined(chosen)


def _whole(written: str) -> str:
    """Drop a last sentence that the length limit cut short, unless it is the only one."""
    parts = sentences(written)
    return " ".join(parts[:-1]) if parts[1:] and not written.rstrip("\"')”").endswith((".", "!", "?")) else written
