"""Makes the tokenizers' Unicode classes and test data with Hugging Face's libraries.

Usage: tokenizer_fixtures.py classes | fixtures | overruled | decoded | seeds | digests DATA_FOLDER
"""

import contextlib
import hashlib
import io
import itertools
import json
import shutil
import sys
import tempfile
import textwrap
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import safetensors.torch
import sentencepiece
import torch
from tokenizers import (
    AddedToken,
    Regex,
    Tokenizer,
    models,
    normalizers,
    pre_tokenizers,
    processors,
    trainers,
)
from transformers import AutoTokenizer, TokenizersBackend

MODULE = Path(__file__).resolve().parents[2] / "transformer"
CLASSES = MODULE / "src/main/resources/dev/stemma/transformer/internal/tokenizer/char-classes.txt"
FIXTURES = MODULE / "src/test/resources/tokenizers"
SEEDS = MODULE / "src/test/resources/fuzz"
CHARACTERS = [chr(c) for c in range(0x110000) if not 0xD800 <= c <= 0xDFFF]

PUBLISHED = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "google-bert/bert-base-cased",
    "google-bert/bert-base-multilingual-cased",
    "distilbert/distilbert-base-uncased",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "answerdotai/ModernBERT-base",
    "sentence-transformers/all-mpnet-base-v2",
]

# The tiny vocabularies are learned from these lines.
CORPUS = [
    "The parser reads the words, and the words don't mind.",
    "She said: \"It's 1,000 or 2,500 (at most) - we'll see!\"",
    "A naïve café owner in Århus sells crème brûlée for £3.",
    "Straße, İstanbul, ΟΔΟΣ οδός, ąžuolas, fine office.",
    "我们读书。 東京タワー 한국어 தமிழ் மொழி கொடு 😀 👍",
    "unbelievable readers were reading and parsing [these] <lines> / MASK SEP mask sep",
]
TEXTS = [
    "",
    " ",
    *CORPUS,
    "  two  spaces,\ta tab\nand a line\r\n ",
    "no\u00a0break\u2028line\u3000wide\u2009thin\u0085next\u001cfile",
    "cafe\u0301 nai\u0308ve a\u0323\u0301 a\u0301\u0323 \u0301alone \u212b",
    "ﬁne ｆｕｌｌ ½ ™ … ㍿ ǅ ẞ ſ",
    "中文and字𠀀 ｶﾞ \u1112\u1161\u11ab 각",
    "கொ க\u0bc6\u0bbe ஸ்ரீ க்ஷ",
    "👩\u200d👩\u200d👧 🇱🇹 👍🏽 ❤\ufe0f a😀b 🫠",
    "nul\x00 bell\x07 del\x7f \ufffd \ue000 \u0378",
    "zero\u200bwidth \u200b soft\u00adhyphen \ufeffmark \u200d \u202eover",
    "[CLS] a [SEP]b[MASK] [sep] [UNK] [PAD]",
    "<s> a </s>b <mask> c<mask><unk> <pad> <sep> <cls> <eop> <S>",
    "``quoted'' I'M he'd 'tis 9, 19,5",
    "##ing ▁the Ġthe a▁b ▁",
    "Stemma stemma stemmata a stemma. x<new>y  <new>  z New York",
    "e" * 100 + " " + "e" * 101,
    "https://example.org/" + "a-b_" * 12 + " " + "-" * 40,
]
WORDS = sorted({w for text in TEXTS for w in text.split(" ") if w} | {"New York", "[SEP]", "</s>"})


