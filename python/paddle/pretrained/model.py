"""The pretrained models that a config names.

A model's small files go into the config, and so into checkpoints and merged models.
"""

import os
from collections.abc import Iterable

from paddle.config.state import Message, current
from paddle.errors import ConfigError
from paddle.pretrained import hub, wordpiece
from paddle.pretrained.settings import Settings
from paddle.pretrained.tokenizer import Tokenizer

Source = str | os.PathLike[str]

# These count positions from the padding token's id + 1.
ROBERTAS = ("roberta", "xlm-roberta")

# By source: the files in the checkpoint being loaded. They stand in for the hub or the folder.
saved_files: dict[str, dict[str, bytes]] = {}


def files_of(message: Message) -> dict[str, bytes]:
    return {file.name: file.content for file in message.files}


def use_saved(models: Iterable[Message]) -> None:
    saved_files.clear()
    saved_files.update({model.source: files_of(model) for model in models})


def source_name(source: object) -> str:
    name = os.fspath(source) if isinstance(source, os.PathLike) else source
    if not isinstance(name, str) or not name:
        raise ConfigError(f"expected a Hugging Face model's name or folder, but got {source!r}")
    return name


def fetch_files(source: str) -> dict[str, bytes]:
    folder = hub.folder_with(source)
    read = {name: hub.read_if_present(folder / name) for name in hub.SMALL_FILES}
    files = {name: content for name, content in read.items() if content is not None}
    reads_text = "config.json" not in files or b'"vocab_size"' in files["config.json"]
    if reads_text and "tokenizer.json" not in files:
        names = ["vocab.txt", "added_tokens.json"]
        vocabulary, added = (hub.read_if_present(hub.folder_with(source, names) / n) for n in names)
        if vocabulary is not None and (made := wordpiece.tokenizer_json(vocabulary, added, files)):
            files["tokenizer.json"] = made
    return files


class Model:
    """A model's entry in the config that is being built. The first use of a source adds it."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.is_saved = source in saved_files
        models = current().model.pretrained
        known = next((model for model in models if model.source == source), None)
        self.files = files_of(known) if known else saved_files.get(source) or fetch_files(source)
        self.message: Message = known or self.add_to(models)

    def add_to(self, models: Message) -> Message:
        message = models.add(source=self.source)
        for name, content in self.files.items():
            message.files.add(name=name, content=content)
        for file in ("config.json", "generation_config.json"):
            settings = self.optional_settings(file)
            if first := settings.ids("bos_token_id"):
                message.bos_id = first[0]
            if last := settings.ids("eos_token_id"):
                message.eos_ids[:] = last
        return message

    def file(self, name: str) -> bytes:
        if name not in self.files:
            raise ConfigError(f"it has no {name}")
        return self.files[name]

    def settings(self, file: str) -> Settings:
        return Settings.parse(file, self.file(file))

    def optional_settings(self, file: str) -> Settings:
        return Settings.parse(file, self.files.get(file, b"{}"))

    def vocabulary_size(self) -> int:
        """The rows of its embedding, which may be more than the tokenizer has tokens."""
        if "config.json" not in self.files and "tokenizer.json" in self.files:
            return Tokenizer(self.files["tokenizer.json"]).vocabulary_size()
        return self.settings("config.json").count("vocab_size")

    def first_position(self) -> int:
        config = self.optional_settings("config.json")
        is_roberta = config.get("model_type") in ROBERTAS
        return config.count("pad_token_id", 1, least=0) + 1 if is_roberta else 0

    def positions(self) -> int | None:
        """The most tokens that the network takes, if its config says."""
        config = self.optional_settings("config.json")
        first = self.first_position()
        for key in ("n_positions", "max_position_embeddings"):
            if config.get(key) is not None:
                return config.count(key, least=first + 1) - first
        return None

    def max_length(self) -> int | None:
        """Where a text is cut by default. A tokenizer without a limit states a huge one."""
        stated = self.optional_settings("tokenizer_config.json").get("model_max_length")
        limits = [self.positions(), stated if type(stated) is int and 0 < stated < 2**31 else None]
        return min(filter(None, limits), default=None)
