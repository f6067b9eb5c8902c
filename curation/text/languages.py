"""The languages that Termtide analyses, and all that differs between them.

A language is passed around as its ISO 639-1 code. To add one that spaCy, simplemma and wordfreq know, give it a row in
`LANGUAGES`.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

ENGLISH = "en"
_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{1,8})*")
# ISO 639 has these for what is undetermined, uncoded, mixed or no language.
_NO_LANGUAGE = {"und", "mis", "mul", "zxx"}


@dataclass(frozen=True, slots=True)
class Language:
    """What the libraries do not say of a language. Each list of words is one string, with spaces between them.

    The function words are given by class. spaCy's stop words add their inflected forms, and most `adverbs`. `pronouns`
    includes the words that open a clause, and `auxiliaries` the modal verbs. `elided` words end in an apostrophe.

    `infinitive`, `participle`, `adjective` and `plural` are patterns for how such words end. `endings` mark number,
    gender and case, each with what replaces it after a colon, and are tried in order where the dictionary gives a verb
    or nothing. A language has `compounds` if it writes them as one word, and `links` if it joins nouns by a preposition
    and puts adjectives after them. Only such a language needs `plural`. Where adjectives have cases, `feminine` is a
    pattern for the nouns before which they are cited with -e.

    `negation` is a pattern for what denies the noun after it. The `glossary` has one for each English word that the
    patterns for dates, times and references look for. The first that matches counts. `headings` has one for
    the name of a table's date, title or site column.
    """

    name: str
    own_name: str
    determiners: str = ""
    prepositions: str = ""
    conjunctions: str = ""
    pronouns: str = ""
    adverbs: str = ""
    auxiliaries: str = ""
    elided: str = ""
    infinitive: str = ""
    participle: str = ""
    adjective: str = ""
    plural: str = ""
    feminine: str = ""
    endings: str = ""
    compounds: bool = False
    capitalises_nouns: bool = False
    links: str = ""
    headings: Mapping[str, str] = field(default_factory=dict)
    negation: str = ""
    glossary: Mapping[str, str] = field(default_factory=dict)

    @property
    def head_first(self) -> bool:
        """Whether a noun phrase opens with its head, as "pompe à chaleur" does."""
        return bool(self.links)


def _glossary(entries: str) -> dict[str, str]:
    """Read "on=le; to=au" as a mapping."""
    return {english: pattern for english, _, pattern in (entry.partition("=") for entry in entries.split("; "))}


LANGUAGES = {
    # Its tagger, `STOP_WORDS` and the rules in `folding` stand for the rest.
    ENGLISH: Language("English", "English"),
    "de": Language(
        "German",
        "Deutsch",
        determiners="der die das den dem des ein eine einen einem einer eines kein dieser diese jeder jede alle mein "
        "seine seiner seinem seinen ihr ihre unser beide einige mehrere solche",
        prepositions="ab am an auf aus außer bei beim bis durch für gegen gemäß hinter im in ins mit nach neben ohne "
        "per pro seit trotz um unter über vom von vor während wegen zu zum zur zwischen",
        conjunctions="und oder aber sowie sondern bzw",
        pronouns="ich du er sie es wir man sich uns ihm ihn dass daß weil wenn ob als wie da was wer wo welche nachdem "
        "obwohl damit sodass",
        auxiliaries="sein ist sind war haben hat werden wird wurde wurden worden können müssen sollen dürfen wollen",
        infinitive="[elr]n",
        participle="(?:nd|t|en)e[mnrs]?",
        adjective="(?:lich|isch|ig|bar)(?:e[mnrs]?)?",
        feminine="(?!.*(?:ge[a-zä]{3,6}e|ende|auge|sprung|schwung)$).*(?:ung|[hk]eit|schaft|ion|tät|ik|[ae]nz|tur|e)",
        endings="en em er es e n s",
        compounds=True,
        capitalises_nouns=True,
        headings=_glossary("title=titel|betreff; site=standort"),
        negation="kein(?:e[mnrs]?)?(?: anzeichen (?:von|für))?|ohne|weder",
        glossary=_glossary(
            "on=am|de[mn]; from=vom; to=bis(?: zum)?; at=um|gegen; since=seit; due=fällig; last=letzte[mnr]?|zuletzt; "
            "installed=eingebaut|installiert; report=siehe|bericht|meldung; March=mrz|maerz; January=jänner"
        ),
    ),
    "es": Language(
        "Spanish",
        "español",
        determiners="el la los las un una unos unas este esta ese esa aquel su sus mi nuestro cada todo otro alguno",
        prepositions="a al ante bajo con contra de del desde durante en entre hacia hasta mediante para por según sin "
        "sobre tras",
        conjunctions="y e o u ni pero sino",
        pronouns="yo él ella ellos nosotros se le les lo me nos que qué quien cual cuyo cuando donde como si porque "
        "aunque mientras",
        adverbs="no muy mucho ningún",
        auxiliaries="ser es son fue está están estaba estaban estar haber ha han poder puede deber debe",
        infinitive="[aei]r",
        participle="[ai]d[ao]s?|ntes?",
        adjective="(?:ic|iv|os)[ao]s?|bles?",
        plural="s",
        endings="ones:ón s es ces:z ada:ado ida:ido",
        links="de a",
        headings=_glossary("date=fecha(?: del (?:evento|informe))?; title=t[íi]tulo; site=planta"),
        negation="(?:sin|ning[uú]na?|ni|no hay|no hubo|no se (?:observ|detect)(?:ó|aron))(?: (?:signos|indicios) de)?",
        glossary=_glossary(
            r"on=el(?: día)?; from=del?(?= \d\d? al? ); of=del?; at=a las?; to=al?; since=desde; due=previst[oa] para; "
            "last=últim[oa]; installed=instalad[oa]s?; report=véase|informe; September=setiembre|sep"
        ),
    ),
    "fr": Language(
        "French",
        "français",
        determiners="le la les l' un une ce cet cette ces son sa ses leur leurs mon notre votre chaque tout aucun "
        "quelque plusieurs",
        prepositions="à au aux après avant avec chez contre d' dans de depuis des du en entre jusqu' lors malgré par "
        "parmi pendant pour sans selon sous sur vers",
        conjunctions="et ou ni mais",
        pronouns="je j' tu il elle on nous vous ils elles se s' me m' t' lui y c' cela ceci celui que qu' qui quoi "
        "dont où lequel si quand comme car lorsque lorsqu' puisque puisqu' ne n'",
        adverbs="non aucune",
        auxiliaries="être est sont été était avoir a ont avait pouvoir peut devoir doit falloir faut",
        elided="l d j m t s c n qu jusqu lorsqu puisqu",
        infinitive="[ei]r|re",
        participle="(?:[éi]|[^gq]u|ant)e?s?",
        adjective="(?:ique|[ai]ble|if|ive|euse|el|elle)s?",
        plural="[sx]",
        endings="s aux:al x ée:é",
        links="de d' à",
        headings=_glossary("title=titre|objet; site=lieu"),
        negation="(?:aucune?|sans|ni|(?:pas|absence) d[e'])(?: (?:signes?|traces?) d[e'])?",
        glossary=_glossary(
            "on=le; from=du; to=au; at=à|vers; since=depuis; due=prévue?s?(?: pour)?; last=derni(?:er|ère); "
            "installed=installée?s?; report=voir|rapport|fiche; February=f[ée]v"
        ),
    ),
    "it": Language(
        "Italian",
        "italiano",
        determiners="il lo la l' i gli le un uno una un' questo quest' quello quell' suo sua loro ogni tutto alcuno",
        prepositions="a ad al allo alla all' ai agli alle con contro da dal dallo dalla dall' dai dagli dalle di d' "
        "del dello della dell' dei degli delle dopo durante fra in nel nello nella nell' nei negli nelle per senza "
        "sotto su sul sullo sulla sull' sui sugli sulle tra verso",
        conjunctions="e ed o oppure né ma",
        pronouns="io lui lei noi essi si ci c' ne mi che chi cui quale quando dove come se perché poiché mentre",
        adverbs="molto nessuna",
        auxiliaries="essere è sono era stata stati avere ha hanno potere può dovere deve viene vengono",
        elided="l d c un all dall dell nell sull quest quell",
        infinitive="[aei]re",
        participle="[aiu]t[aeio]|nt[ei]",
        adjective="(?:ic|iv|os)[aeio]|bil[ei]",
        plural="[ei]",
        endings="che:ca ghe:ga chi:co ghi:go ata:ato ate:ato e:a ge:gia ce:cia i:o i:e",
        links="di d' a da",
        headings=_glossary("date=data(?: evento)?; title=titolo|oggetto; site=sito|impianto"),
        negation="(?:nessun[ao]?|senza|né|assenza d[i'])(?: (?:segn[oi]|tracc(?:ia|e)) d[i'])?",
        glossary=_glossary(
            r"on=il|in data; from=dal(?= \d\d? al ); to=al; at=alle(?: ore)?; since=dal; due=previst[oa] per; "
            "last=ultim[oa]; installed=installat[aeio]; report=vedi|rapporto|segnalazione"
        ),
    ),
    "nl": Language(
        "Dutch",
        "Nederlands",
        determiners="de het een deze dit die elk elke ieder alle geen mijn haar hun onze uw enkele sommige",
        prepositions="aan achter bij binnen boven door in met na naar naast om onder op over per sinds te tegen ten "
        "ter tijdens tot tussen uit van vanaf via volgens voor wegens zonder",
        conjunctions="en of maar noch",
        pronouns="ik je jij u hij zij ze we wij men zich hem hen ons er dat wat wie welke waar als omdat terwijl "
        "wanneer nadat zodat hoewel want",
        adverbs="niet zeer",
        auxiliaries="zijn is was hebben heeft worden wordt werd zullen zal kunnen kan moeten moet mogen mag",
        infinitive="(?<!e)en|(?:g|st|sl)aan",
        participle="[dt]e|ge.+[dnt]",
        adjective="(?:lijk|isch|ig)e?|baar|bare|ele",
        endings="'s zen:s ven:f en s e",
        compounds=True,
        headings=_glossary("title=titel|onderwerp; site=locatie"),
        negation="geen(?: (?:sporen|tekenen) van)?|zonder|noch",
        glossary=_glossary(
            "on=op; from=van; to=tot(?: en met)?|t/m; at=om|rond; since=sinds; due=gepland(?: voor)?; last=laatste?; "
            "installed=geïnstalleerd|geplaatst; report=zie|rapport|melding"
        ),
    ),
    "pt": Language(
        "Portuguese",
        "português",
        determiners="o a os as um uma uns umas este esta esse essa aquele seu sua cada todo outro algum",
        prepositions="à às ao aos após até com contra da das de desde do dos durante em entre na nas no nos num numa "
        "para pela pelas pelo pelos por sem sob sobre",
        conjunctions="e ou nem mas",
        pronouns="eu ele ela eles elas nós se lhe me que quem qual cujo quando onde como porque embora enquanto",
        adverbs="não muito nenhum",
        auxiliaries="ser é são foi foram estar está estão estava ter tem haver há poder pode dever deve",
        infinitive="[aeio]r",
        participle="[ai]d[ao]s?|ntes?",
        adjective="(?:ic|iv|os)[ao]s?|vel|veis",
        plural="s",
        endings="ões:ão ais:al éis:el veis:vel óis:ol ns:m s es ada:ado ida:ido",
        links="de a",
        headings=_glossary("date=data(?: do evento)?; title=t[íi]tulo|assunto"),
        negation="(?:sem|nenhuma?|nem|não (?:há|houve))(?: (?:sinais|indícios) de)?",
        glossary=_glossary(
            r"on=em|no dia; from=de(?= \d\d? a ); of=de; at=às; to=a|até; since=desde; due=previst[oa] para; "
            "last=últim[oa]; installed=instalad[oa]s?; report=ver|relatório"
        ),
    ),
}
_NAMED = {name.lower(): code for code, one in LANGUAGES.items() for name in (one.name, one.own_name)}


def language_of(code: str) -> Language:
    """Return a language's row. That of a language which Termtide does not analyse is empty."""
    return LANGUAGES.get(code) or Language(code, code)


