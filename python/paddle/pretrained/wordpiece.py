"""Makes a tokenizer.json for a BERT that has only a vocab.txt, as older ones do."""

import json

from paddle.errors import ConfigError
from paddle.pretrained.settings import Settings

SPECIAL_TOKENS = {"unk": "[UNK]", "cls": "[CLS]", "sep": "[SEP]", "pad": "[PAD]", "mask": "[MASK]"}
CLASSES = [f"{family}Tokenizer{kind}" for family in ("Bert", "DistilBert") for kind in ("", "Fast")]


def tokenizer_json(vocabulary: bytes, added: bytes | None, files: dict[str, bytes]) -> bytes | None:
    """None if the model's tokenizer is not plain WordPiece. `added` is its added_tokens.json."""
    options = Settings.parse("tokenizer_config.json", files.get("tokenizer_config.json", b"{}"))
    if (
        options.get("tokenizer_class", CLASSES[0]) not in CLASSES
        or options.get("never_split")
        or not options.get("do_basic_tokenize", True)
    ):
        return None
    try:
        lines = vocabulary.decode().replace("\r\n", "\n").removesuffix("\n").split("\n")
    except UnicodeDecodeError:
        raise ConfigError("vocab.txt is not UTF-8") from None
    ids = {token: id for id, token in enumerate(lines)}

    special = {}
    for role, usual in SPECIAL_TOKENS.items():
        given = options.get(f"{role}_token", usual)
        special[role] = str(given.get("content") if isinstance(given, dict) else given)
        if role in ("unk", "cls", "sep") and special[role] not in ids:
            raise ConfigError(f"vocab.txt has no {special[role]}")
    whole = {token: ids[token] for token in special.values() if token in ids}
    more = Settings.parse("added_tokens.json", added or b"{}")
    whole |= {token: more.count(token, least=0) for token in more.values}

    definition = {
        "version": "1.0",
        "added_tokens": [
            {
                "id": whole[token],
                "content": token,
                "special": token in special.values(),
                "normalized": token not in special.values(),
                **dict.fromkeys(["single_word", "lstrip", "rstrip"], False),
            }
            for token in sorted(whole, key=whole.__getitem__)
        ],
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": options.get("tokenize_chinese_chars", True),
            "strip_accents": options.get("strip_accents"),
            "lowercase": options.get("do_lower_case", True),
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {
            "type": "BertProcessing",
            **{role: [special[role], ids[special[role]]] for role in ("sep", "cls")},
        },
        "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True},
        "model": {
            "type": "WordPiece",
            "unk_token": special["unk"],
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": ids,
        },
    }
    return json.dumps(definition, ensure_ascii=False).encode()
