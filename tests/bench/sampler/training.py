"""Trains a small network on random data, in one thread, until it has used 10 s of CPU time."""
import time

import torch
from torch import nn

torch.set_num_threads(1)
model = nn.Sequential(
    nn.Conv2d(3, 16, 3), nn.ReLU(), nn.Flatten(), nn.Linear(16 * 30 * 30, 64), nn.Linear(64, 10)
)
optimizer = torch.optim.Adam(model.parameters())
while time.process_time() < 10:
    optimizer.zero_grad()
    scores = model(torch.randn(16, 3, 32, 32))
    nn.functional.cross_entropy(scores, torch.randint(10, (16,))).backward()
    optimizer.step()
