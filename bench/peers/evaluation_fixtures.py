"""Records breakdowns and a comparison for EvaluationTest, made without any of Stemma's code.

Words are aligned by the official Universal Dependencies scorer (udtools), and the intervals and
p-values are SciPy's. Run EvaluationTest first, which leaves the parses in
parser/target/evaluation-cases. Given a folder with gold.conllu, a.conllu and b.conllu, the script
prints the figures of those instead.
"""

import json
import sys
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np
from scipy import stats
from udtools import udeval
from udtools.udeval import DEPREL, HEAD, ID, UPOS

PARSER = Path(__file__).resolve().parents[2] / "parser"
SAMPLES = 100_000

Word = Any
Key = Callable[[Word], Any]


class Aligned:
    """A system's words beside the gold ones."""

    def __init__(self, gold: Path, system: Path) -> None:
        self.gold = udeval.load_conllu_file(str(gold))
        self.system = udeval.load_conllu_file(str(system))
        self.partner: dict[Word, Word] = {}
        # The scorer keeps its alignment to itself, so take it as it is returned.
        sys.setprofile(self.listen)
        self.scores = udeval.evaluate(self.gold, self.system)
        sys.setprofile(None)
        self.starts = [sentence.start for sentence in self.gold.sentences]
        self.lengths = Counter(map(self.sentence, self.gold.words))

    def listen(self, frame: FrameType, event: str, value: Any) -> None:
        if event == "return" and frame.f_code.co_name == "align_words":
            self.partner = value.matched_words_map

    def in_gold(self, word: Word) -> Word:
        """Its gold partner, or the word itself if it has none."""
        return self.partner.get(word, word)

    def has_right_head(self, word: Word) -> bool:
        head = word.parent and self.partner.get(word.parent, "none")
        return word in self.partner and head is self.partner[word].parent

    def is_right(self, word: Word, metric: str) -> bool:
        column = {"UPOS": UPOS, "LAS": DEPREL}.get(metric)
        return (
            word in self.partner
            and (metric == "UPOS" or self.has_right_head(word))
            and (column is None or word.columns[column] == self.partner[word].columns[column])
        )

    def sentence(self, word: Word) -> int:
        return bisect_right(self.starts, self.in_gold(word).span.start) - 1

    def count(self, metric: str, key: Key) -> dict[Any, list[int]]:
        """The correct, gold and system words of each group."""
        groups: dict[Any, list[int]] = defaultdict(lambda: [0, 0, 0])
        for word in self.gold.words:
            groups[key(word)][1] += 1
        for word in self.system.words:
            groups[key(word)][0] += self.is_right(word, metric)
            groups[key(word)][2] += 1
        assert sum(counts[0] for counts in groups.values()) == self.scores[metric].correct
        return dict(sorted(groups.items()))

    def arc_length(self, word: Word) -> str:
        columns = (self.partner[word] if self.has_right_head(word) else word).columns
        length = abs(int(columns[HEAD]) - int(columns[ID]))
        names = ["1", "2", "3", "4-6", "7-10", "11+"]
        return "root" if columns[HEAD] == "0" else names[bisect_left([1, 2, 3, 6, 10], length)]

    def sentence_length(self, word: Word) -> str:
        tens = (self.lengths[self.sentence(word)] - 1) // 10
        return "51+" if tens > 4 else f"{10 * tens + 1}-{10 * tens + 10}"

    def confusions(self) -> list[str]:
        heads = defaultdict(list)
        for word, gold in self.partner.items():
            if word.columns[DEPREL] != gold.columns[DEPREL]:
                heads[gold.columns[DEPREL], word.columns[DEPREL]].append(self.has_right_head(word))
        order = sorted(heads, key=lambda pair: (-len(heads[pair]), pair))
        return [f"{g} {s} {len(heads[g, s])} {sum(heads[g, s])}" for g, s in order]


def compare(a: Aligned, b: Aligned, metric: str) -> dict[str, Any]:
    # SciPy resamples the numbers of rows in this table, which has A's sentences and then B's.
    table = np.array([row for side in (a, b) for row in side.count(metric, side.sentence).values()])
    rows = np.arange(len(table)).reshape(2, -1)

    def f1(chosen: Any, axis: int = -1) -> Any:
        correct, gold, system = (column[chosen.astype(int)].sum(axis) for column in table.T)
        return 200 * correct / (gold + system)

    def difference(of_a: Any, of_b: Any, axis: int = -1) -> Any:
        return f1(of_b, axis) - f1(of_a, axis)

    settings = {"n_resamples": SAMPLES, "batch": 1000, "vectorized": True, "rng": 1}

    def estimate(statistic: Callable[..., Any], *data: Any) -> list[float]:
        result = stats.bootstrap(data, statistic, paired=True, method="percentile", **settings)
        return [round(float(x), 5) for x in (statistic(*data), *result.confidence_interval)]

    test = stats.permutation_test(tuple(rows), difference, permutation_type="samples", **settings)
    return {
        "a": estimate(f1, rows[0]),
        "b": estimate(f1, rows[1]),
        "difference": estimate(difference, *rows),
        "p": round(float(test.pvalue), 5),
    }


def figures(folder: Path) -> str:
    a, b = (Aligned(folder / "gold.conllu", folder / f"{name}.conllu") for name in "ab")
    recorded = {
        "LABEL": a.count("LAS", lambda word: word.columns[DEPREL]),
        "TAG": a.count("LAS", lambda word: a.in_gold(word).columns[UPOS]),
        "ARC_LENGTH": a.count("LAS", a.arc_length),
        "SENTENCE_LENGTH": a.count("LAS", a.sentence_length),
        "UPOS": a.count("UPOS", lambda word: word.columns[UPOS]),
        "confusions": a.confusions(),
        "comparison": {metric: compare(a, b, metric) for metric in ("UPOS", "UAS", "LAS")},
    }
    lines = (f'  "{name}": {json.dumps(value)}' for name, value in recorded.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(figures(Path(sys.argv[1])), end="")
    else:
        fixture = PARSER / "src/test/resources/score/evaluation.json"
        fixture.write_text(figures(PARSER / "target/evaluation-cases"), encoding="utf-8")
