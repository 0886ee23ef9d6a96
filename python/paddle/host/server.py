"""Answers the trainer's requests, which proto/Host.proto describes, until it hangs up."""

import contextlib
import logging
import os
import socket
import struct
from typing import TYPE_CHECKING

from paddle.config import saved, table_sizes
from paddle.config.arguments import parse_arguments
from paddle.config.given_tables import require_tables_used
from paddle.config.state import Message, current
from paddle.errors import UserError
from paddle.host import randomness, signals, terminal
from paddle.host.initial_values import InitialValues
from paddle.host.opened_files import OpenedFiles
from paddle.host.provider import ProviderInstance
from paddle.host.reading import PassReader
from paddle.host.saved_code import SavedCode, describe_opened
from paddle.host.tokenizing import Tokenizers
from paddle.pretrained import model as pretrained
from paddle.proto.Host_pb2 import Reply, Request
from paddle.python2 import loading, project
from paddle.python2.strings import as_unicode
from paddle.trainer.config_parser import parse_for_command

if TYPE_CHECKING:
    from paddle.host.images import ImageReader
    from paddle.host.workers import ParallelPassReader

SOCKET_DESCRIPTOR = 3
LENGTH = struct.Struct("Q")


class Server:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.incoming = connection.makefile("rb")
        self.activity = ""
        self.test_random_state = randomness.IsolatedState("")
        self.initial_values = InitialValues()
        self.tokenizers = Tokenizers()
        self.saved_code = SavedCode(Request().use_saved_code)
        self.opened = OpenedFiles()
        self.opened_for_training: list[Message] = []
        self.reported_files: tuple[list[project.File], list[Message]] = ([], [])
        self.providers: list[ProviderInstance] = []
        self.passes: dict[int, PassReader | ParallelPassReader] = {}
        self.image_readers: dict[int, ImageReader] = {}  # Their handles are negative.

    def receive(self) -> Message | None:
        """None once the trainer has hung up."""
        prefix = self.incoming.read(LENGTH.size)
        return Request.FromString(self.incoming.read(*LENGTH.unpack(prefix))) if prefix else None

    def serve(self) -> None:
        table_sizes.ask_trainer = self.ask_for_schema
        while (request := self.receive()) is not None:
            kind = request.WhichOneof("kind")
            try:
                reply = getattr(self, kind)(getattr(request, kind))
                self.report_files(reply)
            except UserError as error:
                reply = Reply(error=as_unicode(str(error)))
            self.send(reply)

    def send(self, reply: Message) -> None:
        message = reply.SerializeToString()
        self.connection.sendall(LENGTH.pack(len(message)))
        self.connection.sendall(message)

    def ask_for_schema(self, config: Message) -> Message:
        self.send(Reply(schema_wanted=config))
        if (request := self.receive()) is None or not request.HasField("table_schema"):
            raise UserError("the trainer could not read the table")
        return request.table_schema

    def announce(self, activity: str) -> None:
        if activity != self.activity:
            self.activity = activity
            self.send(Reply(activity=as_unicode(activity)))

    def random_state_of(
        self, provider: ProviderInstance
    ) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext() if provider.is_train else self.test_random_state

    def report_files(self, reply: Message) -> None:
        files = project.files()
        if (files, self.opened_for_training) == self.reported_files:
            return
        self.reported_files = files, self.opened_for_training
        reply.user_files.opened_files.extend(self.opened_for_training)
        for file in files:
            self.saved_code.require_same_dialect(file)
            reply.user_files.files.append(self.saved_code.describe(file))

    # ---- A method for each kind of request

    def seed_random(self, seed: int) -> Message:
        randomness.seed(seed ^ 0xFFFFFFFF)
        self.test_random_state = randomness.IsolatedState(randomness.get_state())
        randomness.seed(seed)
        return Reply()

    def use_saved_code(self, request: Message) -> Message:
        self.saved_code = SavedCode(request)
        pretrained.use_saved(request.pretrained)
        saved.image_classes[:] = request.image_classes
        return Reply()

    def run_config(self, request: Message) -> Message:
        path, flag_args, user_args, typed_args = map(
            os.fsdecode, (request.path, request.flag_args, request.user_args, request.typed_args)
        )
        self.announce(f"running {path}")
        saved.trains = request.trains
        typed_names = parse_arguments(typed_args).keys() - parse_arguments(flag_args).keys()
        with self.opened.watch():
            config = parse_for_command(
                path,
                ",".join(filter(None, (flag_args, user_args))),
                names_to_check=typed_names,
                trains=request.trains,
                lenient=request.lenient,
            )
        require_tables_used(config)
        state = current()
        for layer in config.model_config.layers:
            layer.source_line = as_unicode(state.source_lines[layer.name])
        for name, text in state.imported_texts.items():
            config.imported_files.add(name=name, text=text)
        return Reply(config=config)

    def read_initial_values(self, request: Message) -> Message:
        self.announce(f"running the initializer of {request.parameter.name}")
        return Reply(values=self.initial_values.piece(request))

    def open_tokenizer(self, request: Message) -> Message:
        self.announce(f"loading the tokenizer of {request.source}")
        return Reply(tokenizer=self.tokenizers.open(request))

    def tokenize(self, request: Message) -> Message:
        self.announce("tokenizing")
        reply = Reply()
        self.tokenizers.tokenize(request, reply.tokens)
        return reply

    def detokenize(self, request: Message) -> Message:
        return Reply(texts={"texts": self.tokenizers.detokenize(request)})

    def find_token(self, request: Message) -> Message:
        return Reply(token_id=self.tokenizers.find(request))

    def open_images(self, request: Message) -> Message:
        from paddle.host.images import ImageReader  # It needs Pillow.

        self.announce("reading images")
        handle = -1 - len(self.image_readers)
        self.image_readers[handle] = ImageReader(request)
        reply = Reply(provider=self.image_readers[handle].describe())
        reply.provider.provider = handle
        return reply

    def open_provider(self, request: Message) -> Message:
        if request.config.HasField("images"):
            return self.open_images(request)
        self.announce(f"starting the provider in {request.config.load_data_module}")
        with self.opened.watch():
            self.providers.append(ProviderInstance(request))
        self.saved_code.require_same_opened_files(self.opened, request)
        if request.is_train:
            self.opened_for_training = describe_opened(self.opened)
        reply = Reply(provider=self.providers[-1].info)
        reply.provider.provider = len(self.providers) - 1
        return reply

    def start_pass(self, request: Message) -> Message:
        seed = request.interleave_seed if request.HasField("interleave_seed") else None
        if images := self.image_readers.get(request.provider):
            images.start(seed)
            return Reply()
        provider = self.providers[request.provider]
        if request.random_state:
            with self.random_state_of(provider):
                randomness.set_state(request.random_state)
        if provider.random_branch and provider.is_train:
            randomness.branch(provider.random_branch)
        reader: type[PassReader | ParallelPassReader] = PassReader
        if provider.workers > 1:
            from paddle.host import workers  # Importing multiprocessing would slow every start.

            reader = workers.ParallelPassReader
        self.passes[request.provider] = reader(provider, seed, self.announce)
        return Reply()

    def read_block(self, request: Message) -> Message:
        reply = Reply()
        if images := self.image_readers.get(request.provider):
            if not images.read(request.samples, reply.block):
                reply.block.final_random_state = ""
            return reply
        reader = self.passes[request.provider]
        with self.random_state_of(reader.provider):
            if not reader.read(request.samples, reply.block):
                reply.block.final_random_state = randomness.get_state()
        return reply


def main() -> None:
    signals.defer_signals_to_parent()
    logging.getLogger().setLevel(logging.INFO)
    loading.use_surrogateescape()
    terminal.wrap_standard_streams()
    with (
        loading.import_hook(),
        socket.socket(fileno=SOCKET_DESCRIPTOR) as connection,
        contextlib.suppress(ConnectionError),
    ):
        connection.set_inheritable(False)
        Server(connection).serve()