def write_classes() -> None:
    """Asks the Rust library about every code point, since its tables are older than Java's."""

    def bert(clean: bool = False, pad: bool = False, strip: bool = False) -> Callable[[str], str]:
        normalize: Callable[[str], str] = normalizers.BertNormalizer(
            clean_text=clean, handle_chinese_chars=pad, strip_accents=strip, lowercase=False
        ).normalize_str
        return normalize

    clean, pad, strip = bert(clean=True), bert(pad=True), bert(strip=True)
    nfd, nfkd = normalizers.NFD().normalize_str, normalizers.NFKD().normalize_str
    unmark = normalizers.StripAccents().normalize_str
    split = pre_tokenizers.BertPreTokenizer().pre_tokenize_str

    def moves(c: str) -> bool:
        # U+0345 has the highest combining class and U+0334 the lowest.
        return any(nfd(pair) != pair for pair in ("\u0345" + c, c + "\u0334"))

    classes: dict[str, Callable[[str], bool]] = {
        "CONTROL": lambda c: not clean(c),
        "IDEOGRAPH": lambda c: pad(c) != c,
        "PUNCTUATION": lambda c: len(split(f"a{c}a")) == 3,
        "MARK": lambda c: not unmark(c),
        "NONSPACING_MARK": lambda c: not strip(c),
        "DECOMPOSABLE": lambda c: nfkd(c) != c,
        "NON_STARTER": lambda c: nfd(c) == c and moves(c),
    }
    lines = [
        "# Made by bench/peers/tokenizer_fixtures.py: a class, then its ranges of code points."
    ]
    for name, holds in classes.items():
        members = enumerate(ord(c) for c in CHARACTERS if holds(c))
        runs = [[c for _, c in run] for _, run in itertools.groupby(members, lambda m: m[1] - m[0])]
        ranges = " ".join(f"{run[0]:X}-{run[-1]:X}" for run in runs)
        lines += [f"{name} {line}" for line in textwrap.wrap(ranges, 80, break_on_hyphens=False)]
    CLASSES.parent.mkdir(parents=True, exist_ok=True)
    CLASSES.write_text("\n".join(lines) + "\n")


def train_wordpiece(folder: Path, lowercase: bool) -> None:
    tokenizer = Tokenizer(models.WordPiece())
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=lowercase)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    trainer = trainers.WordPieceTrainer(vocab_size=230, show_progress=False)
    tokenizer.train_from_iterator(CORPUS, trainer)
    (folder / "vocab.txt").write_text("\n".join(specials + sorted(tokenizer.get_vocab())) + "\n")
    write_json(folder / "tokenizer_config.json", {"do_lower_case": lowercase})


def train_cased_wordpiece(folder: Path) -> None:
    """With added tokens, in the two files that older versions of transformers wrote."""
    train_wordpiece(folder, lowercase=False)
    size = (folder / "vocab.txt").read_text().count("\n")
    write_json(folder / "added_tokens.json", {"stemma": size, "<new>": size + 1})
    write_json(folder / "special_tokens_map.json", {"eos_token": "<new>"})


def train_mpnet(folder: Path) -> None:
    train_wordpiece(folder, lowercase=True)
    vocabulary = folder / "vocab.txt"
    vocabulary.write_text("<s>\n<pad>\n</s>\n<unk>\n" + vocabulary.read_text() + "<mask>\n")


def train_bpe(folder: Path) -> None:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = trainers.BpeTrainer(
        vocab_size=340,
        special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator([*CORPUS, "eeee ---- eeee ----"], trainer)
    tokenizer.model.save(str(folder))


def train_unigram(file: Path, **options: Any) -> None:
    """With a few rules of normalisation, since SentencePiece's own take 240 kB."""
    rules = {c: unicodedata.normalize("NFKC", c) for c in "ﬁｆｕｌ½™…㍿ｶ\u212b\u00a0\u3000"}
    rules |= {"e\u0301": "é", "ｶﾞ": "ガ", "\u0bc6\u0bbe": "\u0bca", "\x07": "", "\x7f": ""}
    rules |= dict.fromkeys("\t\n\r\u200b\u200d\ufeff\ufffd▁", " ")

    def digits(text: str) -> str:
        return " ".join(f"{ord(c):X}" for c in text)

    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        table = "".join(f"{digits(old)}\t{digits(new)}\n" for old, new in rules.items())
        Path("rules.tsv").write_text(table)
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(CORPUS + ["9, 19, 9, 19, eeee"]),
            model_writer=model,
            vocab_size=160,
            hard_vocab_limit=False,
            character_coverage=1.0,
            normalization_rule_tsv="rules.tsv",
            split_by_unicode_script=False,
            num_threads=1,
            minloglevel=2,
            **options,
        )
    file.write_bytes(model.getvalue())


