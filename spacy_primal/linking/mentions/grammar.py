"""The little grammar that finding mentions needs: function words and Chinese compounds."""

from functools import cache
from importlib import import_module

from spacy_primal.linking.mentions.words import jieba
from spacy_primal.text import fold, has_han

# spaCy's stop words for these two languages hold nouns too (name, side, top, 先生, 问题), so they have their own lists.
_ENGLISH = """
    a an the this that these those some any each every either neither no none all both few many much more most less
    least several such other others another own same enough i me my mine myself we us our ours ourselves you your yours
    yourself yourselves he him his himself she her hers herself it its itself they them their theirs themselves one
    who whom whose which what whatever whoever when whenever where wherever why how someone somebody something anyone
    anybody anything everyone everybody everything nobody nothing be am is are was were been being have has had having
    do does did done doing will would shall should can cannot could may might must ought 's 're 've 'll 'd 'm n't
    don't doesn't didn't isn't aren't wasn't weren't hasn't haven't hadn't won't wouldn't can't couldn't shouldn't
    about above across after against along among around as at before behind below beneath beside besides between beyond
    by despite down during except for from in inside into like near of off on onto out outside over per since than
    through throughout till to toward towards under unless until up upon versus via with within without
    and but or nor so yet if because although though while whereas whether not yes also too very just only even still
    again already always never ever often sometimes here there now then once thus hence however therefore rather quite
    almost else away perhaps maybe oh
"""
_CHINESE = """
    的 地 得 之 了 着 过 吗 呢 吧 啊 呀 啦 嘛 么 哦 所 等 们 我 你 您 他 她 它 咱 其 此 这 那 哪 谁 某 各 每 该 本 另
    我们 你们 他们 她们 它们 咱们 自己 大家 别人 人家 这个 那个 这些 那些 这里 那里 这儿 那儿 这样 那样 这么 那么 这种
    那种 什么 怎么 怎样 如何 为什么 哪里 哪个 多少 其他 其它 其中 其余 一切 所有 任何 有些 一些 一个 一种 是 有 在 为
    于 以 从 自 由 向 往 对 把 被 给 让 将 比 跟 同 与 和 及 或 而 且 但 并 则 即 若 如 因 虽 至 到 按 据 对于 关于
    由于 为了 根据 按照 通过 除了 以及 或者 还是 而且 并且 但是 可是 不过 然而 因为 所以 因此 于是 如果 虽然 即使
    只要 只有 无论 不管 不但 不仅 然后 否则 不 没 未 无 非 别 没有 不是 就是 也 都 就 才 又 再 还 很 太 更 最 较 已 曾
    正 只 仅 却 便 皆 亦 均 已经 曾经 正在 非常 十分 一直 一定 能 会 要 可 应 可以 能够 应该 必须 可能 上 下 中 里 内
    外 前 后 时 间 来 去 以上 以下 以前 以后 之前 之后 之间 之中 个 些 第 一 二 两 三 四 五 六 七 八 九 十 乃 矣 乎 者
"""
_WORDS_AROUND = 3


@cache
def function_words(language: str) -> frozenset[str]:
    """The folded function words of a base language; of English and Chinese where there is none."""
    if language in ("", "en", "zh"):
        return frozenset(f"{_ENGLISH} {_CHINESE}".split())
    try:
        return frozenset(map(fold, import_module(f"spacy.lang.{language}.stop_words").STOP_WORDS))
    except ImportError:
        return frozenset()


def compound_parts(word: str) -> list[tuple[int, int]]:
    """The ranges of a long Chinese word that are words in their own right, longest first: 苹果 in 苹果公司.

    A word with one character more is a word of its own, as "pineapple" is: 普通话 holds no 通话.
    """
    # The syllables of a personal name, a foreign name or an idiom do not mean what they would alone.
    if jieba.tag(word, False)[0][1] in ("nr", "nrt", "nrfg", "i"):
        return []
    cuts = [cut for cut in range(2, len(word) - 1) if jieba.has_word(word[:cut]) and jieba.has_word(word[cut:])]
    return sorted((part for cut in cuts for part in ((0, cut), (cut, len(word)))), key=lambda part: part[0] - part[1])


def is_in_chinese_name(words: list[str], first: int, stop: int) -> bool:
    """Whether these single characters are only a part of what jieba guesses to be a person's name: 张燕 in 张燕瑾."""
    before, after = words[max(first - _WORDS_AROUND, 0) : first], words[stop : stop + _WORDS_AROUND]
    if not any(len(word) == 1 and has_han(word) for word in (*before[-1:], *after[:1])):
        return False
    start, size = sum(map(len, before)), stop - first
    for word, tag in jieba.tag("".join([*before, *words[first:stop], *after]), True):
        if start < len(word):
            if not tag.startswith("nr") or len(word) < max(start + size, size + 1):
                return False
            # jieba also takes in a verb or a preposition after a whole name: 张燕称, 张燕于.
            return size == 1 or start > 0 or not (word[2] in function_words("zh") or _is_verb(word[2]))
        start -= len(word)
    return False


def _is_verb(word: str) -> bool:
    return bool(jieba.tag(word, False)[0][1] == "v")


def is_common_chinese(key: str) -> bool:
    """Whether jieba's dictionary has this as an everyday word, and not as the name of a person, place or body."""
    return jieba.has_word(key) and jieba.tag(key, False)[0][1] not in ("nr", "nrt", "nrfg", "ns", "nt", "nz", "j")
