"""Trains a small network: trainer.py STEPS_OF_AUGMENTATION. Prints its wait for batches."""
import sys
import time

import torch
from torch import nn


class Images(torch.utils.data.Dataset):
    def __len__(self):
        return 10**6

    def __getitem__(self, index):
        shift = 0.0
        for step in range(int(sys.argv[1])):
            shift += step * 1e-9
        return torch.full((3, 32, 32), shift), index % 10


def train(seconds):
    model = nn.Sequential(nn.Conv2d(3, 64, 3), nn.ReLU(), nn.Flatten(), nn.Linear(64 * 900, 10))
    optimizer = torch.optim.SGD(model.parameters(), 0.001)
    waited = 0.0
    began = stepped = time.monotonic()
    for images, labels in torch.utils.data.DataLoader(Images(), 32, num_workers=1):
        waited += time.monotonic() - stepped
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(images), labels).backward()
        optimizer.step()
        stepped = time.monotonic()
        if stepped > began + seconds:
            return waited


torch.set_num_threads(1)
print(train(10))