def train_xlnet(folder: Path) -> None:
    """With the symbols of the published model."""
    train_unigram(
        folder / "spiece.model",
        control_symbols=["<cls>", "<sep>", "<pad>", "<mask>", "<eod>"],
        user_defined_symbols=["<eop>", ".", "(", ")", '"', "-", "–", "£", "€"],
    )
    # Without this, transformers makes <eop> special in one layout and not in the other.
    write_json(folder / "tokenizer_config.json", {"additional_special_tokens": ["<eod>"]})


def rearranged() -> dict[str, Tokenizer]:
    """The components and options that the four families leave unused."""

    def load(name: str) -> Tokenizer:
        return Tokenizer.from_file(str(FIXTURES / name / "tokenizer.json"))

    prefixed = load("roberta")
    prefixed.normalizer = normalizers.NFC()
    prefixed.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    prefixed.post_processor = processors.Sequence(
        [
            processors.ByteLevel(add_prefix_space=True, trim_offsets=True),
            processors.BertProcessing(("</s>", 2), ("<s>", 0)),
        ]
    )
    prefixed.add_special_tokens([AddedToken("<mask>", lstrip=True)])

    unsplit = load("xlm-roberta")
    unsplit.normalizer = normalizers.Sequence(
        [unsplit.normalizer, normalizers.Strip(), normalizers.Replace(Regex(" {2,}"), " ")]
    )
    unsplit.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first", split=False)

    characters = Tokenizer(models.BPE(unk_token="<unk>", fuse_unk=True))
    characters.normalizer = normalizers.Sequence([normalizers.NFKC(), normalizers.Lowercase()])
    characters.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    trainer = trainers.BpeTrainer(vocab_size=130, special_tokens=["<unk>"], show_progress=False)
    characters.train_from_iterator(CORPUS, trainer)
    characters.add_tokens(
        [
            AddedToken("Stemma", single_word=True),
            AddedToken("<new>", lstrip=True, rstrip=True, normalized=False),
        ]
    )
    return {"prefix-space": prefixed, "unsplit": unsplit, "added-tokens": characters}


def without_specials(tokenizer: Tokenizer) -> Tokenizer:
    """The same tokenizer and ids, but no text spells a special piece."""
    spec = json.loads(tokenizer.to_str())
    specials = {token["content"] for token in spec["added_tokens"] if token["special"]}
    if spec["model"]["type"] == "Unigram":
        for entry in spec["model"]["vocab"]:
            entry[0] = "\U0010ffff" + entry[0] if entry[0] in specials else entry[0]
        for token in spec["added_tokens"]:
            token["content"] = "\U0010ffff" * token["special"] + token["content"]
    plain = Tokenizer.from_str(json.dumps(spec))
    plain.encode_special_tokens = True
    return plain


def text_lines(tokenizer: Tokenizer, texts: list[str]) -> tuple[list[str], list[str]]:
    """Each text's ids, and its offsets in UTF-16 units."""
    ids, offsets = [], []
    for text, pieces in zip(texts, tokenizer.encode_batch(texts), strict=True):
        units = [0, *itertools.accumulate(1 + (c > "\uffff") for c in text)]
        ids.append(joined(pieces.ids))
        offsets.append(joined(f"{units[start]}-{units[end]}" for start, end in pieces.offsets))
    return ids, offsets