def is_link(word: str, language: str) -> bool:
    """Tell whether the word is one of the language's `links`."""
    return word.lower() in language_of(language).links.split()


@cache
def listed_function_words(language: str) -> dict[str, str]:
    """Return the tag of each function word in a language's row. It loads no dictionary."""
    row = language_of(language)
    classes = {"DT": row.determiners, "IN": row.prepositions, "CC": row.conjunctions, "PRP": row.pronouns}
    return {
        word: tag
        for tag, words in (classes | {"RB": row.adverbs, "AUX": row.auxiliaries}).items()
        for word in words.split()
    }


@cache
def language_name(code: str) -> str:
    """Return any language's name in English, or else its code."""
    return LANGUAGES[code].name if code in LANGUAGES else _english_names().get(code, code)


def language_code(text: str) -> str | None:
    """Return the code of the language that a tag or a name stands for, such as fr-CA, fra or French, or else None."""
    said = text.strip().lower()
    if (tag := _TAG.fullmatch(said)) and tag[1] in LANGUAGES:
        return tag[1]
    return _NAMED.get(said) or _looked_up(said)


def zipf(word: str, language: str = ENGLISH) -> float:
    """Return the word's frequency in general use, on wordfreq's Zipf scale. It is 0 if that is not known."""
    from wordfreq import zipf_frequency

    return zipf_frequency(word, language) if language in LANGUAGES else 0.0


def _looked_up(said: str) -> str | None:
    from langcodes import standardize_tag

    names = {code: name.lower() for code, name in _english_names().items() if code.isalpha()}
    code = next((code for code, name in names.items() if name == said), None)
    if not code and (tag := _TAG.fullmatch(said)):
        code = standardize_tag(tag[1]).partition("-")[0]
    return code if code in names.keys() - _NO_LANGUAGE else None


@cache
def _english_names() -> dict[str, str]:
    from babel import Locale

    return dict(Locale(ENGLISH).languages)
