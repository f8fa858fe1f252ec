import json
import shutil
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from spacy_primal.linking.space.figures import dendrogram_figure
from spacy_primal.linking.space.folder import load_space

RIVER = "rivernear0 rivernear1 rivernear2 bank rivernear3 rivernear4 rivernear5"


def labels(svg):
    return [element.text for element in ElementTree.fromstring(svg).findall("{*}text")]


def test_a_space_that_the_command_builds_links_documents(primal, toy, jsonl, tmp_path):
    built = primal(*toy.arguments, "-o", tmp_path / "space")
    assert "120 words in 6 clusters" in built.err
    linked = primal(
        "link", toy.kb, jsonl([{"text": RIVER}]), "--context", "semantic-space", "--space", tmp_path / "space"
    )
    assert json.loads(linked.out)["spans"][0]["id"] == "river"


def test_without_a_thesaurus_induced_classes_link(primal, toy, tmp_path):
    corpus = tmp_path / "corpus.txt"  # a class can be induced only for words that the corpus has
    definitions = [json.loads(line)["senses"][0] for line in toy.dictionary.read_text().splitlines()]
    corpus.write_text("\n".join([toy.corpus.read_text(), *definitions]))
    assert primal("space", corpus, "--dictionary", toy.dictionary, "-o", tmp_path / "space").status == 0
    found = json.loads(primal("explain", toy.kb, RIVER, "--space", tmp_path / "space", "--json").out)
    assert (found["id"], found["codes"][0]["code"][:6]) == ("river", "class-")


def test_a_small_corpus_is_refused_with_the_amounts_and_the_old_space_stays(primal, toy, improved, tmp_path):
    output = shutil.copytree(improved, tmp_path / "space")
    (small := tmp_path / "small.txt").write_text("a riverword1 " * 3 + "riverword2")
    outcome = primal("space", small, "--dictionary", toy.dictionary, "-o", output)
    assert outcome.status == 1
    assert "In its 7 words, 1 of the dictionary's one-sense words occur 3 times or more, and 100 are" in outcome.err
    assert len(load_space(output).words) == 120


def test_a_thesaurus_of_another_language_is_refused(primal, toy, tmp_path):
    (chinese := tmp_path / "cilin.txt").write_text("Aa01A01= 人 士\n", "utf-8")
    outcome = primal(*toy.arguments, "--thesaurus", chinese, "-o", tmp_path / "space")
    assert (outcome.status, "has 0.0% of the corpus's running words" in outcome.err) == (1, True)


@pytest.mark.parametrize("form", ["improved", "published"])
def test_a_word_list_is_no_corpus(primal, toy, tmp_path, form):
    (words := tmp_path / "words.txt").write_text(toy.corpus.read_text().replace(" ", "\n"))
    outcome = primal("space", words, *toy.arguments[2:], "--form", form, "-o", tmp_path / "space")
    assert (outcome.status, "Give running text" in outcome.err) == (1, True)


def test_a_corpus_of_one_repeated_frame_is_refused(primal, toy, tmp_path):
    words = [json.loads(line)["expression"] for line in toy.dictionary.read_text().splitlines()][:-1]
    (same := tmp_path / "same.txt").write_text("".join(f"rivernear0 {word}\n" for word in words) * 3)
    outcome = primal("space", same, *toy.arguments[2:], "-o", tmp_path / "space")
    assert (outcome.status, "have the same codes around them" in outcome.err) == (1, True)


def test_definitions_in_another_language_are_refused(primal, toy, jsonl, tmp_path):
    bilingual = jsonl([json.loads(line) | {"senses": ["一种东西"]} for line in toy.dictionary.read_text().splitlines()])
    outcome = primal(*toy.arguments, "--dictionary", bilingual, "-o", tmp_path / "space")
    assert (outcome.status, "only 0 have a definition" in outcome.err) == (1, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--form", "best"], "Use improved or published"),
        (["--words", "1000000"], "Ask for 100 to 40,000"),
        (["--clusters", "1"], "cannot make 1 clusters"),
        (["--thesaurus", "absent.txt"], "There is no thesaurus at absent.txt"),
    ],
)
def test_bad_options_are_refused(primal, toy, tmp_path, options, message):
    outcome = primal(*toy.arguments, *options, "-o", tmp_path / "space")
    assert (outcome.status, message in outcome.err) == (1, True)


