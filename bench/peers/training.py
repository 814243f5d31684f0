"""Times PyTorch's training on one thread. Reads a job as JSON and prints the least CPU seconds of an epoch.

A job has `inputs`, `layers`, `classes`, `cell`, `bidirectional`, `optimiser`, `batch`, `runs` and the `lengths` of its
utterances. They are sorted by length and padded in chunks, which is several times faster than packed sequences.
"""

import json
import sys
import time
from typing import List

import torch
from torch import Tensor, nn


class Peephole(nn.Module):
    def __init__(self, inputs: int, cells: int):
        super().__init__()
        self.cells = cells
        self.project = nn.Linear(inputs, 4 * cells)
        self.recurrent = nn.Parameter(0.1 * torch.randn(cells, 4 * cells))
        self.peepholes = nn.Parameter(torch.zeros(3, cells))

    def forward(self, frames: Tensor) -> Tensor:
        h = frames.new_zeros(frames.size(1), self.cells)
        c = h
        pi, pf, po = self.peepholes.unbind(0)
        outputs: List[Tensor] = []
        for sums in self.project(frames).unbind(0):
            i, f, z, o = torch.addmm(sums, h, self.recurrent).chunk(4, 1)
            c = torch.sigmoid(i + pi * c) * torch.tanh(z) + torch.sigmoid(f + pf * c) * c
            h = torch.sigmoid(o + po * c) * torch.tanh(c)
            outputs.append(h)
        return torch.stack(outputs)


class Gru(nn.Module):
    """The reset gate acts before the recurrent product, unlike nn.GRU's."""

    def __init__(self, inputs: int, cells: int):
        super().__init__()
        self.cells = cells
        self.gates = nn.Linear(inputs, 2 * cells)
        self.candidate = nn.Linear(inputs, cells)
        self.to_gates = nn.Parameter(0.1 * torch.randn(cells, 2 * cells))
        self.to_candidate = nn.Parameter(0.1 * torch.randn(cells, cells))

    def forward(self, frames: Tensor) -> Tensor:
        h = frames.new_zeros(frames.size(1), self.cells)
        outputs: List[Tensor] = []
        for gates, candidate in zip(self.gates(frames).unbind(0), self.candidate(frames).unbind(0)):
            z, r = torch.sigmoid(torch.addmm(gates, h, self.to_gates)).chunk(2, 1)
            h = torch.lerp(h, torch.tanh(torch.addmm(candidate, r * h, self.to_candidate)), z)
            outputs.append(h)
        return torch.stack(outputs)


class Lstm(nn.LSTM):
    def forward(self, frames):
        return super().forward(frames)[0]


class Network(nn.Module):
    def __init__(self, job):
        super().__init__()
        widths = [job["inputs"], *job["layers"]]
        kind = {"lstm": Lstm, "peephole": Peephole, "gru": Gru}[job["cell"]]

        def layer(inputs, cells):
            return kind(inputs, cells) if kind is Lstm else torch.jit.script(kind(inputs, cells))

        directions = 2 if job["bidirectional"] else 1
        self.stacks = nn.ModuleList(nn.Sequential(*map(layer, widths, widths[1:])) for _ in range(directions))
        self.output = nn.Linear(directions * widths[-1], job["classes"])

    def forward(self, frames):
        if len(self.stacks) == 1:
            return self.output(self.stacks[0](frames))
        return self.output(torch.cat([self.stacks[0](frames), self.stacks[1](frames.flip(0)).flip(0)], 2))


def chunks_of(job):
    lengths = sorted(job["lengths"])
    for first in range(0, len(lengths), job["batch"]):
        chunk = lengths[first : first + job["batch"]]
        frames = [torch.randn(length, job["inputs"]) for length in chunk]
        targets = [torch.randint(job["classes"], (length,)) for length in chunk]
        yield nn.utils.rnn.pad_sequence(frames), nn.utils.rnn.pad_sequence(targets, padding_value=-1).flatten()


def epoch_seconds(job):
    network, chunks = Network(job), list(chunks_of(job))
    adam = job["optimiser"] == "adam"
    optimiser = torch.optim.Adam(network.parameters(), fused=True) if adam else torch.optim.Rprop(network.parameters())
    seconds = []
    for _ in range(job["runs"]):
        start = time.process_time()
        for index, (frames, targets) in enumerate(chunks):
            nn.functional.cross_entropy(network(frames).flatten(0, 1), targets, ignore_index=-1).backward()
            if adam or index == len(chunks) - 1:
                optimiser.step()
                optimiser.zero_grad()
        seconds.append(time.process_time() - start)
    return min(seconds)


torch.set_num_threads(1)
torch.set_flush_denormal(True)
if __name__ == "__main__":
    print(epoch_seconds(json.load(sys.stdin)))
