"""The benchmark's networks in PyTorch, written for speed; logs a `Pass=` line after each pass.

Every doubt goes PyTorch's way: batches are collated beforehand, no metric is computed, the
LSTM has no peepholes, and `embedding` does no parameter averaging.
"""

import argparse
import itertools
import sys

import numpy as np
import samples
import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.utils.rnn import pad_sequence


class Lstm(nn.Module):
    def __init__(self):
        super().__init__()
        self.table, self.out = nn.Embedding(30000, 128), nn.Linear(256, 2)
        self.lstm = nn.LSTM(128, 256, num_layers=2)

    def forward(self, words, lengths):  # Padded: faster than packed, which oneDNN does not serve.
        states, _ = self.lstm(self.table(words))
        return self.out(states[lengths - 1, torch.arange(len(lengths), device=lengths.device)])


class Ctr(nn.Module):
    def __init__(self):
        super().__init__()
        self.table = nn.EmbeddingBag(2**20, 32, mode="sum", sparse=True)
        nn.init.normal_(self.table.weight, std=1e-3)
        self.top = nn.Sequential(nn.ReLU(), nn.Linear(32, 64), nn.ReLU(), nn.Linear(64, 2))

    def forward(self, features, offsets):
        return self.top(self.table(features, offsets))


def conv_bn(channels, filters, size, stride, groups=1):
    conv = nn.Conv2d(channels, filters, size, stride, size // 2, groups=groups, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(filters))


class Block(nn.Module):
    def __init__(self, channels, filters):
        super().__init__()
        stride = filters // channels
        self.branch = nn.Sequential(
            conv_bn(channels, filters, 3, stride), nn.ReLU(True), conv_bn(filters, filters, 3, 1)
        )
        self.shortcut = nn.Identity() if stride == 1 else conv_bn(channels, filters, 1, stride)

    def forward(self, x):
        return F.relu(self.branch(x) + self.shortcut(x), inplace=True)


class Seq2Seq(nn.Module):
    def __init__(self):
        super().__init__()
        self.source, self.target = nn.Embedding(8000, 256), nn.Embedding(8000, 256)
        self.encoder, self.decoder = nn.GRU(256, 256), nn.GRUCell(512, 256)
        self.key, self.query = nn.Linear(256, 256, bias=False), nn.Linear(256, 256, bias=False)
        self.score, self.out = nn.Linear(256, 1, bias=False), nn.Linear(256, 8000)

    def forward(self, source, source_mask, previous, target_rows):
        encoded, _ = self.encoder(self.source(source))
        keys, state, states = self.key(encoded), torch.zeros_like(encoded[0]), []
        for word in self.target(previous):
            weights = (self.score(torch.tanh(keys + self.query(state))) + source_mask).softmax(0)
            state = self.decoder(torch.cat([(weights * encoded).sum(0), word], 1), state)
            states.append(state)
        return self.out(torch.cat(states)[target_rows])


def relu_layers(*sizes):
    layers = [[nn.Linear(a, b), nn.ReLU(True)] for a, b in itertools.pairwise(sizes)]
    return list(itertools.chain(*layers))


class Dlrm(nn.Module):
    """The 26 tables are one, so that a single lookup serves them all."""

    def __init__(self):
        super().__init__()
        self.tables = nn.Embedding(len(samples.FIELDS) * 100000, 16, sparse=True)
        self.bottom = nn.Sequential(*relu_layers(13, 64, 16))
        self.top = nn.Sequential(*relu_layers(27 * 16, 256, 128), nn.Linear(128, 2))

    def forward(self, numbers, rows):
        return self.top(torch.cat([self.bottom(numbers), self.tables(rows).flatten(1)], 1))


class TextCnn(nn.Module):
    def __init__(self):
        super().__init__()
        self.table, self.out = nn.Embedding(20000, 128), nn.Linear(300, 2)
        self.filters = nn.ModuleList(nn.Conv1d(128, 100, n, padding=n // 2) for n in (3, 4, 5))

    def forward(self, words):
        text = self.table(words).permute(1, 2, 0).contiguous()
        maxima = torch.cat([convolve(text).max(2).values for convolve in self.filters], 1)
        return self.out(F.dropout(maxima.tanh(), 0.5))


class GruLm(nn.Module):
    def __init__(self):
        super().__init__()
        self.table, self.out = nn.Embedding(10000, 200), nn.Linear(200, 10000)
        self.gru = nn.GRU(200, 200, num_layers=2)

    def forward(self, words):
        return self.out(self.gru(self.table(words))[0].flatten(0, 1))


def mobilenet():
    layers, channels = [conv_bn(3, 32, 3, 1), nn.ReLU(True)], 32
    for filters, stride in samples.SEPARABLE_BLOCKS:
        layers += [conv_bn(channels, channels, 3, stride, groups=channels), nn.ReLU(True)]
        layers += [conv_bn(channels, filters, 1, 1), nn.ReLU(True)]
        channels = filters
    layers += [nn.AvgPool2d(4), nn.Flatten(), nn.Linear(channels, 10)]
    return nn.Sequential(*layers).to(memory_format=torch.channels_last)


class Transformer(nn.Module):
    """Only attention sees padding. `real` marks the padded batch's words; `rows` lists them."""

    def __init__(self, vocabulary, width, blocks, heads, causal):
        super().__init__()
        self.heads, self.causal = heads, causal
        self.embedding, self.positions = nn.Embedding(vocabulary, width), nn.Embedding(256, width)

        def normed(size, *more):
            return nn.Sequential(nn.LayerNorm(width), nn.Linear(width, size), *more)

        def dropped(size):
            return nn.Sequential(nn.Linear(size, width), nn.Dropout(0.1))

        self.blocks = nn.ModuleList(
            nn.ModuleList(
                [
                    normed(3 * width),
                    dropped(width),
                    normed(4 * width, nn.GELU(), dropped(4 * width)),
                ]
            )
            for _ in range(blocks)
        )
        self.head = normed(vocabulary if causal else 2)

    def attend(self, qkv, real, rows):
        if not self.causal:
            qkv = qkv.new_zeros(real.numel(), qkv.size(1)).index_copy(0, rows, qkv)
        heads = qkv.view(*real.shape, 3 * self.heads, -1).transpose(1, 2).chunk(3, 1)
        mask = None if self.causal else real.view(len(real), 1, 1, -1)
        mixed = F.scaled_dot_product_attention(*heads, attn_mask=mask, is_causal=self.causal)
        mixed = mixed.transpose(1, 2).flatten(2).flatten(0, 1)
        return mixed if self.causal else mixed.index_select(0, rows)

    def forward(self, words, real, rows):
        positions = rows % real.size(1)
        x = self.embedding(words) + self.positions(positions)
        for project, merge, feed_forward in self.blocks:
            x = x + merge(self.attend(project(x), real, rows))
            x = x + feed_forward(x)
        return self.head(x if self.causal else x[positions == 0])


def build(workload):
    if workload in samples.TRANSFORMERS:
        return Transformer(*samples.TRANSFORMERS[workload], causal=workload == "gpt")
    if workload == "mlp":
        return nn.Sequential(*relu_layers(784, 512, 256), nn.Linear(256, 10))
    if workload == "wide_mlp":
        return nn.Sequential(*relu_layers(1024, 2048, 2048), nn.Linear(2048, 10))
    if workload == "embedding":
        return nn.Sequential(nn.Embedding(65536, 128, sparse=True), nn.Linear(128, 10))
    if workload == "smallnet":
        average = nn.AvgPool2d(3, 2, 1, ceil_mode=True, count_include_pad=False)
        return nn.Sequential(
            nn.Conv2d(3, 32, 5, padding=2),
            nn.ReLU(True),
            nn.MaxPool2d(3, 2, 1, ceil_mode=True),
            nn.Conv2d(32, 32, 5, padding=2),
            nn.ReLU(True),
            average,
            nn.Conv2d(32, 64, 3, padding=1),
            nn.ReLU(True),
            average,
            nn.Flatten(),
            nn.Linear(1600, 64),
            nn.ReLU(True),
            nn.Linear(64, 10),
        ).to(memory_format=torch.channels_last)
    if workload == "resnet":
        widths = [16] * 4 + [32] * 3 + [64] * 3
        return nn.Sequential(
            conv_bn(3, 16, 3, 1),
            nn.ReLU(True),
            *map(Block, widths, widths[1:]),
            nn.AvgPool2d(8),
            nn.Flatten(),
            nn.Linear(64, 10),
        ).to(memory_format=torch.channels_last)
    makers = {"ctr": Ctr, "lstm": Lstm, "seq2seq": Seq2Seq, "dlrm": Dlrm, "textcnn": TextCnn}
    return (makers | {"gru_lm": GruLm, "mobilenet": mobilenet})[workload]()


def collate(workload, batch):
    """Returns the model's inputs followed by the labels."""
    column = {name: [sample[name] for sample in batch] for name in batch[0]}

    def padded(name):
        return pad_sequence([torch.tensor(row) for row in column[name]], padding_value=-1)

    if workload == "seq2seq":
        source, labels = padded("x"), padded("label").flatten()
        mask = torch.where(source < 0, -1e9, 0.0).unsqueeze(2)
        rows = (labels >= 0).nonzero().flatten()
        return source.clamp(min=0), mask, padded("previous").clamp(min=0), rows, labels[rows]
    if workload == "gru_lm":
        return padded("x"), padded("label").flatten()
    labels = torch.tensor(column["label"])
    if workload in samples.TRANSFORMERS:
        words = padded("x").T
        real = (words >= 0).contiguous()
        return words[real], real, torch.where(real.flatten())[0], labels.flatten()
    if workload == "textcnn":
        return padded("x").clamp(min=0), labels
    if workload in ("lstm", "ctr"):
        lengths = torch.tensor([len(row) for row in column["x"]])
        if workload == "lstm":
            return padded("x").clamp(min=0), lengths, labels
        return torch.tensor(np.concatenate(column["x"])), lengths.cumsum(0) - lengths, labels
    x = torch.tensor(np.array(column["x"]))
    if workload == "dlrm":
        ids = torch.tensor([column[field] for field in samples.FIELDS]).T
        return x, (ids + 100000 * torch.arange(len(samples.FIELDS))).contiguous(), labels
    if side := samples.IMAGE_SIDES.get(workload):
        x = x.view(-1, 3, side, side).contiguous(memory_format=torch.channels_last)
    return x, labels


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=samples.SIZES)
    parser.add_argument("--passes", type=int, required=True)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--compile", action="store_true")
    options = parser.parse_args()
    workload = options.workload
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)

    size, data = samples.SIZES[workload][0], list(samples.draw(workload))
    batches = [
        [tensor.to(options.device) for tensor in collate(workload, data[i : i + size])]
        for i in range(0, len(data), size)
    ]
    model = build(workload).to(options.device)
    if workload in ("embedding", "ctr", "dlrm"):
        optimizer = torch.optim.Adagrad(
            model.parameters(), 1e-4 if workload == "embedding" else 1e-2
        )
    elif workload in samples.TRANSFORMERS:
        optimizer = torch.optim.AdamW(model.parameters(), 1e-4, fused=True)
    elif workload in ("lstm", "seq2seq", "wide_mlp", "textcnn", "gru_lm"):
        optimizer = torch.optim.Adam(model.parameters(), 1e-3, fused=True)
    else:
        optimizer = torch.optim.SGD(model.parameters(), 0.01, 0.9, weight_decay=5e-4, fused=True)
    if options.compile:
        model = torch.compile(model, mode=None if options.device == "cpu" else "reduce-overhead")

    for pass_id in range(options.passes):
        for *inputs, labels in batches:
            optimizer.zero_grad()
            loss = F.cross_entropy(model(*inputs), labels)
            loss.backward()
            optimizer.step()
        print(f"Pass={pass_id} cost={loss.item():.4f}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    main()