def test_a_folder_of_other_files_is_not_replaced(primal, toy, tmp_path):
    (tmp_path / "words.json").write_text("mine")
    assert "is not a space folder" in primal(*toy.arguments, "-o", tmp_path).err
    assert (tmp_path / "words.json").read_text() == "mine"


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("config.json", lambda data: data.replace(b'_version": 1', b'_version": 99'), "Upgrade spacy-primal"),
        ("config.json", lambda data: b"{}", "is not a spacy-primal space"),
        ("space.safetensors", lambda data: data[:-9], "is damaged"),
        ("words.json", lambda data: data[:-9], "is damaged"),
    ],
)
def test_a_newer_foreign_or_damaged_space_is_refused(primal, toy, improved, tmp_path, file, change, message):
    space = shutil.copytree(improved, tmp_path / "space")
    (space / file).write_bytes(change((space / file).read_bytes()))
    outcome = primal("explain", toy.kb, RIVER, "--space", space)
    assert (outcome.status, message in outcome.err) == (1, True)


def test_linking_without_a_space_says_how_to_get_one(primal, toy, jsonl):
    assert "primal space" in primal("link", toy.kb, jsonl([{"text": RIVER}]), "--context", "semantic-space").err


def test_explain_takes_a_named_mention_and_says_when_there_is_none(primal, toy, improved):
    assert primal("explain", toy.kb, "an Oboe", "--space", improved, "--mention", "oboe").out.startswith("Oboe [3:7]")
    assert "--mention" in primal("explain", toy.kb, "an oboe", "--space", improved).err


@pytest.mark.parametrize(
    ("text", "mention", "shown"),
    [
        ("an embankment, a bank holiday and two banks", "bank", ["bank", "banks"]),
        ("这家Bank很大", "bank", ["Bank"]),
        ("中國人民銀行", "银行", ["銀行"]),
    ],
)
def test_a_named_mention_is_found_in_any_form_but_not_inside_a_spaced_word(primal, toy, improved, text, mention, shown):
    found = primal("explain", toy.kb, text, "--space", improved, "--mention", mention, "--json").out
    assert [json.loads(line)["mention"] for line in found.splitlines()] == shown


def test_the_dendrogram_shows_the_words_cluster_and_a_weight_for_each_merge(primal, either):
    shown = labels(primal("draw", either, "RiverWord3").out)[2:]
    assert sorted(label for label in shown if "word" in label) == sorted(f"riverword{n}" for n in range(20))
    assert len(shown) == 20 + 19


def test_a_word_that_joins_a_large_node_is_drawn_beside_it_and_stays_text(published):
    space = load_space(published)
    tree = space.dendrogram
    late = max(range(tree.size), key=lambda word: tree.count(tree.ancestors(word)[0]))
    words = [*space.words[:late], "<b>&", *space.words[late + 1 :]]
    shown = labels(dendrogram_figure(replace(space, words=words), "<b>&", size=2))
    assert {"<b>&", f"({tree.count(tree.ancestors(late)[0]) - 1} words)"} <= set(shown)


def test_the_distance_curve_shows_the_threshold(primal, either, tmp_path):
    primal("draw", either, "-o", tmp_path / "curve.svg")
    assert f"Threshold {load_space(either).threshold}" in labels((tmp_path / "curve.svg").read_text())


def test_draw_suggests_words_and_refuses_other_formats(primal, improved, tmp_path):
    assert "Try one of riverword" in primal("draw", improved, "riverwort").err
    assert ".svg" in primal("draw", improved, "-o", tmp_path / "curve.png").err
