"""Trains the `sewa` networks in PyTorch on features that vocalburst extracted, and prints each one's test UAAUC.

Reads the path of a JSON file with `inputs`, `classes`, `networks` and, for train, dev and test, the files of
their z-scored frames and targets and the `lengths` of their utterances.
"""

import copy
import json
import sys

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import nn
from training import Network


def load(job, part):
    frames = torch.from_numpy(np.fromfile(part["frames"], np.float32)).view(-1, job["inputs"])
    targets = torch.from_numpy(np.fromfile(part["targets"], np.int16)).long()
    return list(zip(frames.split(part["lengths"]), targets.split(part["lengths"])))


def padded(utterances):
    frames, targets = zip(*utterances)
    return nn.utils.rnn.pad_sequence(frames), nn.utils.rnn.pad_sequence(targets, padding_value=-1).flatten()


def uaauc(network, utterances):
    frames, targets = padded(utterances)
    with torch.no_grad():
        scores = network(frames).flatten(0, 1).softmax(1)[targets >= 0]
    targets = targets[targets >= 0]
    return np.mean([roc_auc_score(targets == label, scores[:, label]) for label in range(1, scores.size(1))])


def fit(job, train, dev):
    network = Network(job)
    optimiser = torch.optim.Adam(network.parameters(), lr=job["rate"])
    best, best_score, best_epoch = network, 0, 0
    for epoch in range(job["epochs"]):
        for batch in torch.randperm(len(train)).split(job["batch"]):
            frames, targets = padded([train[index] for index in batch])
            optimiser.zero_grad()
            nn.functional.cross_entropy(network(frames).flatten(0, 1), targets, ignore_index=-1).backward()
            optimiser.step()
        score = uaauc(network, dev)
        if score > best_score:
            best, best_score, best_epoch = copy.deepcopy(network.state_dict()), score, epoch
        if epoch - best_epoch >= job["patience"]:
            break
    network.load_state_dict(best)
    return network


with open(sys.argv[1]) as file:
    job = json.load(file)
torch.manual_seed(1)
train, dev, test = (load(job, job[part]) for part in ("train", "dev", "test"))
print(json.dumps([uaauc(fit({**job, **network}, train, dev), test) for network in job["networks"]]))
