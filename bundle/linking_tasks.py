"""What the networks of the `fast` context model practise, and how often."""

from spacy_primal.linking.fast.training.corpus import Corpus
from spacy_primal.linking.fast.training.examples import Examples, Task
from spacy_primal.linking.fast.training.vocabulary import Vocabulary

ENGLISH = ["en-wikipedia", "en-leads", "en-simplewiki", "en-semcor", "en-wiktionary"]
CHINESE = ["zh-wikipedia", "zh-wiki"]
_LONGEST_TITLE = 14
"""A description of more words than this is a lead."""
_LEAD_WORDS = 80


def tasks(corpus: Corpus, vocabulary: Vocabulary) -> dict[str, tuple[Task, float]]:
    """Each task, with its share of the steps."""
    examples, mentions = Examples(corpus, vocabulary), corpus.mentions
    links = mentions["en-wikipedia"]
    has_lead = corpus.descriptions[links["sense"], _LONGEST_TITLE] > 0
    return {
        "semcor": (examples.linked(mentions["en-semcor"], 0.3, (16, 24, 32)), 8),
        "wiktionary": (examples.linked(mentions["en-wiktionary"], 0.0, (16, 24)), 2),
        "links to leads": (examples.linked(links[has_lead], 0.5, (16, 24, 32, 48)), 15),
        "links to titles": (examples.linked(links[~has_lead], 0.5, (8,)), 11),
        "English subjects": (examples.subjects("en-wikipedia", _LEAD_WORDS), 5),
        "English words": (examples.missing_words(ENGLISH), 22),
        "Chinese titles": (examples.linked(mentions["zh-wikipedia"], 0.6, (16, 32, 48)), 4),
        "Chinese subjects": (examples.subjects("zh-wikipedia", 0), 5),
        "Chinese words": (examples.missing_words(CHINESE), 28),
    }
