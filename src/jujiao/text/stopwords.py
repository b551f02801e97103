"""Words too common to tell pages apart, among them those that only make a query a question.

They neither rank nor judge a page, but quotes still find them.
"""

_ENGLISH = """
    a about all also am an and any are as at be been being but by can could did do does for from
    had has have he her his how i if in into is it its me my of on or our s she should so some such
    t than that the their them then there these they this those to was we were what when where
    which who whom whose why will with would you your
"""
_CHINESE = """
    的 了 是 在 和 与 及 或 也 就 都 而 等 这 那 之 被 把 为 以 于 着 有 一个 我们 可以
    吗 呢 吧 啊 呀 么 啥 谁 哪 几 什么 怎么 怎样 怎么样 如何 为何 为什么 多少 是否 哪个 哪些 哪里
    哪儿 哪一 哪种 哪位 哪年 哪几 何时 什么样
"""

STOP_WORDS = frozenset((_ENGLISH + _CHINESE).split())

_LIGHT = """
    above after again against because before below between both cannot d don down during each e
    either else especially etc even ever few further g here him just like ll m many may might
    more most much must no nor not now off once only other out over own particularly please possibly
    rather re same shall since still through thus too under until up upon us ve very via
    well whether while within without yet
    该 此 其 他 她 它 我 你 能 会 要 又 还 很 但 但是 由 从 对 给 让 个 一下 请问
"""

LIGHT_WORDS = frozenset(_LIGHT.split())
"""The other function words. A page must have them, but they count for little in ranking.

No noun or full verb belongs here: any of them is some query's subject, as in `paper recycling`.
"""