def word_lines(tokenizer: Tokenizer, words: list[str]) -> list[str]:
    """Each word's ids when it follows another word."""
    plain = without_specials(tokenizer)
    before = len(plain.encode("a", add_special_tokens=False).ids)
    batch = plain.encode_batch([f"a {word}" for word in words], add_special_tokens=False)
    return [joined(pieces.ids[before:]) for pieces in batch]


def backend(name_or_folder: str | Path) -> Tokenizer:
    """What transformers runs when it is called with no options."""
    tokenizer = AutoTokenizer.from_pretrained(name_or_folder).backend_tokenizer
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def write_fixtures() -> None:
    """Each family's folder has its bare vocabulary, and transformers' tokenizer.json of that."""
    families: list[tuple[str, str, Callable[[Path], None]]] = [
        ("bert-uncased", "bert", lambda folder: train_wordpiece(folder, lowercase=True)),
        ("bert-cased", "bert", train_cased_wordpiece),
        ("mpnet", "mpnet", train_mpnet),
        ("roberta", "roberta", train_bpe),
        ("xlm-roberta", "xlm-roberta", lambda f: train_unigram(f / "sentencepiece.bpe.model")),
        ("xlnet", "xlnet", train_xlnet),
    ]
    for name, model_type, train in families:
        folder = emptied(FIXTURES / name)
        write_json(folder / "config.json", {"model_type": model_type})
        train(folder)
        write_expectations(folder, backend(folder))
    for name, tokenizer in rearranged().items():
        write_expectations(emptied(FIXTURES / name), tokenizer)
    write_json(FIXTURES / "inputs.json", {"texts": TEXTS, "words": WORDS})


def write_expectations(folder: Path, tokenizer: Tokenizer) -> None:
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    ids, offsets = text_lines(tokenizer, TEXTS)
    words = word_lines(tokenizer, WORDS)
    size = tokenizer.get_vocab_size()
    write_json(
        folder / "expected.json", {"size": size, "ids": ids, "offsets": offsets, "words": words}
    )


def write_overruled() -> None:
    """The digest of a family's ids under each tokenizer_config.json that contradicts its files."""
    new = {"content": "New York", "normalized": False, "special": False}
    cases: list[tuple[str, dict[str, Any]]] = [
        ("bert-cased", {"do_lower_case": True}),
        ("bert-cased", {}),
        ("bert-cased", {"tokenizer_class": "DistilBertTokenizerFast"}),
        ("bert-cased", {"tokenizer_class": "ElectraTokenizer"}),
        ("bert-cased", {"tokenizer_class": "PreTrainedTokenizerFast", "do_lower_case": True}),
        ("bert-cased", {"tokenizer_class": "TokenizersBackend", "mask_token": "York"}),
        ("bert-cased", {"do_lower_case": False, "strip_accents": True}),
        ("bert-cased", {"do_lower_case": False, "added_tokens_decoder": {"999": new}}),
        ("bert-uncased", {"do_lower_case": False}),
        ("bert-uncased", {"strip_accents": False, "tokenize_chinese_chars": False}),
        ("bert-uncased", {"unk_token": "[MASK]", "cls_token": "[PAD]"}),
        ("bert-uncased", {"additional_special_tokens": ["<new>"], "never_split": ["a-b"]}),
        ("bert-uncased", {"split_special_tokens": True}),
        ("roberta", {"add_prefix_space": True}),
        ("roberta", {"sep_token": "<mask>"}),
        ("xlm-roberta", {"add_prefix_space": False}),
        ("xlnet", {"do_lower_case": True, "keep_accents": True}),
        ("modernbert", {"tokenizer_class": "BertTokenizerFast", "do_lower_case": True}),
    ]
    rows = []
    for name, settings in cases:
        with tempfile.TemporaryDirectory() as scratch:
            for file in ("tokenizer.json", "config.json"):
                shutil.copy(FIXTURES / name.replace("modernbert", "bert-cased") / file, scratch)
            if name == "modernbert":
                write_json(Path(scratch, "config.json"), {"model_type": name})
            write_json(Path(scratch, "tokenizer_config.json"), settings)
            lines = "\n".join(map(joined, AutoTokenizer.from_pretrained(scratch)(TEXTS).input_ids))
        digest = hashlib.sha256(lines.encode()).hexdigest()[:16]
        rows.append(f"{name}\t{json.dumps(settings)}\t{digest}\n")
    (FIXTURES / "overruled.tsv").write_text("".join(rows))


def write_decoded() -> None:
    """Each tiny tokenizer's pieces, and the text of its texts' ids and of ids in any order."""
    rows = []
    for folder in sorted(path for path in FIXTURES.iterdir() if path.is_dir()):
        for tidies in (False, True):
            load = AutoTokenizer if (folder / "config.json").exists() else TokenizersBackend
            tokenizer = load.from_pretrained(folder, clean_up_tokenization_spaces=tidies)
            size = len(tokenizer)
            scrambled = [[i * step % size for i in range(step, step + 40)] for step in range(1, 30)]
            sequences = tokenizer(TEXTS).input_ids + scrambled
            columns = [
                tokenizer.convert_ids_to_tokens(list(range(size))),
                [tokenizer.decode(ids) for ids in sequences],
                [tokenizer.decode(ids, skip_special_tokens=True) for ids in sequences],
            ]
            digests = [hashlib.sha256("\n".join(c).encode()).hexdigest()[:16] for c in columns]
            rows.append("\t".join([folder.name, str(tidies).lower(), *digests]) + "\n")
    (FIXTURES / "decoded.tsv").write_text("".join(rows))


def write_digests(data: Path) -> None:
    """For each published tokenizer and raw text, the digests of ids, offsets and words' ids."""
    files = [*sorted(data.glob("*/*-ud-*.txt")), data / "wiki/wiki.tokens.txt"]
    rows = []
    for name in PUBLISHED:
        tokenizer = backend(name)
        for file in files:
            lines = file.read_bytes().decode().removesuffix("\n").split("\n")
            words = list(dict.fromkeys(w for line in lines for w in line.split(" ") if w))
            columns = [*text_lines(tokenizer, lines), word_lines(tokenizer, words)]
            digests = [hashlib.sha256("\n".join(c).encode()).hexdigest()[:16] for c in columns]
            rows.append("\t".join([name, file.relative_to(data).as_posix(), *digests]))
    (FIXTURES / "digests.tsv").write_text("\n".join(rows) + "\n")


def write_seeds() -> None:
    """Small weight files for the fuzzer to start from."""
    shared = torch.arange(6.0).reshape(2, 3)
    tensors = {"half": shared.half(), "brain": shared[0].bfloat16(), "whole": torch.arange(2)}
    for target in ("safetensors", "pickle"):
        (SEEDS / target).mkdir(parents=True, exist_ok=True)
    safetensors.torch.save_file(tensors | {"a": shared}, SEEDS / "safetensors/seed")
    state = torch.nn.Linear(2, 1).state_dict()
    state.update(tensors, weight=shared, bias=shared.T[1:], own=torch.nn.Parameter(shared))
    torch.save(state, SEEDS / "pickle/seed-zip.bin")
    torch.save(state, SEEDS / "pickle/seed-protocol-4.bin", pickle_protocol=4)
    torch.save(state, SEEDS / "pickle/seed-older.bin", _use_new_zipfile_serialization=False)


def joined(values: Iterable[object]) -> str:
    return " ".join(map(str, values))


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def write_json(file: Path, value: object) -> None:
    file.write_text(json.dumps(value, indent=0) + "\n")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["classes"]:
            write_classes()
        case ["fixtures"]:
            write_fixtures()
        case ["overruled"]:
            write_overruled()
        case ["decoded"]:
            write_decoded()
        case ["seeds"]:
            write_seeds()
        case ["digests", data_folder]:
            write_digests(Path(data_folder))
        case _:
            sys.exit(__doc__)
